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
	// minIdleLimit bounds how long a process that freezes after a failure, or in sending, keeps its transaction open.
	minIdleLimit = 5 * time.Second
	// answerGrace puts off a cut-off. A step's commit ends its own lease, which looks like a release until the answer is read.
	answerGrace = 250 * time.Millisecond
	effectsKey  = "effects_pkey"
)

// callOnce writes the step's permanent record, and then calls the function. A second worker with the same key waits
// here for the first, and is refused if that commits.
const callOnce = `WITH fresh AS (
    INSERT INTO hookledger.effects (key, event_id) VALUES ($1, $2) RETURNING 1
) SELECT %s($3::jsonb) IS NULL FROM fresh`

// callInLane runs a SQL step once its connection is free.
func (d *dispatcher) callInLane(ctx context.Context, s *step) (r result) {
	if !s.lane.enter(ctx) {
		r = s.givenBack()
		r.delay, r.callTime = 0, laneWait
		return r
	}
	defer s.lane.leave()
	began := time.Now()
	r = d.callFunction(ctx, s)
	r.callTime = time.Since(began)
	return r
}

// callFunction runs a SQL step. The function's writes, the step's record and the delivery's progress commit together,
// and only if the lease still stands. The token is tested last, so a slow function locks no row of the queue.
func (d *dispatcher) callFunction(ctx context.Context, s *step) result {
	callCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.destination.Timeout+queryTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(answerGrace, cancel) })()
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

	repeated := attempt{result: OK, repeated: true}
	if s.ReplayID != nil { // Asking first spares the server's log an error for each event of a replay.
		if taken, err := db.New(conn).HasTakenEffect(callCtx, s.key()); err != nil {
			return s.givenBack()
		} else if taken {
			return s.after(ctx, repeated)
		}
	}
	done := s.after(ctx, attempt{result: OK})
	record := newRecording(d.w.Settings.Load(), []result{done}, d.w.Intake.Compact())
	begun, err := s.apply(callCtx, conn, record)
	if err == nil {
		d.w.committed(record)
		done.recorded = true
		return done
	}
	_, _ = conn.Exec(callCtx, "ROLLBACK") // If that fails, the connection is closed.
	raised, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case db.IsAway(err) && (pgconn.SafeToRetry(err) || answered && !begun): // The function was never reached.
		return s.givenBack()
	case db.IsUniqueViolation(err) && raised.SchemaName == "hookledger" && raised.ConstraintName == effectsKey:
		return s.after(ctx, repeated)
	}
	return s.after(ctx, refused(err)) // If it has committed after all, or lost its lease, this changes nothing.
}

// apply is the step's whole transaction, in one round trip. begun says that the server was heard to open it.
func (s *step) apply(ctx context.Context, conn *pgxpool.Conn, record *recording) (begun bool, err error) {
	argument, err := s.argument()
	if err != nil {
		return false, err
	}
	limits := db.LimitTransactionParams{StatementMs: max(1, s.destination.Timeout.Milliseconds()), IdleMs: max(s.term, minIdleLimit).Milliseconds()}
	call := fmt.Sprintf(callOnce, pgx.Identifier(strings.Split(s.destination.Function, ".")).Sanitize())
	opening := []db.Statement{
		func(q *db.Queries) error {
			_, err := q.Exec(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED")
			begun = err == nil
			return err
		},
		func(q *db.Queries) error { return q.LimitTransaction(ctx, limits) },
		func(q *db.Queries) error { return q.CommitInTwoPhases(ctx) },
		func(q *db.Queries) error { _, err := q.Exec(ctx, call, s.key(), s.EventID, argument); return err },
		db.PinnedPlans(ctx),
		func(q *db.Queries) error { return q.RequireLease(ctx, db.RequireLeaseParams(s.row())) },
	}
	commit := func(q *db.Queries) error { _, err := q.Exec(ctx, "COMMIT"); return err }
	err = db.Pipeline(ctx, conn, append(append(opening, record.statements(ctx)...), commit)...)
	return begun, err
}

// refused words a SQL step's failure as PostgreSQL did.
func refused(err error) attempt {
	raised, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return attempt{result: Unknown, cause: "no answer from the database", detail: err.Error()}
	}
	return attempt{
		result: Error, cause: raised.Message, fault: db.IsCancelled(err),
		detail: fmt.Sprintf("%s (SQLSTATE %s)", raised.Message, raised.Code),
		reply:  strings.TrimSpace(strings.Join([]string{raised.Detail, raised.Hint, raised.Where}, "\n")),
	}
}
