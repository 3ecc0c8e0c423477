package retention

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/db"
)

// disputesFreshFor bounds how late a prune learns that a further event belongs to a disputing customer.
const disputesFreshFor = 30 * time.Second

// holds is what may keep one event's bodies and replies.
type holds struct{ unfinished, conflict, dispute, unindexed, payment bool }

// holdsOf leaves out the events that have none.
func (p *prune) holdsOf(ctx context.Context, on db.Batcher, ids []int64) (map[int64]holds, error) {
	rows, err := read(ctx, on, func(q *db.Queries) ([]db.HoldsOfEventsRow, error) {
		return q.HoldsOfEvents(ctx, db.HoldsOfEventsParams{Ids: ids, HighestID: slices.Max(ids)})
	})
	if err != nil {
		return nil, fmt.Errorf("looking for holds: %w", err)
	}
	// Disputes are read second, so that one which leaves the index queue in between is not missed by both.
	if err := p.disputes.refresh(ctx, on); err != nil {
		return nil, err
	}
	found := make(map[int64]holds, len(rows))
	for _, id := range ids {
		if _, disputed := slices.BinarySearch(p.disputes.ids, id); disputed {
			found[id] = holds{dispute: true}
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
	default:
		return false
	}
	return true
}

// stays is spare without the counting.
func (p *prune) stays(at time.Time, h holds) bool { return p.spare(at, h, 0, &Spared{}) }

// disputedEvents remembers the events of customers with an open dispute, which are too costly to find for each batch.
type disputedEvents struct {
	ids    []int64 // sorted
	digest string
	readAt time.Time
}

// refresh reads them again as soon as any dispute has opened, changed or closed.
func (d *disputedEvents) refresh(ctx context.Context, on db.Batcher) error {
	digest, err := read(ctx, on, func(q *db.Queries) (string, error) { return q.OpenDisputesDigest(ctx) })
	if err != nil {
		return fmt.Errorf("looking for open disputes: %w", err)
	}
	if digest == d.digest && time.Since(d.readAt) < disputesFreshFor {
		return nil
	}
	ids, err := read(ctx, on, func(q *db.Queries) ([]int64, error) { return q.DisputedEventIDs(ctx) })
	if err != nil {
		return fmt.Errorf("finding the events of disputing customers: %w", err)
	}
	slices.Sort(ids)
	*d = disputedEvents{ids: ids, digest: digest, readAt: time.Now()}
	return nil
}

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
