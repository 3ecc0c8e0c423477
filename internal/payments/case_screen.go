package payments

import (
	"context"
	"fmt"
	"slices"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/search"
)

// Track is the search.FactsHook. It keeps the newest state of each dispute, and queues the events to be checked for
// cases, which costs the indexer one row for its whole pass.
func Track(ctx context.Context, q *db.Queries, changes []search.FactChange) error {
	if len(changes) == 0 {
		return nil
	}
	var todo checks
	for _, c := range changes {
		if c.New != nil {
			todo.add(c.EventID, c.New)
		}
		if c.Old != nil {
			for _, id := range links(c.Old) {
				todo.StaleTerms = append(todo.StaleTerms, search.Term(id))
			}
		}
	}
	if err := q.QueueCaseChecks(ctx, db.QueueCaseChecksParams(todo)); err != nil {
		return err
	}
	return trackDisputes(ctx, q, changes)
}

// checks are events that have yet to be checked for cases.
type checks db.QueueCaseChecksParams

func (c *checks) add(eventID int64, f *money.Fact) {
	if isNotable(f) {
		c.Notable = append(c.Notable, eventID)
	} else {
		c.Ordinary, c.EmailTerms = append(c.Ordinary, eventID), append(c.EmailTerms, search.Term(f.Email))
	}
}

// isNotable reports whether a fact can make a case with no other to help it.
func isNotable(f *money.Fact) bool {
	switch {
	case f.Kind == money.Dispute, f.Kind == money.Refund && f.State == money.Failed:
		return true
	case f.Kind == money.Subscription:
		return f.State == money.Cancelled || f.CancelAsked != 0
	}
	return slices.ContainsFunc(f.Parts, func(part money.Fact) bool { return isNotable(&part) })
}

// addBacklog adds the next of the facts that were stored before there were cases.
func (c *checks) addBacklog(ctx context.Context, q *db.Queries) error {
	rows, err := q.TakeCaseBacklog(ctx, checksPerRound/4)
	for _, row := range rows {
		f, err := money.ReadStored(row.Fact)
		if err != nil {
			return fmt.Errorf("reading the fact of event %d: %w", row.EventID, err)
		}
		c.add(row.EventID, &f)
	}
	return err
}

// screen gives the events whose customers must be reviewed. For an ordinary payment it is a few look-ups by index, and
// no fact is read.
func (g *gathering) screen(ctx context.Context, todo checks) ([]int64, error) {
	if len(todo.Ordinary) == 0 {
		return todo.Notable, nil
	}
	watched, err := db.Pinned(ctx, g.pool, func(q *db.Queries) ([]int64, error) {
		return q.WatchedEvents(ctx, db.WatchedEventsParams{Ids: todo.Ordinary, EmailTerms: todo.EmailTerms})
	})
	if err != nil {
		return nil, err
	}
	pairs, err := g.paymentsNear(ctx, todo.Ordinary)
	if err != nil {
		return nil, err
	}
	// Asked last, so that it covers what was packed while the others ran.
	unscreened, err := db.Pinned(ctx, g.pool, func(q *db.Queries) ([]int64, error) {
		return q.EventsBesidePacked(ctx, db.EventsBesidePackedParams{Ids: todo.Ordinary, MaxGap: doubleChargeWindow.Microseconds()})
	})
	if err != nil {
		return nil, err
	}
	var ids []int64
	near := map[int64][]int64{}
	for _, pair := range pairs {
		near[pair.EventID], ids = append(near[pair.EventID], pair.NearID), append(ids, pair.EventID, pair.NearID)
	}
	if _, err := g.fetch(ctx, ids, len(ids)); err != nil {
		return nil, err
	}
	suspects := slices.Concat(todo.Notable, watched, unscreened)
	for id, others := range near {
		if event := g.fetched[id]; event != nil && g.suggestsSecondPayment(event, others) {
			suspects = append(suspects, id)
		}
	}
	return suspects, nil
}

// suggestsSecondPayment folds an event with its neighbours alone, which tells the several events of one payment from two payments.
func (g *gathering) suggestsSecondPayment(event *Event, neighbours []int64) bool {
	events := []*Event{event}
	for _, id := range neighbours {
		if other := g.fetched[id]; other != nil && other.scope() == event.scope() {
			events = append(events, other)
		}
	}
	taken := where(g.foldIn(event.scope(), events), (*Payment).Taken)
	for i, a := range taken {
		for _, b := range taken[:i] {
			// A total that is not among these events may make one purchase's payments too many, however unlike they are.
			if mayBeDouble(a, b) || sameInvoice(a, b) || a.Purchase != "" && a.Purchase == b.Purchase {
				return true
			}
		}
	}
	return false
}
