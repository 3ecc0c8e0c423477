package search

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/payload"
)

// EmailHash is how an erased person's email, in lower case, is remembered. It is a stored format, as is IDHash.
func EmailHash(email string) []byte {
	sum := sha256.Sum256([]byte(email))
	return sum[:]
}

// IDHash is how one of an erased person's ids at a provider is remembered.
func IDHash(sourceID, id string) []byte { return EmailHash(sourceID + "\n" + id) }

// A Redaction is what stays in the index of an erased event.
type Redaction struct {
	EventID          int64
	SourceID, Tenant string
	BodySHA256       []byte
	// Fact is nil if the event has none.
	Fact *money.Fact
}

// Redact replaces the events' facts, and all their search terms with those of the new facts. The caller's transaction
// must hold AwaitIndexPasses.
func (s *Service) Redact(ctx context.Context, tx pgx.Tx, redactions []Redaction) error {
	entries, ids := make([]entry, len(redactions)), make([]int64, len(redactions))
	for i, r := range redactions {
		e := entry{eventID: r.EventID, sourceID: r.SourceID, tenant: r.Tenant, fact: r.Fact, bodyRead: true}
		if e.terms = []int64{ledger.Term(hex.EncodeToString(r.BodySHA256))}; r.Fact != nil {
			e.terms = appendFactTerms(e.terms, r.Fact)
		}
		slices.Sort(e.terms)
		e.terms = slices.DeleteFunc(slices.Compact(e.terms), func(t int64) bool { return t == 0 })
		entries[i], ids[i] = e, r.EventID
	}
	err := db.Pipeline(ctx, tx,
		func(q *db.Queries) error { return q.RemovePackedTermsOfEvents(ctx, ids) },
		func(q *db.Queries) error { return q.RemoveTermsOfEvents(ctx, ids) })
	if err != nil {
		return err
	}
	if err := Unpack(ctx, tx, ids); err != nil {
		return err
	}
	return s.write(ctx, db.New(tx), entries, queuedAgain)
}

// withoutErased drops the entries that were read before their events were erased.
func withoutErased(ctx context.Context, tx pgx.Tx, entries []entry) ([]entry, error) {
	ids := make([]int64, len(entries))
	for i, e := range entries {
		ids[i] = e.eventID
	}
	erased, err := db.New(tx).ErasedAmong(ctx, ids)
	if len(erased) > 0 {
		entries = slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return slices.Contains(erased, e.eventID) })
	}
	return entries, err
}

// A Stranger is an event that is not in the ledger yet. At is when it happened, or zero.
type Stranger struct {
	Type   string
	Header http.Header
	Body   []byte
	At     time.Time
}

// OfErasedPeople says of each event whether it tells of somebody from before they were erased. What they have done
// since is a new customer's business.
func OfErasedPeople(ctx context.Context, on db.DBTX, source *config.Source, events []Stranger) ([]bool, error) {
	erased := make([]bool, len(events))
	if anybody, err := db.New(on).AnybodyIsErased(ctx); err != nil || !anybody {
		return erased, err
	}
	r, eventsOf := ruleOf(source), map[string][]int{}
	var hashes [][]byte
	for i, event := range events {
		note := func(hash []byte) {
			hashes, eventsOf[string(hash)] = append(hashes, hash), append(eventsOf[string(hash)], i)
		}
		for _, email := range payload.Addresses(event.Body) {
			note(EmailHash(email))
		}
		if _, f := r.appendTerms(nil, event.Type, event.Header, event.Body); f != nil {
			for _, id := range [...]string{f.ID, f.Customer, f.Payment, f.Purchase, f.Invoice, f.Subscription} {
				note(IDHash(source.ID, id))
			}
		}
	}
	people, err := db.New(on).ErasedPeople(ctx, hashes)
	if err != nil {
		return nil, fmt.Errorf("looking for erased people: %w", err)
	}
	for _, person := range people {
		for _, i := range eventsOf[string(person.Hash)] {
			erased[i] = erased[i] || events[i].At.Before(person.ErasedAt)
		}
	}
	return erased, nil
}
