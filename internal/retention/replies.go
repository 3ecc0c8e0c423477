package retention

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
)

// pruneReplies clears what destinations answered to old failed attempts. The attempts themselves stay.
func (p *prune) pruneReplies(ctx context.Context) error {
	cursor := db.NextOldRepliesParams{Before: p.horizon(), MaxRows: batchEvents}
	return p.inBatches(ctx, func() (bool, error) {
		replies, err := db.Pinned(ctx, p.pool, func(q *db.Queries) ([]db.NextOldRepliesRow, error) { return q.NextOldReplies(ctx, cursor) })
		if err != nil {
			return false, fmt.Errorf("finding old replies: %w", err)
		}
		if len(replies) == 0 {
			return false, nil
		}
		last := replies[len(replies)-1]
		cursor.AfterTime, cursor.AfterEvent, cursor.AfterDelivery, cursor.AfterToken = last.FinishedAt, last.EventID, last.DeliveryID, last.Token
		return true, p.clearReplies(ctx, replies)
	})
}

func (p *prune) clearReplies(ctx context.Context, replies []db.NextOldRepliesRow) error {
	var old selection
	for _, reply := range replies {
		old.add(reply.EventID, reply.FinishedAt)
	}
	held, err := p.holdsOf(ctx, p.pool, old)
	if err != nil {
		return err
	}
	// One selection for each age, so that the span of the one never takes in a young reply of the other.
	var ordinary, payments selection
	for _, reply := range replies {
		switch h := held[reply.EventID]; {
		case p.stays(reply.FinishedAt, h):
		case h.payment:
			payments.add(reply.EventID, reply.FinishedAt)
		default:
			ordinary.add(reply.EventID, reply.FinishedAt)
		}
	}
	if due := int64(len(ordinary.ids) + len(payments.ids)); due == 0 || p.request.DryRun {
		p.report.Replies += due
		return nil
	}
	return p.commit(ctx, func(tx pgx.Tx) (removed Pruned, err error) {
		for _, due := range []selection{ordinary, payments} {
			cleared, err := db.New(tx).ClearReplies(ctx, db.ClearRepliesParams{Ids: due.ids, Earliest: due.earliest, Latest: due.latest})
			if err != nil {
				return Pruned{}, fmt.Errorf("clearing old replies: %w", err)
			}
			removed.Replies += cleared
		}
		return removed, nil
	})
}
