package payments

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/provider"
)

const (
	rowsPerPass   = 1000
	eventsPerPass = 4000
	// One read holds at most bodiesPerRead × smallBody in memory. Larger bodies are read one at a time.
	bodiesPerRead = 500
	smallBody     = 64 << 10
	// passLimit also bounds how long a frozen process keeps queue rows from the others.
	passLimit = 30 * time.Second
	// unknownSourceGrace is how long an event is left for a process whose settings have its source, as in a rolling
	// deploy. After that it is indexed by its hash alone.
	unknownSourceGrace = 15 * time.Minute
	maxFieldValues     = 50
)

// Index does one pass: it takes events off the queue and writes their search terms and facts, all in one transaction.
// It returns how many events it indexed.
func (s *Service) Index(ctx context.Context) (indexed int, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		ids, err := takeUnindexed(ctx, tx)
		if err != nil || len(ids) == 0 {
			return err
		}
		entries, deferred, err := s.readEntries(ctx, db.New(tx), ids)
		if err != nil {
			return err
		}
		if len(deferred) > 0 {
			if err := db.New(tx).QueueForIndexing(ctx, deferred); err != nil {
				return err
			}
		}
		indexed = len(entries)
		return s.store(ctx, tx, entries)
	})
	if err != nil {
		return 0, fmt.Errorf("indexing events: %w", err)
	}
	return indexed, nil
}

func takeUnindexed(ctx context.Context, tx pgx.Tx) ([]int64, error) {
	var rows [][]int64
	err := db.Pipeline(ctx, tx, db.PinnedPlans(ctx),
		func(q *db.Queries) error { return q.CommitLazily(ctx) },
		func(q *db.Queries) error {
			return q.LimitTransaction(ctx, db.LimitTransactionParams{StatementMs: passLimit.Milliseconds(), IdleMs: passLimit.Milliseconds()})
		},
		func(q *db.Queries) (err error) {
			rows, err = q.TakeUnindexed(ctx, db.TakeUnindexedParams{MaxRows: rowsPerPass, MaxEvents: eventsPerPass})
			return err
		})
	ids := slices.Concat(rows...)
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// readEntries works out what to index for each event, and which events to leave for another process.
func (s *Service) readEntries(ctx context.Context, q *db.Queries, ids []int64) (entries []entry, deferred []int64, err error) {
	sources := s.settings.Load().Sources
	read := db.EventsWithSmallBodiesParams{MaxBytes: smallBody}
	for name, source := range sources {
		if needsBody(source) {
			read.BodySources = append(read.BodySources, name)
		}
		if len(source.SearchFields) > 0 {
			read.HeaderSources = append(read.HeaderSources, name)
		}
	}
	entries = make([]entry, 0, len(ids))
	for read.Ids = range slices.Chunk(ids, bodiesPerRead) {
		rows, err := q.EventsWithSmallBodies(ctx, read)
		if err != nil {
			return nil, nil, err
		}
		for i := range rows {
			row := &rows[i]
			source := sources[row.Source]
			if source == nil && time.Since(row.ReceivedAt) < unknownSourceGrace {
				deferred = append(deferred, row.ID)
				continue
			}
			e := entry{eventID: row.ID, source: row.Source, tenant: row.Tenant}
			e.terms = append(make([]int64, 0, 12), ledger.Term(hex.EncodeToString(row.BodySHA256)))
			if source != nil && needsBody(source) {
				if err := s.readBody(ctx, &e, source, row); err != nil {
					return nil, nil, err
				}
			}
			e.dropNeedlessTerms(row)
			entries = append(entries, e)
		}
	}
	return entries, deferred, nil
}

func needsBody(source *config.Source) bool {
	return provider.HasMoney(source.Provider) || len(source.SearchFields) > 0
}

// readBody fails only when the database is away. Whatever is wrong with one body leaves that event without a fact.
func (s *Service) readBody(ctx context.Context, e *entry, source *config.Source, row *db.EventsWithSmallBodiesRow) error {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("an event's body could not be indexed", "event", row.ID, "cause", cause)
		}
	}()
	header, body, err := s.bodyOf(ctx, row)
	if db.IsAway(err) && row.BodyBytes >= 0 {
		return err
	} else if err != nil && fault.CodeOf(err) != fault.CodeGone {
		s.log.Warn("an event is indexed without its body", "event", row.ID, "error", err)
	}
	for _, field := range source.SearchFields {
		values := field.Values(header, body)
		for _, value := range values[:min(len(values), maxFieldValues)] {
			e.terms = append(e.terms, term(value))
		}
	}
	// ReadFact survives any bytes, so the usual body is spared a second pass to check and copy it.
	if !bytes.HasPrefix(body, []byte("{")) {
		body, _ = provider.Payload(header, body)
	}
	if fact, ok := provider.ReadFact(source.Provider, row.Type, body, source.OrderKeys); ok {
		e.terms = appendFactTerms(e.terms, &fact)
		e.fact = &fact
	}
	return nil
}

// bodyOf gives the body that came with the row, or fetches one that is large or archived.
func (s *Service) bodyOf(ctx context.Context, row *db.EventsWithSmallBodiesRow) (http.Header, []byte, error) {
	if row.BodyBytes >= 0 && row.BodyBytes <= smallBody {
		return ledger.DecodeHeaders(row.Headers), row.Body, nil
	}
	body, err := s.ledger.Body(ctx, row.ID, nil)
	return body.Header, body.Bytes, err
}
