package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/db"
)

const (
	// listBudget ends the search for a rare mix of filters, which would otherwise read the whole ledger.
	listBudget    = 2 * time.Second
	maxCandidates = 5000
)

// A Page is a run of events, newest first.
type Page struct {
	Events []Event
	// NextCursor continues the listing; it is empty on the last page.
	NextCursor string
	// Partial says that the page is short because the search ran out of time, not out of events.
	Partial bool
}

// List returns a page of the events that pass a filter. It takes candidates from the filter's narrowest index, in
// growing runs, and tests them against the rest.
func (l *Ledger) List(ctx context.Context, filter Filter) (Page, error) {
	filter, err := filter.checked()
	if err != nil {
		return Page{}, err
	}
	filter.Source = l.sourceID(filter.Source)
	from, err := filter.start()
	if err != nil {
		return Page{}, err
	}
	var (
		page  Page
		found []position
		began = time.Now()
	)
	for size := filter.Limit + 1; ; size = min(size*4, maxCandidates) {
		candidates, err := l.candidates(ctx, filter, from, int32(size))
		if err != nil {
			return Page{}, fmt.Errorf("listing events: %w", err)
		}
		matching, err := l.matching(ctx, filter, candidates)
		if err != nil {
			return Page{}, fmt.Errorf("listing events: %w", err)
		}
		if found = append(found, matching...); len(found) > filter.Limit {
			found = found[:filter.Limit]
			page.NextCursor = found[len(found)-1].cursor()
			break
		}
		if len(candidates) < size {
			break
		}
		if from = candidates[size-1]; time.Since(began) > listBudget {
			page.NextCursor, page.Partial = from.cursor(), true
			break
		}
	}
	page.Events, err = l.Events(ctx, idsOf(found))
	return page, err
}

func (l *Ledger) candidates(ctx context.Context, f Filter, before position, size int32) ([]position, error) {
	var find func(*db.Queries) ([]int64, error)
	byTerms := func(terms ...int64) func(*db.Queries) ([]int64, error) {
		return func(q *db.Queries) ([]int64, error) {
			return q.CandidatesByTerm(ctx, db.CandidatesByTermParams{Terms: terms, BeforeID: before.id, RowLimit: size})
		}
	}
	switch {
	case f.Terms != nil: // First, because it is the one filter that matching does not test again.
		find = byTerms(f.Terms...)
	case f.EventID != "":
		find = byTerms(Term(f.EventID))
	case f.Entity != "":
		find = byTerms(Term(f.Entity))
	case f.Conflict || f.OpenConflict:
		find = func(q *db.Queries) ([]int64, error) {
			return q.CandidatesByConflict(ctx, db.CandidatesByConflictParams{OpenOnly: f.OpenConflict, BeforeID: before.id, RowLimit: size})
		}
	case f.Status != "" && f.Status != Settled:
		find = func(q *db.Queries) ([]int64, error) {
			return q.CandidatesByStatus(ctx, db.CandidatesByStatusParams{Status: string(f.Status), Source: f.Source, BeforeID: before.id, RowLimit: size})
		}
	case f.Outcome == Stale || f.Outcome == Dismissed:
		find = func(q *db.Queries) ([]int64, error) {
			return q.CandidatesByOutcome(ctx, db.CandidatesByOutcomeParams{Outcome: string(f.Outcome), BeforeID: before.id, RowLimit: size})
		}
	case f.Duplicated:
		find = func(q *db.Queries) ([]int64, error) {
			return q.CandidatesByCopy(ctx, db.CandidatesByCopyParams{BeforeID: before.id, RowLimit: size})
		}
	default:
		return l.candidatesByTime(ctx, f, before, size)
	}
	var ids []int64
	err := l.planned(ctx, func(q *db.Queries) (err error) { ids, err = find(q); return err })
	positions := make([]position, len(ids))
	for i, id := range ids {
		positions[i] = position{at: before.at, id: id}
	}
	return positions, err
}

func (l *Ledger) candidatesByTime(ctx context.Context, f Filter, before position, size int32) ([]position, error) {
	params := db.CandidatesByTimeParams{
		BeforeTime: before.at, BeforeID: before.id, Since: f.From, RowLimit: size,
		Source: f.Source, Tenant: f.Tenant, Type: f.Type, Settled: f.Status == Settled || f.Outcome != "",
	}
	if f.Unrouted || f.Outcome == NoRouteTook {
		params.Routing = string(Unrouted)
	} else if f.Outcome == OnlyRecorded {
		params.Routing = string(Recorded)
	}
	if strings.Contains(f.Type, "*") {
		params.Type, params.TypePattern = "", f.typePattern()
	}
	if params.Settled && params.Routing == "" {
		return l.settledCandidates(ctx, params, f.Outcome == "")
	}
	return l.byTime(ctx, params)
}

func (l *Ledger) byTime(ctx context.Context, params db.CandidatesByTimeParams) ([]position, error) {
	var rows []db.CandidatesByTimeRow
	err := l.planned(ctx, func(q *db.Queries) (err error) { rows, err = q.CandidatesByTime(ctx, params); return err })
	positions := make([]position, len(rows))
	for i, row := range rows {
		positions[i] = position{at: row.ReceivedAt, id: row.ID}
	}
	return positions, err
}

func (l *Ledger) matching(ctx context.Context, f Filter, candidates []position) ([]position, error) {
	params := db.EventsMatchingParams{
		Ids: idsOf(candidates), Source: f.Source, Tenant: f.Tenant, TypePattern: f.typePattern(), EventID: f.EventID,
		Entity: f.Entity, Unrouted: f.Unrouted, Since: f.From, Until: f.To, Duplicated: f.Duplicated,
		Conflict: f.Conflict || f.OpenConflict, OpenOnly: f.OpenConflict, Status: string(f.Status), Outcome: string(f.Outcome),
	}
	var ids []int64
	if err := l.planned(ctx, func(q *db.Queries) (err error) { ids, err = q.EventsMatching(ctx, params); return err }); err != nil {
		return nil, err
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Clone(candidates), func(p position) bool {
		_, passes := slices.BinarySearch(ids, p.id)
		return !passes
	}), nil
}

// planned runs a query under a plan made for its values.
func (l *Ledger) planned(ctx context.Context, query db.Statement) error {
	return db.Pipeline(ctx, l.pool, db.PlansForValues(ctx), query)
}

func idsOf(positions []position) []int64 {
	ids := make([]int64, len(positions))
	for i, p := range positions {
		ids[i] = p.id
	}
	return ids
}
