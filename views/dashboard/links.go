package dashboard

import (
	"context"
	"time"

	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/views/deliveries"
	"github.com/hookledger/hookledger/views/ui"
)

// links are the pages behind a source's figures, or behind those of all sources when it is empty.
type links struct {
	source string
	from   time.Time
	zone   *time.Location
}

func (b Board) links(ctx context.Context, source string) links {
	return links{source, b.Window.From, ui.ViewerOf(ctx).Zone}
}

// events names instants with their offset, so that a shared link means the same in any zone.
func (l links) events(pairs ...string) string {
	return ui.Query("/events", append([]string{"source", l.source, "from", l.from.In(l.zone).Format(time.RFC3339)}, pairs...)...)
}

func (l links) during(span stretch) string {
	l.from = span.from
	return l.events("to", span.to.In(l.zone).Format(time.RFC3339))
}

func (l links) received() string { return l.events() }

func (l links) duplicates() string { return l.events("duplicated", "true") }

func (l links) delivered() string { return l.events("status", string(ledger.Settled)) }

// refused leads to the latest refusals, since a refused request leaves no event.
func (l links) refused() string {
	if l.source == "" {
		return "/sources"
	}
	return ui.Path("/sources", l.source)
}

func (l links) failed() string { return deliveries.FailuresPath(delivery.Filter{Source: l.source}) }

func (l links) waiting() string {
	return deliveries.StuckPath(delivery.Filter{Source: l.source, Statuses: []ledger.Status{ledger.Pending, ledger.Processing, ledger.Failed}})
}
