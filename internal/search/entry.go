package search

import (
	"bytes"
	"context"
	"encoding/hex"
	"net/http"
	"slices"

	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/pack"
	"github.com/hookledger/hookledger/internal/payload"
)

const (
	// One read holds at most bodiesPerRead × smallBody in memory. Larger bodies are read one at a time.
	bodiesPerRead  = 500
	smallBody      = 64 << 10
	maxFieldValues = 50
)

// An entry is what the index keeps of one event.
type entry struct {
	eventID          int64
	sourceID, tenant string
	terms            []int64 // sorted
	fact             *money.Fact
	// staleTerms are what earlier rules read from the body.
	staleTerms []int64
	// bodyRead is false when the body is gone or was not needed. Whatever is stored for the event then stays.
	bodyRead bool
}

// idsRead gives the events whose facts the entries may replace.
func idsRead(entries []entry) (ids []int64) {
	for i := range entries {
		if entries[i].bodyRead {
			ids = append(ids, entries[i].eventID)
		}
	}
	return ids
}

// read makes an event's entry by a rule, which may be nil. With an error, the entry has what can be known without the
// body. A body that is gone is a fault with CodeGone.
func (s *Service) read(ctx context.Context, row *eventRow, r *rule, stale []*rule) (e entry, err error) {
	e = entry{eventID: row.ID, sourceID: row.Source, tenant: row.Tenant}
	if e.terms = make([]int64, 0, 12); !s.intake.Compact() { // An older release does not look in the events' own index of hashes.
		e.terms = append(e.terms, ledger.Term(hex.EncodeToString(row.BodySHA256)))
	}
	if r != nil && (r.needsBody() || len(stale) > 0) {
		err = s.readBody(ctx, &e, row, r, stale)
	}
	// Leave out repeats, and what the event's own row is already indexed by.
	eventTerm := ledger.Term(row.EventID)
	slices.Sort(e.terms)
	e.terms = slices.DeleteFunc(slices.Compact(e.terms), func(t int64) bool {
		return t == 0 || t == eventTerm || row.EntityTerm != nil && t == *row.EntityTerm
	})
	return e, err
}

func (s *Service) readBody(ctx context.Context, e *entry, row *eventRow, r *rule, stale []*rule) error {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("an event's body could not be indexed", "event", row.ID, "cause", cause)
		}
	}()
	header, body, err := s.bodyOf(ctx, row)
	if err != nil {
		return err
	}
	e.terms, e.fact = r.appendTerms(e.terms, row.Type, header, body)
	for _, earlier := range stale {
		e.staleTerms, _ = earlier.appendTerms(e.staleTerms, row.Type, header, body)
	}
	e.bodyRead = true
	return nil
}

// appendTerms adds the terms that the rule reads from an event, and gives the event's fact if it has one.
func (r *rule) appendTerms(terms []int64, eventType string, header http.Header, body []byte) ([]int64, *money.Fact) {
	for _, field := range r.Search {
		values := field.Values(header, body)
		for _, value := range values[:min(len(values), maxFieldValues)] {
			terms = append(terms, Term(value))
		}
	}
	// Reading a fact survives any bytes, so the usual body is spared a second pass to check and copy it.
	if !bytes.HasPrefix(body, []byte("{")) {
		body, _ = payload.JSON(header, body)
	}
	fact, ok := r.money.Fact(eventType, body, r.OrderKeys)
	if !ok {
		return terms, nil
	}
	return appendFactTerms(terms, &fact), &fact
}

var errPruned = fault.Gone("the body was pruned, and not archived")

// bodyOf gives the body that came with the row, or fetches one that is large or archived.
func (s *Service) bodyOf(ctx context.Context, row *eventRow) (http.Header, []byte, error) {
	switch {
	case row.Damaged:
		return nil, nil, pack.ErrDamaged
	case row.BodyBytes < 0 && !row.Archived:
		return nil, nil, errPruned
	case row.BodyBytes >= 0 && row.BodyBytes <= smallBody:
		return ledger.DecodeHeaders(row.Headers), row.Body, nil
	}
	body, err := s.ledger.Body(ctx, row.ID, nil)
	return body.Header, body.Bytes, err
}
