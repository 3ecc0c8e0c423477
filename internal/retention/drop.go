package retention

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/loop"
)

const (
	// Each try at the lock can hold up the receiver for lockLimit, so there are few, and far apart.
	dropTries = 3
	dropPause = time.Second
)

// dropMonths drops each month that is old throughout and holds nothing to spare. A month that cannot go whole, for a
// hold or for want of the lock, is left to the batches.
func (p *prune) dropMonths(ctx context.Context) error {
	tables, _, err := p.measureTables(ctx)
	if err != nil {
		return fmt.Errorf("listing partitions: %w", err)
	}
	for _, table := range tables {
		m, ok := monthOfTable(table)
		if !ok || m.end().After(p.report.BodiesBefore) || slices.Contains(p.gone, m) {
			continue
		}
		if err := p.dropMonth(ctx, m, table.Bytes); err != nil {
			return fmt.Errorf("dropping %s: %w", m.table(), err)
		}
		p.moved(ctx, p.progress())
	}
	return nil
}

func (p *prune) dropMonth(ctx context.Context, m month, bytes int64) error {
	if held, err := p.monthIsHeld(ctx, p.pool, m); held || err != nil {
		return err
	}
	bodies, err := p.countBodies(ctx, m.start(), m.end())
	if err != nil {
		return err
	}
	removed := Pruned{Bodies: bodies, Months: 1}
	if bodies > 0 {
		removed.Bytes = bytes
	}
	if p.request.DryRun {
		p.gone = append(p.gone, m)
		p.report.add(removed)
		return nil
	}
	for range dropTries {
		err := p.commit(ctx, func(tx pgx.Tx) (Pruned, error) { return removed, p.dropUnderLock(ctx, tx, m) })
		if errors.Is(err, errMoved) {
			return nil
		}
		if !timedOut(err) {
			return err
		}
		if err := loop.Sleep(ctx, dropPause); err != nil {
			return err
		}
	}
	p.log.Info("a month's partition is in use, so it is emptied in batches and dropped later", "partition", m.table())
	return nil
}

// dropUnderLock stops every claim from the lock to the commit, so each step in between has a limit.
func (p *prune) dropUnderLock(ctx context.Context, tx pgx.Tx, m month) error {
	err := db.Script(ctx, tx, "SET LOCAL lock_timeout = '"+lockLimit+"'", "SET LOCAL statement_timeout = '500ms'",
		"SET LOCAL idle_in_transaction_session_timeout = '2s'", "LOCK TABLE ONLY hookledger.bodies IN ACCESS EXCLUSIVE MODE")
	if err != nil {
		return err
	}
	held, err := p.monthIsHeld(ctx, tx, m)
	if err != nil {
		return err
	}
	if held {
		return errMoved
	}
	_, err = tx.Exec(ctx, "DROP TABLE "+m.table())
	return err
}

// monthIsHeld counts any body as held when there is an archive: the batches move those, and the month goes once empty.
func (p *prune) monthIsHeld(ctx context.Context, on db.Batcher, m month) (bool, error) {
	span, err := db.Pinned(ctx, on, func(q *db.Queries) (db.EventsOfMonthRow, error) {
		return q.EventsOfMonth(ctx, db.EventsOfMonthParams{Since: m.start(), Before: m.end()})
	})
	if err != nil {
		return false, err
	}
	return db.Pinned(ctx, on, func(q *db.Queries) (bool, error) {
		return q.MonthIsHeld(ctx, db.MonthIsHeldParams{
			Since: m.start(), Before: m.end(), Low: span.Low, High: span.High, AnyBody: p.archive != nil,
			Payments: m.end().After(p.report.PaymentsBefore),
		})
	})
}
