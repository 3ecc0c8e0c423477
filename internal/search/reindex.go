package search

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/internal/archive"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/pack"
	"github.com/hookledger/hookledger/internal/payload"
)

const (
	eventsPerBatch = 2000
	// batchLease is how long a run waits after the process that had it was killed, or its batch failed.
	batchLease = 5 * time.Second
	// fetchesAtOnce is how many large or archived bodies a run reads side by side.
	fetchesAtOnce = 4
	// countCap keeps the count that opens a run within seconds. A larger source shows its progress without a total.
	countCap = 10_000_000
)

// reindexBatch indexes the next stored events of one of the sources again, if any has a run under way. It returns
// loop.ErrMore when it is worth calling again at once.
func (s *Service) reindexBatch(ctx context.Context, sources []*config.Source) error {
	lease := db.LeaseReindexingParams{Version: ruleVersion, Lease: batchLease}
	for _, source := range sources {
		lease.Sources = append(lease.Sources, source.ID)
	}
	q := db.New(s.pool)
	run, err := q.LeaseReindexing(ctx, lease)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return fmt.Errorf("looking for events to index again: %w", err)
	}
	b := batch{Service: s, run: run}
	if err = b.readEvents(ctx); err == nil {
		err = b.commit(ctx)
	}
	if err != nil {
		noted := q.FailReindexing(ctx, db.FailReindexingParams{Source: run.Source, StartedAt: run.StartedAt, Done: run.Done, Error: payload.AsStored(err.Error())})
		return fmt.Errorf("indexing source %s again: %w", s.settings.Load().Names.Sources.Name(run.Source), errors.Join(err, noted))
	}
	// New events come first: while they pile up, a pause follows each batch.
	if backlog, err := q.UnindexedBacklog(ctx); err != nil || backlog > EventsPerPass {
		return err
	}
	return loop.ErrMore
}

// A batch is one step of a run. It is read outside any transaction, because the archive may be slow.
type batch struct {
	*Service
	run     db.HookledgerIndexRule // before_at, before_id and total move as it is read
	rule    *rule
	stale   []*rule
	entries []entry
	unread  atomic.Int64
}

func (b *batch) readEvents(ctx context.Context) error {
	run := &b.run
	if err := b.parseRules(); err != nil {
		return err
	}
	if run.Done == 0 {
		count, err := db.Pinned(ctx, b.pool, func(q *db.Queries) (int64, error) {
			return q.CountEventsToReindex(ctx, db.CountEventsToReindexParams{Source: run.Source, BeforeAt: run.BeforeAt, Cap: countCap})
		})
		if err != nil {
			return err
		} else if count < countCap {
			run.Total = count
		}
	}
	for len(b.entries) < eventsPerBatch {
		rows, err := b.readWindow(ctx, db.SourceEventsInWindowParams{Source: run.Source, Before: run.BeforeAt, BeforeID: run.BeforeID},
			b.rule.needsBody() || len(b.stale) > 0)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := b.add(ctx, rows); err != nil {
			return err
		}
		run.BeforeAt, run.BeforeID = rows[len(rows)-1].ReceivedAt, rows[len(rows)-1].ID
	}
	return nil
}

func (b *batch) parseRules() (err error) {
	for _, text := range b.run.StaleRules {
		// A rule that a later release wrote may not parse. Its terms then stay, which does no harm.
		if earlier, err := parseRule(text); err == nil {
			b.stale = append(b.stale, earlier)
		}
	}
	b.rule, err = parseRule(b.run.Rule)
	return err
}

// add fails if the archive cannot be asked, so that an outage of it is waited out and never taken for lost bodies.
func (b *batch) add(ctx context.Context, rows []eventRow) error {
	entries := make([]entry, len(rows))
	read := func(i int) (err error) {
		entries[i], err = b.read(ctx, &rows[i], b.rule, b.stale)
		damaged := errors.Is(err, pack.ErrDamaged) || errors.Is(err, archive.ErrDamaged)
		if damaged {
			b.log.Warn("an event is indexed without its body", "event", rows[i].ID, "error", err)
		}
		if damaged || fault.CodeOf(err) == fault.CodeGone || errors.Is(err, archive.ErrMissing) {
			b.unread.Add(1)
			return nil
		}
		return err
	}
	fetches, fetching := errgroup.WithContext(ctx)
	fetches.SetLimit(fetchesAtOnce)
	for i, row := range rows {
		if !row.Archived && row.BodyBytes <= smallBody {
			_ = read(i) // With nothing to fetch, nothing can fail.
		} else if fetching.Err() == nil {
			fetches.Go(func() error { defer loop.Moved(ctx); return read(i) })
		}
	}
	err := errors.Join(fetches.Wait(), ctx.Err())
	b.entries = append(b.entries, entries...)
	return err
}

// commit writes the entries together with the run's new place, so that a kill loses both or neither.
func (b *batch) commit(ctx context.Context) error {
	advance := db.AdvanceReindexingParams{
		Source: b.run.Source, StartedAt: b.run.StartedAt, Done: b.run.Done, BeforeAt: b.run.BeforeAt, BeforeID: b.run.BeforeID,
		Total: b.run.Total, Events: int64(len(b.entries)), Unread: b.unread.Load(), Finished: len(b.entries) < eventsPerBatch,
	}
	return pgx.BeginFunc(ctx, b.pool, func(tx pgx.Tx) error {
		var advanced int64
		err := db.Pipeline(ctx, tx, db.PinnedPlans(ctx), limitTo(ctx, passLimit),
			func(q *db.Queries) error { return q.CommitLazily(ctx) },
			func(q *db.Queries) error { return q.ShareIndexLock(ctx) },
			func(q *db.Queries) (err error) {
				advanced, err = q.AdvanceReindexing(ctx, advance)
				return err
			})
		if err != nil || advanced == 0 {
			return err
		}
		entries, err := withoutErased(ctx, tx, b.entries)
		if err != nil {
			return err
		}
		if err := Unpack(ctx, tx, idsRead(entries)); err != nil {
			return err
		}
		if err := b.store(ctx, tx, entries, inRun); err != nil {
			return err
		}
		// A copy that was accepted after its event's body was read here has just been overwritten.
		ids := make([]int64, len(b.entries))
		for i, e := range b.entries {
			ids[i] = e.eventID
		}
		return db.New(tx).QueueReplacedForIndexing(ctx, ids)
	})
}
