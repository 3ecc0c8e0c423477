package delivery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
)

// A Survey counts the whole queue at one moment. Taking one reads every unfinished delivery; narrowing it and summing
// it up read nothing.
type Survey []db.SurveyUnfinishedRow

// Survey counts the unfinished deliveries.
func (d *Actions) Survey(ctx context.Context) (Survey, error) {
	if ready, err := d.readySurvey(ctx); ready != nil || err != nil {
		return ready, err
	}
	return d.surveys.get(ctx, d.takeSurvey)
}

func (d *Actions) takeSurvey(ctx context.Context) (Survey, error) {
	var rows []db.SurveyUnfinishedRow
	taken := standingSurvey{began: time.Now()}
	err := db.Pipeline(ctx, d.pool,
		func(q *db.Queries) (err error) { taken.afterEntry, err = q.LatestAuditEntry(ctx); return err },
		func(q *db.Queries) (err error) { rows, err = q.SurveyUnfinished(ctx); return err })
	if err != nil {
		return nil, fmt.Errorf("counting unfinished deliveries: %w", err)
	}
	settings := d.settings.Load()
	for i, row := range rows {
		rows[i].Source, rows[i].Route = settings.Names.Sources.Name(row.Source), settings.Names.Routes.Name(row.Route)
		rows[i].Destination = settings.Names.Destinations.Name(row.Destination)
		if settings.RouteByID(row.Route) == nil && ledger.Status(row.Status) != ledger.Processing {
			rows[i].Reason = string(NoRoute)
		}
	}
	taken.Survey = rows
	d.standing.Store(&taken)
	return rows, nil
}

// Where narrows the survey. It does not tell events, causes or replays apart, so those fields of f have no effect.
func (s Survey) Where(f Filter) Survey {
	passes := func(wanted, value string) bool { return wanted == "" || wanted == value }
	var kept Survey
	for _, row := range s {
		if f.StuckOnly {
			row.Deliveries = row.Stuck
		}
		if row.Deliveries > 0 && passes(f.Source, row.Source) && passes(f.Route, row.Route) &&
			passes(f.Destination, row.Destination) && passes(f.Worker, row.Worker) && passes(string(f.Reason), row.Reason) &&
			(len(f.Statuses) == 0 || slices.Contains(f.Statuses, ledger.Status(row.Status))) {
			kept = append(kept, row)
		}
	}
	return kept
}

// Count returns how many deliveries it covers.
func (s Survey) Count() (deliveries int64) {
	for _, row := range s {
		deliveries += row.Deliveries
	}
	return deliveries
}

// Backlog sums it up by status.
func (s Survey) Backlog() (sum Backlog) {
	for _, row := range s {
		sum = sum.with(countOf(row))
	}
	return sum
}

// Groups sums it up by reason, destination and worker, the group with the oldest delivery first.
func (s Survey) Groups() []Group {
	var groups []Group
	for _, row := range s {
		at := slices.IndexFunc(groups, func(g Group) bool {
			return g.Reason == Reason(row.Reason) && g.Destination == row.Destination && g.Worker == row.Worker
		})
		if at < 0 {
			at = len(groups)
			groups = append(groups, Group{Reason: Reason(row.Reason), Destination: row.Destination, Worker: row.Worker, Oldest: row.Oldest})
		}
		g := &groups[at]
		g.Deliveries, g.Stuck = g.Deliveries+row.Deliveries, g.Stuck+row.Stuck
		g.Oldest = slices.MinFunc([]time.Time{g.Oldest, row.Oldest}, time.Time.Compare)
	}
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(a.Oldest.Compare(b.Oldest), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Destination, b.Destination), cmp.Compare(a.Worker, b.Worker))
	})
	return groups
}
