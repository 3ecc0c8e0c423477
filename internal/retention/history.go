package retention

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/search"
)

const orphanSlices = 256

// expireHistory removes whole the events that are older than retention.history and that nothing holds.
func (p *prune) expireHistory(ctx context.Context) error {
	if p.ages.History == 0 {
		return nil
	}
	var lastID int64
	next := db.NextExpiredEventsParams{Before: p.report.AsOf.Add(-p.ages.History), MaxEvents: batchEvents}
	err := p.inBatches(ctx, func() (bool, error) {
		events, err := db.Pinned(ctx, p.pool, func(q *db.Queries) ([]db.NextExpiredEventsRow, error) { return q.NextExpiredEvents(ctx, next) })
		if err != nil || len(events) == 0 {
			return false, err
		}
		var old selection
		for _, event := range events {
			old.add(event.ID, event.ReceivedAt)
			next.AfterTime, next.AfterID, lastID = event.ReceivedAt, event.ID, max(lastID, event.ID)
		}
		if p.request.DryRun {
			free, err := freeToExpire(ctx, p.pool, old.ids)
			p.report.Events += int64(len(free))
			return true, err
		}
		return true, p.commit(ctx, func(tx pgx.Tx) (removed Pruned, err error) {
			if err := db.New(tx).LockEvents(ctx, old.ids); err != nil {
				return removed, err
			}
			free, err := freeToExpire(ctx, tx, old.ids)
			if err == nil {
				_, err = db.New(tx).DeleteBodies(ctx, db.DeleteBodiesParams{Ids: free, Earliest: old.earliest, Latest: old.latest})
			}
			if err == nil {
				err = search.Unpack(ctx, tx, free)
			}
			if err == nil {
				removed.Events, err = db.New(tx).RemoveEvents(ctx, free)
			}
			return removed, err
		})
	})
	if err == nil && p.report.Events > 0 && !p.request.DryRun {
		err = p.removeOrphans(ctx, lastID)
	}
	if err != nil {
		return fmt.Errorf("removing old history: %w", err)
	}
	return nil
}

// freeToExpire leaves out the events that would keep their bodies for a hold, and those of open cases.
func freeToExpire(ctx context.Context, on db.Batcher, ids []int64) ([]int64, error) {
	var (
		holds             []db.HoldsOfEventsRow
		disputed, inCases []int64
	)
	err := db.Pipeline(ctx, on, db.PinnedPlans(ctx),
		func(q *db.Queries) (err error) {
			holds, err = q.HoldsOfEvents(ctx, db.HoldsOfEventsParams{Ids: ids, HighestID: slices.Max(ids)})
			return err
		},
		func(q *db.Queries) (err error) { disputed, err = q.EventsInDispute(ctx, ids); return err },
		func(q *db.Queries) (err error) { inCases, err = q.EventsInOpenCases(ctx, ids); return err })
	return slices.DeleteFunc(slices.Clone(ids), func(id int64) bool {
		return slices.Contains(disputed, id) || slices.Contains(inCases, id) ||
			slices.ContainsFunc(holds, func(h db.HoldsOfEventsRow) bool { return h.EventID == id && h.Hold != "payment" })
	}), err
}

// removeOrphans clears what an interrupted prune has left as well.
func (p *prune) removeOrphans(ctx context.Context, lastID int64) error {
	var slice int64
	err := p.inBatches(ctx, func() (bool, error) {
		q, part := db.New(p.pool), db.RemoveOrphansParams{Slice: slice, LastID: lastID}
		err := errors.Join(q.RemoveOrphans(ctx, part), q.RemoveOrphanedTerms(ctx, db.RemoveOrphanedTermsParams(part)))
		slice++
		return slice < orphanSlices, err
	})
	return errors.Join(err, db.New(p.pool).RemoveOrphanedCases(ctx, lastID))
}

func (p *prune) finishBlanking(ctx context.Context) error {
	if p.request.DryRun {
		return nil
	}
	defer loop.Moved(ctx)
	return p.BlankArchive(ctx)
}
