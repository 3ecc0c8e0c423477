package alert

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/delivery"
)

const (
	// stuckAfter is the same as in the view hookledger.unfinished, from which the stuck page is drawn.
	stuckAfter = 5 * time.Minute
	// lapsedFor gives the sweeper its chance: a lease that it takes back needs nobody.
	lapsedFor = 5 * time.Second
)

func (r *runner) findDead(ctx context.Context, _ scene) (causes []cause, err error) {
	var rows []db.FindDeadRow
	err = db.Pipeline(ctx, r.Pool, db.PinnedPlans(ctx),
		func(q *db.Queries) (err error) { rows, err = q.FindDead(ctx, countLimit); return err })
	for _, row := range rows {
		causes = append(causes, cause{
			subject: row.Source + " to " + row.Destination, source: row.Source,
			text: fmt.Sprintf("%s from %s to %s. Nothing more is tried until somebody retries. Cause: %s",
				capped(row.Deliveries, "delivery is dead", "deliveries are dead"), row.Source, row.Destination, ended(row.Cause)),
			allClear: fmt.Sprintf("No delivery from %s to %s is dead any more.", row.Source, row.Destination),
			path:     link("/failures", "source", row.Source, "destination", row.Destination),
		})
	}
	return causes, err
}

func (r *runner) findBreakers(ctx context.Context, _ scene) (causes []cause, err error) {
	destinations, err := r.Deliveries.Destinations(ctx)
	for _, d := range destinations {
		if d.OpenedAt == nil {
			continue
		}
		causes = append(causes, cause{
			subject: d.Name, source: only(r.sourcesOf(d.Name)),
			text: fmt.Sprintf("The breaker of %s has been open since %s. Its deliveries wait, use up no retries, and go on when it answers again. Cause: %s",
				d.Name, clock(*d.OpenedAt), ended(d.Cause)),
			allClear: fmt.Sprintf("The breaker of %s has closed.", d.Name),
			path:     link("/gaps/latest", "kind", "held", "subject", d.Name),
		})
	}
	return causes, err
}

func (r *runner) sourcesOf(destination string) (sources []string) {
	for _, route := range r.Settings.Load().Routes {
		if slices.Contains(route.Steps, destination) && !slices.Contains(sources, route.Source) {
			sources = append(sources, route.Source)
		}
	}
	return sources
}

func (r *runner) findStuck(ctx context.Context, at scene) (causes []cause, err error) {
	var rows []db.FindStuckRow
	err = db.Pipeline(ctx, r.Pool, db.PinnedPlans(ctx), func(q *db.Queries) (err error) {
		rows, err = q.FindStuck(ctx, db.FindStuckParams{StuckAfter: stuckAfter, LapsedFor: lapsedFor, RowLimit: countLimit})
		return err
	})
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	destinations, err := r.Deliveries.Destinations(ctx)
	health := map[string]delivery.Health{}
	for _, d := range destinations {
		health[d.Name] = d
	}
	routes := r.Settings.Load().Routes
	for _, row := range rows {
		why := ""
		gone := slices.IndexFunc(row.Routes, func(name string) bool { return routes[name] == nil })
		switch d := health[row.Destination]; {
		case gone >= 0:
			why = fmt.Sprintf(" The route %s is no longer configured.", row.Routes[gone])
		case d.PausedAt != nil:
			why = fmt.Sprintf(" It has been paused since %s.", clock(*d.PausedAt))
		case d.OpenedAt != nil && !at.known[row.Destination]:
			continue // The breaker's alert has told of this cause.
		}
		causes = append(causes, cause{
			subject: row.Destination, source: only(row.Sources),
			text: fmt.Sprintf("%s at %s, the oldest for %s.%s",
				capped(row.Deliveries, "delivery is stuck", "deliveries are stuck"), row.Destination, span(row.Longest), why),
			allClear: fmt.Sprintf("Nothing is stuck at %s any more.", row.Destination),
			path:     link("/stuck", "destination", row.Destination),
		})
	}
	return causes, err
}
