package console

import (
	"context"
	"net/url"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/views/ui"
	"github.com/hookledger/hookledger/web/input"
)

func (s *Console) retryDeliveries(c *request) error {
	return actOnSelection(c, s.Deliveries.Retry, "Retrying")
}

func (s *Console) releaseDeliveries(c *request) error {
	return actOnSelection(c, s.Deliveries.Release, "Released")
}

func (s *Console) dismissDeliveries(c *request) error {
	return actOnSelection(c, s.Deliveries.Dismiss, "Dismissed")
}

// actOnSelection takes the form's rows, or everything that passes the filter in its field "matching".
func actOnSelection(c *request, act func(context.Context, delivery.Selection, audit.Actor, string) (delivery.Acted, error), outcome string) error {
	form := c.Request().PostForm
	var filter url.Values
	if form.Has("matching") {
		var err error
		if filter, err = url.ParseQuery(form.Get("matching")); err != nil {
			return input.Unreadable("the filter", err)
		}
	}
	selection, err := input.Selection(form["row"], filter)
	if err != nil {
		return err
	}
	reason, err := c.reason()
	if err != nil {
		return err
	}
	acted, err := act(c.ctx(), selection, c.actor(), reason)
	if err != nil {
		return err
	}
	message := outcome + " " + ui.Plural(acted.Changed, "delivery", "deliveries") + "."
	if acted.Moved > 0 {
		message += " " + ui.Plural(acted.Moved, "other had moved on, and was", "others had moved on, and were") + " left alone."
	}
	return c.done(c.back("/stuck"), "%s", message)
}
