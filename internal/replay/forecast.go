package replay

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/route"
)

// Forecast counts the events that, as things stood at listing, would reach no destination.
type Forecast struct {
	// ToSkip are older than what a destination has taken, on a route that skips such events. A ledger replay counts
	// them only in its preview. No route takes the Unrouted.
	ToSkip, Unrouted int64
}

// The forecasts for one event.
const (
	forecastSkip     = "to_skip"
	forecastUnrouted = "unrouted"
)

// ToDeliver is how many events of a replay that has not begun are expected to reach their destinations.
func (r Replay) ToDeliver() int64 {
	switch {
	case r.StoresOnly():
		return 0
	case r.Kind == FromLedger: // Its unrouted events never wait.
		return r.Waiting - r.ToSkip
	default:
		return r.Waiting - r.ToSkip - r.Unrouted
	}
}

// StoresOnly reports whether it delivers nothing, by request or because of its source's mode.
func (r Replay) StoresOnly() bool {
	return r.RecordOnly || slices.ContainsFunc(r.Warnings, func(w Warning) bool { return w.Kind == RecordMode })
}

func addForecast(r *row, forecast string, events int64) {
	switch forecast {
	case forecastSkip:
		r.ToSkip += events
	case forecastUnrouted:
		r.Unrouted += events
	}
}

// forecastPulled marks the new events that would be stored and not delivered.
func (w *worker) forecastPulled(ctx context.Context, source *config.Source, events []pulled) error {
	if Phase(w.row.Phase) != Listing || w.row.Automatic || w.row.RecordOnly || source.Mode == config.Record {
		return nil
	}
	candidates := make([]delivery.Candidate, len(events))
	for i, event := range events {
		id := event.identity
		routes := route.ByType(source, id.Type)
		if event.Reference == "" { // Otherwise its body is still to be fetched.
			routes = route.For(source, id, event.Header, event.Body)
		}
		switch {
		case event.eventID != 0 || event.erased:
		case len(routes) == 0:
			events[i].forecast = forecastUnrouted
		case !w.row.IncludeStale:
			candidates[i] = delivery.Candidate{Routes: routes, Header: event.Header, Body: event.Body, Event: ledger.Event{
				SourceID: source.ID, Tenant: id.Tenant, Entity: id.Entity,
				Versioned: id.Versioned, Version: id.Version, Phase: id.Phase, OrderRule: source.OrderRuleNumber,
			}}
		}
	}
	skipped, err := w.deliveries.WouldSkip(ctx, w.pool, candidates)
	for i, skip := range skipped {
		if skip {
			events[i].forecast = forecastSkip
		}
	}
	return err
}

// forecastStored marks the events of a ledger preview that would be skipped.
func (w *worker) forecastStored(ctx context.Context, tx pgx.Tx, r *row, source *config.Source) error {
	if !r.DryRun || r.IncludeStale || !slices.ContainsFunc(source.Routes, func(r *config.Route) bool { return r.SkipStale }) {
		return nil
	}
	for after := beginning(); ; {
		next, err := nextWaiting(ctx, tx, r.ID, after, maxAhead)
		if err != nil || len(next) == 0 {
			return err
		}
		skipped, err := w.deliveries.WouldSkipRequeued(ctx, tx, source, w.requeueOf(next))
		if err != nil {
			return err
		}
		last := next[len(next)-1]
		marked, err := db.Pinned(ctx, tx, func(q *db.Queries) (int64, error) {
			return q.ForecastSkipping(ctx, db.ForecastSkippingParams{
				ReplayID: r.ID, EventIds: skipped, AfterTime: after.at, AfterPosition: after.position, LastTime: last.OccurredAt, LastPosition: last.Position,
			})
		})
		if err != nil {
			return err
		}
		r.ToSkip, after = r.ToSkip+marked, place{last.OccurredAt, last.Position}
	}
}

// routesHash sums up what decides where a source's events go, on one route or on all. It is stored.
func routesHash(source *config.Source, onlyRouteID string) string {
	var lines []string
	for _, r := range source.Routes {
		if onlyRouteID == "" || r.ID == onlyRouteID {
			lines = append(lines, fmt.Sprintf("%q %q %q %v", r.ID, r.Types, r.StepIDs, r.SkipStale))
			if r.When != nil || r.Except != nil {
				lines = append(lines, fmt.Sprintf("%q %q %q", r.ID, r.Except, r.When))
			}
		}
	}
	slices.Sort(lines)
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", lines)))
}

// routesChanged reports whether a previewed replay would now go elsewhere than its preview counted.
func routesChanged(r *row, source *config.Source) bool {
	return r.RoutesHash != "" && r.RoutesHash != routesHash(source, r.Route)
}
