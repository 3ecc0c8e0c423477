package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/ledger"
)

// Listed is a page of events, and what its search could not look at.
type Listed struct {
	ledger.Page
	// Unsearched counts the events that it passed over because their bodies are no longer in the database.
	Unsearched int
}

// List is ledger.List for a filter whose Terms come from query. If that is path=value, it searches the bodies of the
// events that pass the rest of the filter, for about ScanTime a page.
func (s *Service) List(ctx context.Context, filter ledger.Filter, query string) (Listed, error) {
	path, value, isScan := parseScan(query)
	if isScan { // An id or an email address may hold an equals sign, so the index is asked first.
		indexed, err := s.ledger.List(ctx, ledger.Filter{Terms: filter.Terms, Limit: 1})
		if err != nil {
			return Listed{}, err
		}
		isScan = len(indexed.Events) == 0
	}
	if !isScan || filter.Limit < 0 || filter.Limit > ledger.MaxLimit {
		page, err := s.ledger.List(ctx, filter)
		return Listed{Page: page}, err
	}

	var listed Listed
	limit, deadline := cmp.Or(filter.Limit, ledger.DefaultLimit), time.Now().Add(ScanTime)
	filter.Terms, filter.Limit = nil, bodiesPerRead
	for {
		page, err := s.ledger.List(ctx, filter)
		if err != nil {
			return Listed{}, err
		}
		found, looked, err := s.searchBodies(ctx, page.Events, path, value, limit-len(listed.Events), deadline)
		if err != nil {
			return Listed{}, err
		}
		if looked < len(page.Events) {
			// Only the ledger makes cursors, and only at the end of a page. So ask for one that ends here.
			filter.Limit, deadline = looked, time.Now().Add(ScanTime)
			continue
		}
		listed.Events, listed.Unsearched = append(listed.Events, found.Events...), listed.Unsearched+found.Unsearched
		listed.NextCursor, filter.Cursor = page.NextCursor, page.NextCursor
		if page.NextCursor == "" || len(listed.Events) == limit {
			return listed, nil
		}
		if listed.Partial = filter.Limit < bodiesPerRead || time.Now().After(deadline); listed.Partial {
			return listed, nil
		}
	}
}

// searchBodies looks at events in order, at least one, until it has found as many as wanted or the deadline has passed.
func (s *Service) searchBodies(ctx context.Context, events []ledger.Event, path []string, value string, wanted int, deadline time.Time) (found Listed, looked int, err error) {
	ids := make([]int64, len(events))
	for i, event := range events {
		ids[i] = event.ID
	}
	rows, err := readRows(ctx, s.pool, ids, everySource)
	if err != nil {
		return Listed{}, 0, fmt.Errorf("searching payloads: %w", err)
	}
	for _, event := range events {
		if len(found.Events) == wanted || looked > 0 && time.Now().After(deadline) {
			break
		}
		looked++
		var one Scanned
		if i := slices.IndexFunc(rows, func(row eventRow) bool { return row.ID == event.ID }); i >= 0 {
			if err := s.scanEvent(ctx, &rows[i], path, value, &one); err != nil {
				return Listed{}, 0, err
			}
		}
		if found.Unsearched += one.Unread; len(one.Hits) > 0 {
			found.Events = append(found.Events, event)
		}
	}
	return found, looked, nil
}
