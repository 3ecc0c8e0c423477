package api

import (
	"net/http"
	"strconv"
	"time"

	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/web/input"
)

type unfinishedJSON struct {
	// Row names the delivery as it is now, for an action that must refuse once it has moved.
	Row         string          `json:"row"`
	Event       string          `json:"event"`
	Source      string          `json:"source"`
	EventID     string          `json:"event_id"`
	Type        string          `json:"type"`
	Route       string          `json:"route"`
	Destination string          `json:"destination"`
	Status      ledger.Status   `json:"status"`
	Reason      delivery.Reason `json:"reason"`
	Why         string          `json:"why"`
	Stuck       bool            `json:"stuck"`
	Attempt     int32           `json:"attempt"`
	Worker      *string         `json:"worker"`
	Cause       *string         `json:"cause"`
	QueuedAt    time.Time       `json:"queued_at"`
	DueAt       time.Time       `json:"due_at"`
}

type unfinishedPageJSON struct {
	Deliveries []unfinishedJSON `json:"deliveries"`
	NextCursor *string          `json:"next_cursor"`
}

func (s *API) listDeliveries(c *request) error {
	filter, err := input.DeliveryFilter(c.QueryParams())
	if err != nil {
		return err
	}
	limit, err := input.Limit(c.QueryParams())
	if err != nil {
		return err
	}
	page, err := s.Deliveries.List(c.ctx(), filter, c.QueryParam("cursor"), limit)
	if err != nil {
		return err
	}
	answer := unfinishedPageJSON{Deliveries: make([]unfinishedJSON, len(page.Deliveries)), NextCursor: nullIfZero(page.NextCursor)}
	for i, d := range page.Deliveries {
		answer.Deliveries[i] = unfinishedJSON{
			Row: d.Ref(), Event: strconv.FormatInt(d.EventID, 10), Source: d.Source, EventID: d.ProviderEventID, Type: d.EventType,
			Route: d.Route, Destination: d.Destination, Status: d.Status, Reason: d.Reason, Why: d.Why(time.UTC), Stuck: d.Stuck,
			Attempt: d.Attempt, Worker: nullIfZero(d.Worker), Cause: nullIfZero(d.Cause), QueuedAt: d.QueuedAt.UTC(), DueAt: d.DueAt.UTC(),
		}
	}
	return c.JSON(http.StatusOK, answer)
}

type groupJSON struct {
	Reason      delivery.Reason `json:"reason"`
	Destination string          `json:"destination"`
	Worker      *string         `json:"worker"`
	Deliveries  int64           `json:"deliveries"`
	Stuck       int64           `json:"stuck"`
	Oldest      time.Time       `json:"oldest"`
}

func (s *API) groupDeliveries(c *request) error {
	filter, err := input.SurveyFilter(c.QueryParams())
	if err != nil {
		return err
	}
	survey, err := s.Deliveries.Survey(c.ctx())
	if err != nil {
		return err
	}
	groups := []groupJSON{}
	for _, g := range survey.Where(filter).Groups() {
		groups = append(groups, groupJSON{g.Reason, g.Destination, nullIfZero(g.Worker), g.Deliveries, g.Stuck, g.Oldest.UTC()})
	}
	return c.JSON(http.StatusOK, struct {
		Groups []groupJSON `json:"groups"`
	}{groups})
}

type failureGroupJSON struct {
	Source      string    `json:"source"`
	Destination string    `json:"destination"`
	Cause       string    `json:"cause"`
	Unreadable  bool      `json:"unreadable"`
	Failed      int64     `json:"failed"`
	Dead        int64     `json:"dead"`
	Oldest      time.Time `json:"oldest"`
	Latest      time.Time `json:"latest"`
}

func (s *API) listFailures(c *request) error {
	filter, err := input.FailureFilter(c.QueryParams())
	if err != nil {
		return err
	}
	found, err := s.Deliveries.Failures(c.ctx(), filter)
	if err != nil {
		return err
	}
	groups := make([]failureGroupJSON, len(found.Groups))
	for i, g := range found.Groups {
		groups[i] = failureGroupJSON{g.Source, g.Destination, g.Cause, g.Unreadable, g.Failed, g.Dead, g.Oldest.UTC(), g.Latest.UTC()}
	}
	return c.JSON(http.StatusOK, struct {
		Groups []failureGroupJSON `json:"groups"`
	}{groups})
}
