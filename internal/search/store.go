package search

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/money"
)

// A FactChange is an event's fact being stored, replaced or removed.
type FactChange struct {
	EventID          int64
	SourceID, Tenant string
	Old, New         *money.Fact // nil for none
}

// A FactsHook keeps what is derived from facts in step with them. It runs in the indexer's transaction, after the facts
// and terms are written, and with plans pinned. Other processes run it at the same time, so it takes its locks in one order.
type FactsHook func(ctx context.Context, q *db.Queries, changes []FactChange) error

// An occasion is why events are indexed, which decides what becomes of the rows that they already have.
type occasion int

const (
	firstTime   occasion = iota // they have none
	queuedAgain                 // they are replaced
	// inRun is like queuedAgain, but a fact is kept when the new rule reads none: a source whose provider has changed
	// must not lose the payments that came before.
	inRun
)

// store writes entries. If the database refuses a value, it halves the batch until it has the event at fault alone,
// and goes on without that one: otherwise it would come back at the head of the queue for ever.
func (s *Service) store(ctx context.Context, tx pgx.Tx, entries []entry, why occasion) error {
	err := pgx.BeginFunc(ctx, tx, func(savepoint pgx.Tx) error { return s.write(ctx, db.New(savepoint), entries, why) })
	switch {
	case !db.IsDataError(err) || len(entries) == 0:
		return err
	case why == firstTime && db.IsUniqueViolation(err):
		// The queue does not say which events are indexed already. So few are that asking first would slow every pass.
		return s.store(ctx, tx, entries, queuedAgain)
	case len(entries) == 1:
		s.log.Error("the database refused an event's search terms or its fact", "event", entries[0].eventID, "error", err)
		return nil
	}
	if err := s.store(ctx, tx, entries[:len(entries)/2], why); err != nil {
		return err
	}
	return s.store(ctx, tx, entries[len(entries)/2:], why)
}

// write adds terms in the order of their key, which walks the index once. It leaves alone the rows that are right.
func (s *Service) write(ctx context.Context, q *db.Queries, entries []entry, why occasion) error {
	stored, err := storedFacts(ctx, q, entries, why)
	if err != nil {
		return err
	}
	w := writes{compact: s.intake.Compact(), terms: make([]db.AddSearchTermsParams, 0, 6*len(entries))}
	for i := range entries {
		if err := w.add(&entries[i], stored[entries[i].eventID], why); err != nil {
			return err
		}
	}
	slices.SortFunc(w.terms, func(a, b db.AddSearchTermsParams) int {
		return cmp.Or(cmp.Compare(a.Term, b.Term), cmp.Compare(a.EventID, b.EventID))
	})
	copies := why == firstTime
	if copies { // Citus hides a worker's error code from COPY, so store could not tell there that a term was known.
		spread, err := q.IsSpread(ctx)
		if err != nil {
			return err
		}
		copies = !spread
	}
	if copies {
		_, err = q.AddSearchTerms(ctx, w.terms)
	} else {
		err = w.replace(ctx, q)
	}
	if err != nil {
		return err
	}
	if _, err := q.AddPaymentFacts(ctx, w.facts); err != nil {
		return err
	}
	return s.onFacts(ctx, q, w.changes)
}

// storedFacts gives the events' rows by their ids.
func storedFacts(ctx context.Context, q *db.Queries, entries []entry, why occasion) (map[int64]db.AddPaymentFactsParams, error) {
	stored := map[int64]db.AddPaymentFactsParams{}
	if why == firstTime {
		return stored, nil
	}
	ids := make([]int64, len(entries))
	for i, e := range entries {
		ids[i] = e.eventID
	}
	rows, err := q.StoredFacts(ctx, ids)
	for _, row := range rows {
		stored[row.EventID] = db.AddPaymentFactsParams(row)
	}
	return stored, err
}

// writes are the rows that some entries add and remove.
type writes struct {
	compact    bool
	terms      []db.AddSearchTermsParams
	facts      []db.AddPaymentFactsParams
	staleTerms db.RemoveSearchTermsParams
	staleFacts []int64
	changes    []FactChange
}

// add takes the event's stored fact, which is zero if it has none.
func (w *writes) add(e *entry, stored db.AddPaymentFactsParams, why occasion) error {
	for _, t := range e.terms {
		w.terms = append(w.terms, db.AddSearchTermsParams{Term: t, EventID: e.eventID})
	}
	hadFact := stored.EventID != 0
	if !e.bodyRead || why == inRun && hadFact && e.fact == nil {
		return nil
	}
	change := FactChange{EventID: e.eventID, SourceID: e.sourceID, Tenant: e.tenant, New: e.fact}
	if hadFact {
		old, err := money.ReadStored(append([]byte(stored.Fact), stored.Packed...)) // One of the two is empty.
		if err != nil {
			return fmt.Errorf("reading the fact of event %d: %w", e.eventID, err)
		}
		change.Old, stored.Fact, stored.Packed = &old, "", old.Pack() // The form alone is no reason to write it again.
	}
	var row db.AddPaymentFactsParams
	if e.fact != nil {
		row = e.factRow()
	}
	stale := e.staleTerms
	if !reflect.DeepEqual(row, stored) {
		if hadFact {
			stale, w.staleFacts = appendFactTerms(stale, change.Old), append(w.staleFacts, e.eventID)
		}
		if w.changes = append(w.changes, change); e.fact != nil {
			if err := w.addFact(row, e.fact); err != nil {
				return err
			}
		}
	}
	for _, t := range stale {
		if _, current := slices.BinarySearch(e.terms, t); !current && t != 0 {
			w.staleTerms.Terms, w.staleTerms.EventIds = append(w.staleTerms.Terms, t), append(w.staleTerms.EventIds, e.eventID)
		}
	}
	return nil
}

func (w *writes) addFact(row db.AddPaymentFactsParams, fact *money.Fact) error {
	if !w.compact {
		text, err := json.Marshal(fact)
		if err != nil {
			return err
		}
		row.Fact, row.Packed = string(text), nil
	}
	w.facts = append(w.facts, row)
	return nil
}

// replace adds the terms that are missing, and removes stale terms and facts.
func (w *writes) replace(ctx context.Context, q *db.Queries) error {
	var terms db.AddMissingSearchTermsParams
	for _, t := range w.terms {
		terms.Terms, terms.EventIds = append(terms.Terms, t.Term), append(terms.EventIds, t.EventID)
	}
	if err := q.AddMissingSearchTerms(ctx, terms); err != nil {
		return err
	}
	if err := q.RemoveSearchTerms(ctx, w.staleTerms); err != nil {
		return err
	}
	return q.RemovePaymentFacts(ctx, w.staleFacts)
}
