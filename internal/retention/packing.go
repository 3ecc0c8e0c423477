package retention

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/search"
)

// Packing rewrites all the terms that are packed already. So it waits for packAtLeast events, and for a packShare-th as many
// as it has done.
const (
	packAtLeast = 2000
	packShare   = 32
)

// packHistory packs the search terms and facts of the events that are old under both ages.
func (p *prune) packHistory(ctx context.Context) error {
	if p.request.DryRun {
		return nil
	}
	q, before := db.New(p.pool), p.report.AsOf.Add(-max(p.ages.Bodies, p.ages.Payments))
	besideOlder, err := q.OlderReleaseMayRun(ctx)
	if err != nil || besideOlder {
		return err
	}
	plan, err := q.PlanPacking(ctx, before)
	due := plan.Reindexed || plan.LastOldEvent-plan.DoneEvent >= max(packAtLeast, plan.DoneEvent/packShare)
	if err == nil && due && !plan.CheckingForCases {
		err = p.pack(ctx, plan.LastOldEvent, before)
	}
	if err != nil {
		return fmt.Errorf("packing old history: %w", err)
	}
	return nil
}

func (p *prune) pack(ctx context.Context, lastEvent int64, before time.Time) error {
	q, packing := db.New(p.pool), search.NewPacking(lastEvent, before)
	commit := func(batch func(context.Context, pgx.Tx) (bool, error)) (more bool, err error) {
		err = p.commit(ctx, func(tx pgx.Tx) (_ Pruned, err error) { more, err = batch(ctx, tx); return Pruned{}, err })
		return more, err
	}
	if err := p.inBatches(ctx, func() (bool, error) { return commit(packing.Facts) }); err != nil {
		return err
	}
	err := p.inBatches(ctx, func() (bool, error) {
		if err := q.VacuumPackedTerms(ctx); err != nil {
			return false, err
		}
		return commit(packing.Terms)
	})
	if err != nil {
		return err
	}
	p.log.Info("packed the search terms and payments of old events", "before", before.UTC().Format(time.RFC3339))
	return q.FinishPacking(ctx, db.FinishPackingParams{DoneEvent: lastEvent, DoneAt: p.report.AsOf})
}
