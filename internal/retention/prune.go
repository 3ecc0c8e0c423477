package retention

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/archive"
	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/loop"
)

const (
	// A batch ends at whichever of these it reaches first. Each page that it changes may go to PostgreSQL's log whole,
	// and the receiver's commits queue behind that write, so a batch is kept to half a megabyte of ordinary bodies.
	batchEvents = 250
	batchBytes  = 4 << 20
	// restFactor is how many times as long as a batch used the database the prune then rests. A busy database makes
	// batches slower, so pruning backs off by itself.
	restFactor  = 4
	longestRest = 5 * time.Second
	// indexPatience is how long a prune by hand waits for the newest events to be indexed, rather than spare them.
	indexPatience = 5 * time.Second
)

// Request describes a prune by hand.
type Request struct {
	// OlderThan, when set, stands in for both ages of the settings.
	OlderThan *time.Duration
	// AsOf, when set, is the time from which ages count, so that a prune goes no further than its dry run did.
	AsOf time.Time
	// DryRun counts, and changes nothing.
	DryRun bool
	Actor  audit.Actor
	Reason string
	// Progress, when set, is called after each step.
	Progress func(Progress)
}

// Progress tells how many of the old bodies have been pruned or spared so far.
type Progress struct {
	Done, Total int64
	// Waiting means that another process is pruning, and this one has not begun.
	Waiting bool
}

// prune is one pass over what is old.
type prune struct {
	*Service
	request Request
	ages    config.Retention
	id      int64 // of its row in hookledger.prunes; 0 in a dry run
	archive *archive.Archive
	total   int64
	// inArchive is the part of a batch's time that the archive took. It is no load on the database, so it counts once.
	inArchive time.Duration
	// gone holds the months that a dry run has counted as dropped.
	gone []month
	// damaged holds the events with a body that was found not to have its hash.
	damaged map[int64]bool
	report  Report
}

// Prune removes what is old and not held, after any prune that is already running. What it reports is true even when
// it also returns an error: each batch commits by itself.
func (s *Service) Prune(ctx context.Context, request Request) (report Report, err error) {
	err = loop.Bounded(ctx, stepDeadline, func(ctx context.Context) error {
		p, err := s.newPrune(ctx, request)
		if err != nil {
			return err
		}
		defer func() { report = p.report }()
		if err := p.awaitIndexing(ctx); err != nil {
			return err
		}
		if request.DryRun {
			return p.run(ctx)
		}
		if err := p.awaitTurn(ctx); err != nil {
			return err
		}
		return p.underLease(ctx, p.run)
	})
	return report, err
}

func (s *Service) newPrune(ctx context.Context, request Request) (*prune, error) {
	p := &prune{Service: s, request: request, ages: s.settings.Load().Retention, damaged: map[int64]bool{}}
	if age := request.OlderThan; age != nil {
		if *age < 0 {
			return nil, fault.Invalid("an age cannot be negative")
		}
		p.ages.Bodies, p.ages.Payments = *age, *age
	}
	now, err := db.New(s.pool).Now(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the database's clock: %w", err)
	}
	if !request.AsOf.IsZero() && request.AsOf.Before(now) {
		now = request.AsOf
	}
	p.report = Report{AsOf: now, BodiesBefore: now.Add(-p.ages.Bodies), PaymentsBefore: now.Add(-p.ages.Payments)}
	return p, nil
}

func (p *prune) run(ctx context.Context) (err error) {
	if p.ages.Archive != "" {
		if p.archive, err = archive.Open(p.ages.Archive); err != nil {
			return err
		}
		p.report.Archive = p.archive.String()
	}
	if p.request.Progress != nil {
		if p.total, err = p.countBodies(ctx, time.Time{}, p.horizon()); err != nil {
			return fmt.Errorf("counting old bodies: %w", err)
		}
	}
	// Months are tried again after the batches, which may have emptied one that could not go whole.
	for _, step := range []func(context.Context) error{p.expireHistory, p.dropMonths, p.pruneBodies, p.dropMonths, p.pruneReplies, p.finishBlanking, p.packHistory} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// horizon is the time from which on nothing is old under either age.
func (p *prune) horizon() time.Time {
	if p.report.PaymentsBefore.After(p.report.BodiesBefore) {
		return p.report.PaymentsBefore
	}
	return p.report.BodiesBefore
}

// inBatches calls batch until it has no more to do, and rests between calls.
func (p *prune) inBatches(ctx context.Context, batch func() (more bool, err error)) error {
	for {
		began := time.Now()
		p.inArchive = 0
		more, err := batch()
		p.moved(ctx, p.progress())
		if err != nil || !more {
			return err
		}
		rest := time.Since(began)
		if !p.request.DryRun {
			rest += (restFactor - 1) * (rest - p.inArchive)
		}
		if err := loop.Sleep(ctx, min(rest, longestRest)); err != nil {
			return err
		}
	}
}

func (p *prune) progress() Progress {
	return Progress{Done: min(p.report.Bodies+p.report.Spared.Total(), p.total), Total: p.total}
}

// moved starts the deadline afresh, and tells whoever is watching.
func (p *prune) moved(ctx context.Context, progress Progress) {
	if loop.Moved(ctx); p.request.Progress != nil {
		p.request.Progress(progress)
	}
}

// countBodies is one statement, however many there are.
func (p *prune) countBodies(ctx context.Context, since, before time.Time) (count int64, err error) {
	err = pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error {
		backend, err := db.New(tx).CurrentBackend(ctx)
		if err != nil {
			return err
		}
		defer db.Watch(ctx, p.pool, backend)()
		count, err = db.New(tx).CountBodiesBetween(ctx, db.CountBodiesBetweenParams{Since: since, Before: before})
		return err
	})
	return count, err
}

// awaitIndexing gives a running server a moment to index what has arrived so far.
func (p *prune) awaitIndexing(ctx context.Context) error {
	queries, deadline := db.New(p.pool), time.Now().Add(indexPatience)
	atStart, err := queries.IndexQueueEnds(ctx)
	for now := atStart; err == nil && now.First != 0 && now.First <= atStart.Last && time.Now().Before(deadline); {
		if err = loop.Sleep(ctx, 50*time.Millisecond); err == nil {
			now, err = queries.IndexQueueEnds(ctx)
		}
	}
	return err
}
