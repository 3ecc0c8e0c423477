package db

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A Statement calls exactly one query and keeps what it returns. Pipeline runs it twice, first to learn the query and
// then to hand it the result, so it must do nothing else.
type Statement func(*Queries) error

// A Batcher is a pool, a connection or a transaction.
type Batcher interface {
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

// Pipeline runs statements in order, in one round trip and, on a pool, in one transaction. Each sees what others
// committed before it began, so a statement that follows a lock sees the work of the lock's last holder. Because the
// server commits without waiting for the client, a process that freezes or is cut off keeps no lock.
//
// What the statements kept is only true when Pipeline returns nil.
func Pipeline(ctx context.Context, on Batcher, statements ...Statement) error {
	var batch pgx.Batch
	for _, statement := range statements {
		if err := statement(New(collector{batch: &batch})); !errors.Is(err, errCollected) {
			return errors.Join(errors.New("a pipelined statement must call exactly one query"), err)
		}
	}
	results := on.SendBatch(ctx, &batch)
	for _, statement := range statements {
		if err := statement(New(reader{results: results})); err != nil {
			_ = results.Close() // It can only repeat err.
			return err
		}
	}
	return results.Close()
}

// Script is Pipeline for statements that take no arguments and give no rows. Each is a message of its own, because Citus
// hands the whole text of a message on to its workers.
func Script(ctx context.Context, on Batcher, statements ...string) error {
	var batch pgx.Batch
	for _, sql := range statements {
		batch.Queue(sql)
	}
	return on.SendBatch(ctx, &batch).Close()
}

// PinnedPlans opens a pipeline whose statements must go through indexes whatever the statistics say.
func PinnedPlans(ctx context.Context) Statement {
	return func(q *Queries) error { return q.PinPlans(ctx) }
}

// Pinned runs one query under PinnedPlans, and returns its result.
func Pinned[T any](ctx context.Context, on Batcher, query func(*Queries) (T, error)) (result T, err error) {
	err = Pipeline(ctx, on, PinnedPlans(ctx), func(q *Queries) (err error) { result, err = query(q); return err })
	return result, err
}

// PlansForValues opens a pipeline whose statements have optional filters, and so need a plan for each use.
func PlansForValues(ctx context.Context) Statement {
	return func(q *Queries) error { return q.PlanForValues(ctx) }
}

var errCollected = errors.New("query collected")

type withoutCopy struct{}

func (withoutCopy) CopyFrom(context.Context, pgx.Identifier, []string, pgx.CopyFromSource) (int64, error) {
	return 0, errors.New("COPY cannot be pipelined")
}

// collector adds queries to a batch instead of running them.
type collector struct {
	withoutCopy
	batch *pgx.Batch
}

func (c collector) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	c.batch.Queue(sql, args...)
	return pgconn.CommandTag{}, errCollected
}

func (c collector) Query(_ context.Context, sql string, args ...any) (pgx.Rows, error) {
	c.batch.Queue(sql, args...)
	return nil, errCollected
}

func (c collector) QueryRow(_ context.Context, sql string, args ...any) pgx.Row {
	c.batch.Queue(sql, args...)
	return c
}

func (collector) Scan(...any) error { return errCollected }

// reader answers queries from the results of a batch, in order.
type reader struct {
	withoutCopy
	results pgx.BatchResults
}

func (r reader) Exec(context.Context, string, ...any) (pgconn.CommandTag, error) {
	return r.results.Exec()
}

func (r reader) Query(context.Context, string, ...any) (pgx.Rows, error) { return r.results.Query() }

func (r reader) QueryRow(context.Context, string, ...any) pgx.Row { return r.results.QueryRow() }

// Exec runs a statement that sqlc cannot know, such as the call of a user's function.
func (q *Queries) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	return q.db.Exec(ctx, sql, args...)
}
