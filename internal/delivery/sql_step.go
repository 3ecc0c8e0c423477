package delivery

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
)

const (
	// minIdleLimit bounds how long a frozen process keeps a step's key from the worker that takes over.
	minIdleLimit  = 5 * time.Second
	queryCanceled = "57014"
)

// callOnce writes the step's permanent record and calls the function only if that record is new. A second worker with
// the same key waits here for the first to commit or roll back.
const callOnce = `WITH fresh AS (
    INSERT INTO hookledger.effects (key, event_id) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1
) SELECT %s($3::jsonb) IS NULL FROM fresh`

var errLeaseLost = errors.New("the lease was lost")

// callFunction runs a SQL step, in two round trips. The function's writes, the step's record and the delivery's progress
// commit together, and only if the lease still stands. The token is tested last, so a slow function locks no row of the queue.
func (d *dispatcher) callFunction(ctx context.Context, s *step) result {
	callCtx, cancel := context.WithTimeout(ctx, s.destination.Timeout+queryTimeout)
	defer cancel()
	conn, err := d.w.FunctionPool.Acquire(callCtx)
	if db.IsRefusedConnection(err) {
		// The other pools may work on, so a step that was given back would go round for ever with no cause to show. It
		// is no failure of the function's, and uses no retry.
		r := s.resultOf(refused(err), ledger.Failed)
		r.fault, r.delay = true, giveBackDelay
		return r
	} else if err != nil {
		return s.givenBack() // The database is ours, so its absence is no failure of the function's.
	}
	defer conn.Release() // It closes a connection that is still in a transaction.

	done := s.after(ctx, attempt{result: OK})
	record := newRecording(d.w.Settings.Load(), []result{done}, d.w.Intake.Compact())
	begun, called, err := s.apply(callCtx, conn, record)
	switch {
	case err == nil && called && len(record.accepted)+len(record.deliveredAtOnce) > 0:
		err = commit(callCtx, conn)
	case err == nil && called:
		err = errLeaseLost
		fallthrough
	default:
		_, _ = conn.Exec(callCtx, "ROLLBACK") // If that fails, the connection is closed.
	}
	switch {
	case db.IsAway(err) && !begun && callCtx.Err() == nil: // The connection was dead, and nothing has committed.
		return s.givenBack()
	case err != nil:
		return s.after(ctx, refused(err))
	case !called: // There is nothing that its record must commit with.
		return s.after(ctx, attempt{result: OK, repeated: true})
	}
	d.w.committed(record)
	done.recorded = true
	return done
}

// commit cannot be cut off: it ends the step's own lease, which must not be taken for a release.
func commit(ctx context.Context, conn *pgxpool.Conn) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
	defer cancel()
	_, err := conn.Exec(ctx, "COMMIT")
	return err
}

// apply opens the step's transaction, calls the function and records its success.
func (s *step) apply(ctx context.Context, conn *pgxpool.Conn, record *recording) (begun, called bool, err error) {
	argument, err := s.argument()
	if err != nil {
		return false, false, err
	}
	limits := db.LimitTransactionParams{StatementMs: max(1, s.destination.Timeout.Milliseconds()), IdleMs: max(s.term, minIdleLimit).Milliseconds()}
	call := fmt.Sprintf(callOnce, pgx.Identifier(strings.Split(s.destination.Function, ".")).Sanitize())
	err = db.Pipeline(ctx, conn, append([]db.Statement{
		func(q *db.Queries) error {
			_, err := q.Exec(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED")
			begun = err == nil
			return err
		},
		func(q *db.Queries) error { return q.LimitTransaction(ctx, limits) },
		func(q *db.Queries) error { return q.CommitInTwoPhases(ctx) },
		func(q *db.Queries) error {
			tag, err := q.Exec(ctx, call, s.key(), s.EventID, argument)
			called = tag.RowsAffected() > 0
			return err
		},
		db.PinnedPlans(ctx),
	}, record.statements(ctx)...)...)
	return begun, called, err
}

// refused words a SQL step's failure as PostgreSQL did.
func refused(err error) attempt {
	raised, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return attempt{result: Unknown, cause: "no answer from the database", detail: err.Error()}
	}
	return attempt{
		result: Error, cause: raised.Message, fault: raised.Code == queryCanceled,
		detail: fmt.Sprintf("%s (SQLSTATE %s)", raised.Message, raised.Code),
		reply:  strings.TrimSpace(strings.Join([]string{raised.Detail, raised.Hint, raised.Where}, "\n")),
	}
}
