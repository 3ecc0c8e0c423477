package delivery

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
)

const (
	sweepEvery = 500 * time.Millisecond
	sweepBatch = 1000
	// turnPatience is how long a delivery keeps its entity's turn between two steps.
	turnPatience = 3 * time.Second
	// lockPatience bounds how long a frozen process keeps the rows that it has locked.
	lockPatience = 10 * time.Second
)

// Sweep takes back lapsed leases and frees deliveries that wait for nothing. Every process does it; none needs another.
func (w *Workers) Sweep(ctx context.Context) error {
	var (
		settings = w.Settings.Load()
		lapsed   bool
		waiting  [][]byte
	)
	err := db.Pipeline(ctx, w.Pool, db.PinnedPlans(ctx),
		func(q *db.Queries) (err error) { lapsed, err = q.AnyLeaseLapsed(ctx); return err },
		func(q *db.Queries) error { return q.YieldIdleTurns(ctx, turnPatience) },
		func(q *db.Queries) (err error) {
			waiting, err = q.EntitiesLeftWaiting(ctx, db.EntitiesLeftWaitingParams{Routes: routeIDs(settings), RowLimit: sweepBatch})
			return err
		})
	if err == nil && len(waiting) > 0 {
		err = db.Pipeline(ctx, w.Pool, db.PinnedPlans(ctx), func(q *db.Queries) error { return q.WakeNextInLine(ctx, waiting) })
	}
	if err == nil && lapsed {
		err = w.takeBackLapsed(ctx, settings)
	}
	return err
}

// takeBackLapsed records each lapsed attempt as lost. That uses a retry, so an event that kills its worker ends up dead.
func (w *Workers) takeBackLapsed(ctx context.Context, settings *config.Settings) error {
	var record *recording
	err := pgx.BeginFunc(ctx, w.Pool, func(tx pgx.Tx) error {
		var rows []db.LockLapsedLeasesRow
		err := db.Pipeline(ctx, tx, db.PinnedPlans(ctx), briefly(ctx),
			func(q *db.Queries) (err error) { rows, err = q.LockLapsedLeases(ctx, sweepBatch); return err })
		if err != nil {
			return err
		}
		results := make([]result, len(rows))
		for i, row := range rows {
			results[i] = result{
				Row: Row{row.EventID, row.ID, row.Token}, source: row.Source, destination: row.Destination, entityKey: row.EntityKey,
				status: ledger.Failed, failures: row.Failures,
				attempt: attempt{result: Lost, cause: "the worker stopped in mid-step", detail: "the lease lapsed: worker " + row.Worker + " stopped renewing it"},
			}
			if route := settings.RouteByID(row.Route); route != nil {
				results[i].useRetry(route)
				// The lapse was the wait, and the destination did nothing that calls for backing off.
				results[i].delay = min(results[i].delay, settings.Server.Lease)
			}
		}
		record = newRecording(settings, results, false)
		return record.write(ctx, tx)
	})
	if err == nil {
		w.committed(record)
	}
	return err
}

// briefly limits a transaction that holds locks between its statements.
func briefly(ctx context.Context) db.Statement {
	return func(q *db.Queries) error {
		return q.LimitTransaction(ctx, db.LimitTransactionParams{StatementMs: queryTimeout.Milliseconds(), IdleMs: lockPatience.Milliseconds()})
	}
}

func routeIDs(settings *config.Settings) []string {
	return settings.Names.Routes.IDs(slices.AppendSeq([]string{}, maps.Keys(settings.Routes)))
}
