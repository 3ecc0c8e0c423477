package retention

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/payload"
)

const (
	lease      = time.Minute
	renewEvery = lease / 4
	// statementLimit and idleLimit bound how long a batch, or a process that froze in one, can hold its locks.
	statementLimit = 30 * time.Second
	idleLimit      = 10 * time.Second
)

var errLeaseLost = errors.New("this prune stalled for so long that it was ended")

// start takes the lease, and reports false when another process has it or a scheduled prune is not due.
func (p *prune) start(ctx context.Context, scheduled bool) (bool, error) {
	if err := p.finishWith(ctx, func(q *db.Queries) ([]db.HookledgerPrune, error) { return q.FinishLapsedPrunes(ctx) }); err != nil {
		return false, fmt.Errorf("starting to prune: %w", err)
	}
	var err error
	p.id, err = db.New(p.pool).StartPrune(ctx, db.StartPruneParams{
		Lease: lease, BodiesBefore: p.report.BodiesBefore, PaymentsBefore: p.report.PaymentsBefore,
		Scheduled: scheduled, Every: Every(p.ages), Retry: min(Every(p.ages), retryAfter),
		Actor: payload.Storable(p.request.Actor.Name), Reason: payload.Storable(p.request.Reason),
	})
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return false, fmt.Errorf("starting to prune: %w", err)
	}
	return err == nil, nil
}

func (p *prune) awaitTurn(ctx context.Context) error {
	for {
		if started, err := p.start(ctx, false); started || err != nil {
			return err
		}
		p.moved(ctx, Progress{Waiting: true})
		if err := loop.Sleep(ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
}

// underLease renews the lease while work runs, and then records how it ended.
func (p *prune) underLease(ctx context.Context, work func(context.Context) error) error {
	working, stop := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for loop.Sleep(working, renewEvery) == nil {
			// If the lease is lost, the next batch finds that out before it commits.
			renewing, cancel := context.WithTimeout(working, renewEvery)
			_ = p.advance(renewing, db.New(p.pool), Pruned{})
			cancel()
		}
	})
	workErr := work(working)
	stop()
	renewer.Wait()

	spared := p.report.Spared
	ending := db.FinishPruneParams{
		ID: p.id, Unfinished: spared.Unfinished, Conflicts: spared.Conflicts, Disputes: spared.Disputes,
		Unindexed: spared.Unindexed, Payments: spared.Payments, Damaged: spared.Damaged,
	}
	switch {
	case workErr != nil && errors.Is(context.Cause(ctx), context.DeadlineExceeded):
		ending.Error = "it made no progress for so long that it was ended"
	case workErr != nil && ctx.Err() != nil:
		ending.Error = "it was stopped before it had finished"
	case workErr != nil:
		ending.Error = payload.Storable(strings.ReplaceAll(workErr.Error(), "\n", "; "))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), idleLimit)
	defer cancel()
	return errors.Join(workErr, p.finishWith(ctx, func(q *db.Queries) ([]db.HookledgerPrune, error) { return q.FinishPrune(ctx, ending) }))
}

// finishWith ends prunes and audits them in one transaction. A scheduled prune that removed nothing is not audited.
func (p *prune) finishWith(ctx context.Context, finish func(*db.Queries) ([]db.HookledgerPrune, error)) error {
	return pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error {
		rows, err := finish(db.New(tx))
		if err != nil {
			return err
		}
		for _, row := range rows {
			record := recordOf(row)
			if row.Scheduled {
				if err := db.New(tx).ForgetIdlePrunes(ctx, row.ID); err != nil {
					return err
				}
				if record.Pruned == (Pruned{}) {
					continue
				}
			}
			entry := audit.Entry{
				Actor: audit.Actor{Name: row.Actor}, Action: "retention.prune", Reason: row.Reason,
				Target: "before " + row.BodiesBefore.UTC().Format(time.RFC3339), Detail: "pruned " + record.String(),
			}
			if row.Error != "" {
				entry.Detail += "; " + row.Error
			}
			if err := audit.Record(ctx, tx, entry); err != nil {
				return err
			}
		}
		return nil
	})
}

// commit runs one removal in a transaction that also counts it and tests the lease. A dry run must not call it.
func (p *prune) commit(ctx context.Context, remove func(pgx.Tx) (Pruned, error)) error {
	var removed Pruned
	err := pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error {
		q := db.New(tx)
		err := q.LimitTransaction(ctx, db.LimitTransactionParams{StatementMs: statementLimit.Milliseconds(), IdleMs: idleLimit.Milliseconds()})
		if err != nil {
			return err
		}
		if err := db.Pipeline(ctx, tx, db.PinnedPlans(ctx), func(q *db.Queries) error { return q.CommitInTwoPhases(ctx) }); err != nil {
			return err
		}
		if removed, err = remove(tx); err != nil {
			return err
		}
		return p.advance(ctx, q, removed)
	})
	if err == nil {
		p.report.add(removed)
	}
	return err
}

func (p *prune) advance(ctx context.Context, q *db.Queries, by Pruned) error {
	rows, err := q.AdvancePrune(ctx, db.AdvancePruneParams{
		ID: p.id, Lease: lease, Bodies: by.Bodies, Bytes: by.Bytes, Archived: by.Archived, Replies: by.Replies, Months: by.Months, Events: by.Events,
	})
	if err == nil && rows == 0 {
		return errLeaseLost
	}
	return err
}
