package payments

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/loop"
)

const (
	findEvery      = 250 * time.Millisecond
	checksPerRound = 4000
	// reviewTime bounds a round, and so how long staff can wait for a case that it has locked.
	reviewTime = time.Second
	// frozenLimit is how long a frozen process keeps the others from finding cases.
	frozenLimit        = 15 * time.Second
	deliveriesPerRound = 1000
	// noticedPerRound keeps a long outage from filling the queue of reviews ahead of disputes and double charges.
	noticedPerRound = 50
)

// Loops find cases among newly indexed events, and among deliveries, which go wrong and right later.
func (s *Service) Loops() []loop.Loop {
	var watch deliveryWatch
	return []loop.Loop{
		{Name: "finding cases", Every: findEvery, Round: s.FindCases},
		{Name: "watching payments' deliveries", Every: time.Second, Round: func(ctx context.Context) error { return watch.look(ctx, s.pool) }},
	}
}

// FindCases checks the next queued events, and opens, changes and closes their customers' cases in one transaction. It
// returns loop.ErrMore when it is worth calling again at once.
func (s *Service) FindCases(ctx context.Context) error {
	r := review{Service: s, seen: map[int64]bool{}}
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		r.tx, r.q = tx, db.New(tx)
		var locked bool
		err := db.Pipeline(ctx, tx, db.PinnedPlans(ctx),
			func(q *db.Queries) error {
				return q.LimitTransaction(ctx, db.LimitTransactionParams{StatementMs: frozenLimit.Milliseconds(), IdleMs: frozenLimit.Milliseconds()})
			},
			func(q *db.Queries) error { return q.CommitLazily(ctx) },
			func(q *db.Queries) (err error) { locked, err = q.TryCaseLock(ctx); return err },
			func(q *db.Queries) (err error) { r.backlog, err = q.CaseBacklog(ctx); return err })
		if err != nil || !locked {
			return err
		}
		return r.run(ctx)
	})
	if err != nil {
		return fmt.Errorf("finding cases: %w", err)
	} else if r.more {
		return loop.ErrMore
	}
	return nil
}

func (r *review) run(ctx context.Context) error {
	rows, err := r.q.TakeCaseChecks(ctx, checksPerRound)
	if err != nil {
		return err
	}
	var todo checks
	for _, row := range rows {
		todo.Notable, todo.Ordinary = append(todo.Notable, row.Notable...), append(todo.Ordinary, row.Ordinary...)
		todo.EmailTerms, todo.StaleTerms = append(todo.EmailTerms, row.EmailTerms...), append(todo.StaleTerms, row.StaleTerms...)
	}
	if len(rows) > 0 {
		if err := r.q.AwaitWorkers(ctx); err != nil { // Or their search terms might not show yet.
			return err
		}
	}
	// New events come first.
	if r.more = len(todo.Notable)+len(todo.Ordinary) >= checksPerRound; !r.more && r.backlog.BeforeID > 0 && len(todo.Notable) < checksPerRound/40 {
		if r.more, err = true, todo.addBacklog(ctx, r.q); err != nil {
			return err
		}
	}
	suspects, err := r.gatherOn(r.tx).screen(ctx, todo)
	if err != nil {
		return err
	}
	slices.Sort(suspects)
	suspects = slices.Compact(suspects)
	for began := time.Now(); len(suspects) > 0 && time.Since(began) < reviewTime; suspects = suspects[1:] {
		if err := r.event(ctx, suspects[0]); err != nil {
			return err
		}
	}
	if left := slices.DeleteFunc(suspects, func(id int64) bool { return r.seen[id] }); len(left) > 0 {
		if r.more, err = true, r.q.QueueCaseChecks(ctx, db.QueueCaseChecksParams{Notable: left}); err != nil {
			return err
		}
	}
	return r.dueCases(ctx, todo.StaleTerms)
}

// A deliveryWatch goes round the unfinished, the dismissed and the once troubled deliveries a page at a time, so that a
// round costs the same however many there are.
type deliveryWatch struct {
	after         db.NoticeUndeliveredRow
	afterTroubled int64
}

func (w *deliveryWatch) look(ctx context.Context, pool db.Batcher) error {
	var next deliveryWatch
	err := db.Pipeline(ctx, pool, db.PinnedPlans(ctx),
		func(q *db.Queries) error { return q.AwaitDeliveryWatch(ctx) },
		func(q *db.Queries) (err error) {
			next.after, err = q.NoticeUndelivered(ctx, db.NoticeUndeliveredParams{
				Page: deliveriesPerRound, MaxNoticed: noticedPerRound, AfterUnfinished: w.after.AfterUnfinished, AfterDismissed: w.after.AfterDismissed,
			})
			return err
		},
		func(q *db.Queries) (err error) {
			next.afterTroubled, err = q.NoticeDelivered(ctx, db.NoticeDeliveredParams{After: w.afterTroubled, Page: deliveriesPerRound / 5})
			return err
		})
	if err != nil {
		return fmt.Errorf("looking for payments that were not delivered: %w", err)
	}
	*w = next
	return nil
}
