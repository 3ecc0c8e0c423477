package console

import (
	"context"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/views/ui"
)

func (s *Console) retryEvent(c *request) error {
	return actOnEvent(c, s.Deliveries.Retry, "The delivery is due again.")
}

func (s *Console) releaseEvent(c *request) error {
	return actOnEvent(c, s.Deliveries.Release, "The delivery is released.")
}

func (s *Console) dismissEvent(c *request) error {
	return actOnEvent(c, s.Deliveries.Dismiss, "The delivery is dismissed.")
}

// actOnEvent changes one delivery, provided that it is still as the page showed it.
func actOnEvent(c *request, act func(context.Context, delivery.Selection, audit.Actor, string) (delivery.Acted, error), outcome string) error {
	id, err := c.id("event")
	if err != nil {
		return err
	}
	row, err := delivery.ParseRef(c.text("row"))
	if err != nil {
		return err
	}
	if row.EventID != id {
		return fault.Invalid("that delivery belongs to another event")
	}
	reason, err := c.reason()
	if err != nil {
		return err
	}
	if _, err := act(c.ctx(), delivery.Selection{Rows: []delivery.Row{row}}, c.actor(), reason); err != nil {
		return err
	}
	return c.done(ui.EventPath(id), "%s", outcome)
}
