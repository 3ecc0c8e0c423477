package api

import (
	"context"
	"net/http"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/delivery"
)

type changedJSON struct {
	Changed int `json:"changed"`
}

func (s *API) retryEvent(c *request) error { return s.actOnEvent(c, s.Deliveries.Retry) }

func (s *API) releaseEvent(c *request) error { return s.actOnEvent(c, s.Deliveries.Release) }

func (s *API) dismissEvent(c *request) error { return s.actOnEvent(c, s.Deliveries.Dismiss) }

// actOnEvent changes those of an event's deliveries that the action applies to.
func (s *API) actOnEvent(c *request, act func(context.Context, delivery.Selection, audit.Actor, string) (delivery.Acted, error)) error {
	id, err := c.id("event")
	if err != nil {
		return err
	}
	reason, err := c.reason()
	if err != nil {
		return err
	}
	if _, err := s.Ledger.Event(c.ctx(), id); err != nil {
		return err
	}
	acted, err := act(c.ctx(), delivery.Selection{Filter: delivery.Filter{EventID: id}}, c.actor(), reason)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusAccepted, changedJSON{Changed: acted.Changed})
}
