package retention

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/db"
)

// holds is what may keep one event's bodies and replies.
type holds struct{ unfinished, conflict, dispute, unindexed, payment, damaged bool }

// holdsOf leaves out the events that have none. It looks for disputes only where nothing else holds, since that is the
// costly question and every prune passes over all the payment events that are kept longer.
func (p *prune) holdsOf(ctx context.Context, on db.Batcher, old selection) (map[int64]holds, error) {
	rows, err := db.Pinned(ctx, on, func(q *db.Queries) ([]db.HoldsOfEventsRow, error) {
		return q.HoldsOfEvents(ctx, db.HoldsOfEventsParams{Ids: old.ids, HighestID: slices.Max(old.ids)})
	})
	if err != nil {
		return nil, fmt.Errorf("looking for holds: %w", err)
	}
	found := make(map[int64]holds, len(rows))
	for _, id := range old.ids {
		if p.damaged[id] {
			found[id] = holds{damaged: true}
		}
	}
	for _, row := range rows {
		h := found[row.EventID]
		switch row.Hold {
		case "unfinished":
			h.unfinished = true
		case "conflict":
			h.conflict = true
		case "unindexed":
			h.unindexed = true
		case "payment":
			h.payment = true
		}
		found[row.EventID] = h
	}
	free := slices.DeleteFunc(slices.Clone(old.ids), func(id int64) bool { return p.stays(old.earliest, found[id]) })
	if len(free) == 0 {
		return found, nil
	}
	disputed, err := db.Pinned(ctx, on, func(q *db.Queries) ([]int64, error) { return q.EventsInDispute(ctx, free) })
	if err != nil {
		return nil, fmt.Errorf("looking for open disputes: %w", err)
	}
	for _, id := range disputed {
		found[id] = holds{dispute: true, payment: found[id].payment}
	}
	return found, nil
}

// spare reports whether something of this age and with these holds stays, and if so adds n to the hold's count.
func (p *prune) spare(at time.Time, h holds, n int64, counts *Spared) bool {
	switch {
	case h.payment && !at.Before(p.report.PaymentsBefore):
		counts.Payments += n
	case !h.payment && !at.Before(p.report.BodiesBefore):
		// Simply not old. It is only seen when payments has the shorter age.
	case h.unfinished:
		counts.Unfinished += n
	case h.conflict:
		counts.Conflicts += n
	case h.dispute:
		counts.Disputes += n
	case h.unindexed:
		counts.Unindexed += n
	case h.damaged:
		counts.Damaged += n
	default:
		return false
	}
	return true
}

// stays is spare without the counting.
func (p *prune) stays(at time.Time, h holds) bool { return p.spare(at, h, 0, &Spared{}) }

// selection is a set of events, with the span of times that tells PostgreSQL where to look for their rows.
type selection struct {
	ids              []int64
	earliest, latest time.Time
}

func (s *selection) add(id int64, at time.Time) {
	if len(s.ids) == 0 || at.Before(s.earliest) {
		s.earliest = at
	}
	if len(s.ids) == 0 || at.After(s.latest) {
		s.latest = at
	}
	s.ids = append(s.ids, id)
}
