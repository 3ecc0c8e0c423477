package delivery

import (
	"context"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/loop"
)

// A Result is how an attempt ended.
type Result string

// The results. Unknown is a live worker's call that got no answer; Lost is an attempt whose lease lapsed or was
// released. After either, the destination may or may not have acted.
const (
	OK      Result = "ok"
	Error   Result = "error"
	Unknown Result = "unknown"
	Lost    Result = "lost"
)

const jitter = 0.2

// An attempt is what came of trying a step. Its zero value says that nothing was tried.
type attempt struct {
	result     Result
	httpStatus int
	stale      bool
	// repeated says that a SQL step had taken effect before, so its function was not called.
	repeated bool
	// cause is the failure in a few words that many deliveries can share; detail and reply are this one's own.
	cause, detail, reply string
	// fault says that the destination is unwell, rather than that it refused this event.
	fault      bool
	retryAfter time.Duration
	// unsent says that no call was made, and oldToken that the call was refused for a token from the cache.
	unsent, oldToken bool
}

func unsent(cause, detail string) attempt {
	return attempt{result: Error, cause: cause, detail: detail, unsent: true}
}

// A result is an attempt together with what becomes of its delivery.
type result struct {
	Row
	source, destination, firstStep string
	entityKey                      []byte
	attempt

	status ledger.Status
	// outcome is set when it settles, and next when it goes on to another step; otherwise it stays at this one.
	outcome  ledger.Outcome
	next     string
	skip     bool
	failures int32
	delay    time.Duration
	// untried takes back the attempt that the lease counted, and hurried ends a wait for the create event.
	untried, hurried bool
	// firstTry says that the attempt was the first at its step, and no probe.
	firstTry bool
	// recorded says that a SQL step has committed this result itself.
	recorded bool
	// lane is a SQL step's, and callTime how long it had the connection, or waited for it in vain.
	lane     *lane
	callTime time.Duration
}

func (l *lease) resultOf(a attempt, status ledger.Status) result {
	return result{
		Row: l.row(), source: l.Source, destination: l.destination.ID, firstStep: l.route.StepIDs[0], entityKey: l.EntityKey,
		attempt: a, status: status, failures: l.Failures, firstTry: l.Attempt == 1 && !l.Probe, lane: l.lane,
	}
}

// after decides what follows an attempt.
func (s *step) after(ctx context.Context, a attempt) result {
	a.stale = s.stale
	switch {
	case a.result == OK:
		return s.through(a)
	case a.oldToken && s.Attempt <= s.Failures+1: // Once, a new token is tried at no cost in retries.
		return s.resultOf(a, ledger.Failed)
	case ctx.Err() != nil: // We cut it off, so it costs no retry and is no fault. If its lease is gone, this changes nothing.
		return s.resultOf(attempt{result: Unknown, stale: s.stale, detail: "interrupted because the worker was stopping"}, ledger.Pending)
	}
	return s.failed(a)
}

// through moves the delivery to its route's first step that it has not done, or settles it.
func (l *lease) through(a attempt) result {
	r := l.resultOf(a, ledger.Pending)
	for _, id := range l.route.StepIDs {
		if id != l.destination.ID && !slices.Contains(l.Done, id) {
			r.next = id
			return r
		}
	}
	r.status, r.outcome = ledger.Settled, ledger.Delivered
	return r
}

func (l *lease) skipped() result {
	r := l.through(attempt{})
	if r.skip = true; r.status == ledger.Settled {
		r.outcome = ledger.Stale
	}
	return r
}

func (l *lease) failed(a attempt) result {
	r := l.resultOf(a, ledger.Failed)
	if !l.Probe {
		r.useRetry(l.route)
	}
	r.delay = max(r.delay, a.retryAfter)
	return r
}

func (l *lease) givenBack() result {
	r := l.resultOf(attempt{}, ledger.Pending)
	r.untried, r.delay = true, giveBackDelay
	return r
}

// useRetry takes the route's next delay, or makes the delivery dead if there is none.
func (r *result) useRetry(route *config.Route) {
	if int(r.failures) < len(route.Retries) {
		r.status, r.delay = ledger.Failed, loop.Jitter(route.Retries[r.failures], jitter)
	} else {
		r.status = ledger.Dead
	}
	r.failures++
}
