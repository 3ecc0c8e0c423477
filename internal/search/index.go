package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
)

// EventsPerPass is the most that one transaction indexes, so a backlog below it is only the last moment's.
const EventsPerPass = 4000

const (
	rowsPerPass = 1000
	// passLimit also bounds how long a frozen process keeps queue rows from the others.
	passLimit = 30 * time.Second
	// unknownSourceGrace is how long an event whose source has no rule is left for a process whose settings have that
	// source. After that it is indexed by its hash alone, until the source is back.
	unknownSourceGrace = 15 * time.Minute
)

// Index does one pass: it takes events off the queue and writes their search terms and facts, all in one transaction.
// It returns how many events it indexed. An event that is queued again has its terms and its fact replaced.
func (s *Service) Index(ctx context.Context) (indexed int, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		p := pass{Service: s}
		queued, err := p.take(ctx, tx)
		if err != nil || len(queued) == 0 {
			return err
		}
		if err := p.readQueued(ctx, tx, queued); err != nil {
			return err
		}
		if len(p.deferred) > 0 {
			if err := db.New(tx).QueueForIndexing(ctx, p.deferred); err != nil {
				return err
			}
		}
		if p.sourceless > 0 {
			s.log.Warn("events of a source that is not in the settings are indexed by their ids and hashes alone", "events", p.sourceless)
		}
		// An event may have been queued twice.
		slices.SortFunc(p.entries, func(a, b entry) int { return cmp.Compare(a.eventID, b.eventID) })
		p.entries = slices.CompactFunc(p.entries, func(a, b entry) bool { return a.eventID == b.eventID })
		indexed = len(p.entries)
		if p.entries, err = withoutErased(ctx, tx, p.entries); err != nil {
			return err
		}
		if err := Unpack(ctx, tx, idsRead(p.entries)); err != nil {
			return err
		}
		why, err := occasionOf(ctx, db.New(tx), p.entries)
		if err != nil {
			return err
		}
		return s.store(ctx, tx, p.entries, why)
	})
	if err != nil {
		return 0, fmt.Errorf("indexing events: %w", err)
	}
	return indexed, nil
}

// occasionOf looks for events that have lost their fact. One that has a fact again is found out by its key, in store.
func occasionOf(ctx context.Context, q *db.Queries, entries []entry) (occasion, error) {
	var factless []int64
	for i := range entries {
		if entries[i].bodyRead && entries[i].fact == nil {
			factless = append(factless, entries[i].eventID)
		}
	}
	if len(factless) == 0 {
		return firstTime, nil
	}
	stored, err := q.StoredFacts(ctx, factless)
	if len(stored) > 0 {
		return queuedAgain, err
	}
	return firstTime, err
}

// A pass works out what to index for the events that it has taken, and which to leave for another process.
type pass struct {
	*Service
	rules      map[string]*rule // by source ID
	entries    []entry
	deferred   []int64
	sourceless int
}

// take takes rows off the queue, and learns the rules to index them by.
func (p *pass) take(ctx context.Context, tx pgx.Tx) (queued []db.TakeUnindexedRow, err error) {
	var recorded []db.HookledgerIndexRule
	err = db.Pipeline(ctx, tx, db.PinnedPlans(ctx), limitTo(ctx, passLimit),
		func(q *db.Queries) error { return q.CommitLazily(ctx) },
		func(q *db.Queries) error { return q.ShareIndexLock(ctx) },
		func(q *db.Queries) (err error) {
			queued, err = q.TakeUnindexed(ctx, db.TakeUnindexedParams{MaxRows: rowsPerPass, MaxEvents: EventsPerPass})
			return err
		},
		func(q *db.Queries) (err error) {
			recorded, err = q.IndexRules(ctx)
			return err
		})
	if err != nil || len(queued) == 0 {
		return nil, err
	}
	p.rules = map[string]*rule{}
	for _, source := range p.sources() {
		p.rules[source.ID] = ruleOf(source) // It serves until one is recorded, which starts a run.
	}
	for _, row := range recorded {
		if row.Version > ruleVersion {
			p.rules[row.Source] = &rule{Version: int(row.Version)}
		} else if p.rules[row.Source], err = parseRule(row.Rule); err != nil {
			return nil, err
		}
	}
	return queued, nil
}

// readQueued takes each event from memory if this process has just received it, and else from the database.
func (p *pass) readQueued(ctx context.Context, tx pgx.Tx, queued []db.TakeUnindexedRow) error {
	var (
		recent []eventRow
		ids    []int64
	)
	for _, row := range queued {
		for _, id := range row.EventIds {
			if e := p.intake.Recent(id, row.QueuedAt); e == nil {
				ids = append(ids, id)
			} else {
				recent = append(recent, eventRow{
					EventsToReadRow: db.EventsToReadRow{
						ID: id, Source: e.SourceID, Tenant: e.Tenant, EventID: e.EventID, Type: e.Type, EntityTerm: &e.EntityTerm,
						BodySHA256: e.SHA256, ReceivedAt: row.QueuedAt,
					},
					BodyBytes: int32(len(e.Body)), Headers: e.Headers, Body: e.Body,
				})
			}
		}
	}
	if err := p.add(ctx, recent); err != nil {
		return err
	}
	needsBody := func(sourceID string) bool { return p.rules[sourceID] != nil && p.rules[sourceID].needsBody() }
	slices.Sort(ids)
	for some := range slices.Chunk(ids, bodiesPerRead) {
		rows, err := readRows(ctx, tx, some, needsBody)
		if err == nil {
			err = p.add(ctx, rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// add fails only when the database is away. Whatever is wrong with one body leaves that event without a fact.
func (p *pass) add(ctx context.Context, rows []eventRow) error {
	for i := range rows {
		row, r := &rows[i], p.rules[rows[i].Source]
		if r == nil && time.Since(row.ReceivedAt) < unknownSourceGrace || r != nil && r.Version > ruleVersion {
			p.deferred = append(p.deferred, row.ID)
			continue
		} else if r == nil {
			p.sourceless++
		}
		e, err := p.read(ctx, row, r, nil)
		if db.IsAway(err) && row.BodyBytes >= 0 {
			return err
		} else if err != nil && fault.CodeOf(err) != fault.CodeGone {
			p.log.Warn("an event is indexed without its body", "event", row.ID, "error", err)
		}
		p.entries = append(p.entries, e)
	}
	return nil
}
