package delivery

import (
	"mime"
	"strings"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/jq"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/provider"
	"github.com/hookledger/hookledger/internal/route"
)

// filteredOut is stored as a dismissal, with a mark that the filter made it.
const filteredOut ledger.Outcome = "filtered"

// The causes of a delivery that an expression has left dead.
const (
	causeFilter = "the route's filter failed"
	causeBody   = "the destination's body expression failed"
)

// shape runs the route's filter, until a step has been done, and the destination's body expression. If either ends the
// step, it returns that result. The same input would fail again, so a failure uses no retries: it is dead at once.
func (s *step) shape(maxBody int64) (_ result, ended bool) {
	filters := s.route.When != nil && len(s.Done) == 0 && !s.passedFilter
	if !filters && s.destination.Body == nil {
		return result{}, false
	}
	dead := func(cause string, err error) (result, bool) {
		return s.resultOf(unsent(cause, "nothing was sent, because "+cause+": "+err.Error()), ledger.Dead), true
	}
	e := s.event
	event := route.Subject(s.source, provider.Identity{Tenant: e.Tenant, EventID: e.EventID, Type: e.Type, Entity: e.Entity}, s.header, s.body)
	if filters {
		if holds, err := s.route.When.Holds(event); err != nil {
			return dead(causeFilter, err)
		} else if !holds {
			r := s.resultOf(attempt{}, ledger.Settled)
			r.outcome = filteredOut
			return r, true
		}
	}
	if s.destination.Body != nil {
		var err error
		if s.shaped, err = reshape(s.destination, event, maxBody); err != nil {
			return dead(causeBody, err)
		}
	}
	return result{}, false
}

// reshape makes the body that a destination's expression gives for an event. That is JSON, but a string is sent bare to
// a destination whose headers name another type of content.
func reshape(d *config.Destination, event *jq.Event, maxBody int64) ([]byte, error) {
	mediaType, _, _ := mime.ParseMediaType(d.Headers.Get("Content-Type")) // One that is missing or unreadable means JSON.
	return d.Body.Make(event, maxBody, mediaType != "" && !strings.HasSuffix(mediaType, "json"))
}

// Title names in a few words why the delivery has not ended.
func (d Delivery) Title() string {
	if d.expressionFailed() {
		return "An expression failed"
	}
	return d.Reason.Title()
}

func (d Delivery) expressionFailed() bool {
	return d.Reason == OutOfRetries && (d.Cause == causeFilter || d.Cause == causeBody)
}
