package privacy

import (
	"context"
	"fmt"
	"slices"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/search"
)

// follow takes the events that name the person, and then whatever is joined to those by a customer or a payment.
func (s *Service) follow(ctx context.Context, p *person, named []int64) error {
	if err := s.read(ctx, p, named); err != nil {
		return err
	}
	for _, id := range named {
		if e := p.seen[id]; e != nil {
			p.events[id] = e
		}
	}
	for terms := p.claim(); len(terms) > 0; terms = p.claim() {
		ids, err := db.Pinned(ctx, s.pool, func(q *db.Queries) ([]int64, error) { return q.EventsUnderTerms(ctx, terms) })
		if err == nil {
			err = s.read(ctx, p, ids)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) read(ctx context.Context, p *person, ids []int64) error {
	defer loop.Moved(ctx)
	ids = slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return p.seen[id] != nil })
	rows, err := db.Pinned(ctx, s.pool, func(q *db.Queries) ([]db.EventsWithFactsRow, error) { return q.EventsWithFacts(ctx, ids) })
	for _, row := range rows {
		e := &event{EventsWithFactsRow: row}
		if p.seen[e.ID] = e; row.Fact != nil {
			fact, err := search.ReadFact(row.ID, row.Fact)
			if err != nil {
				return fmt.Errorf("reading the fact of event %d: %w", row.ID, err)
			}
			e.fact = &fact
		}
	}
	return err
}

// claim marks the events that are theirs, and returns the search terms of the ids whose events are still to be read.
func (p *person) claim() (terms []int64) {
	for customer := range p.explored {
		p.judge(customer)
	}
	learn := func(known map[scopedID]bool, id scopedID) {
		if id.id != "" && !known[id] {
			known[id], terms = true, append(terms, search.Term(id.id))
		}
	}
	for _, e := range p.seen {
		if e.theirs || !p.owns(e) {
			continue
		}
		if e.theirs, p.events[e.ID] = true, e; e.fact != nil {
			learn(p.explored, e.scoped(e.fact.Customer))
			for _, id := range objectIDs(e.fact) {
				learn(p.objects, e.scoped(id))
			}
		}
	}
	return terms
}

// judge makes a customer theirs if its own record has had their email, or if nobody else's is on any of its events. An
// account on which they have only paid, such as a parent's, is not.
func (p *person) judge(customer scopedID) {
	var onRecord []string
	shared := false
	for _, e := range p.seen {
		if f := e.fact; f != nil && f.Email != "" && e.scoped(f.Customer) == customer {
			if shared = shared || !slices.Contains(p.emails, f.Email); f.Kind == money.Customer {
				onRecord = append(onRecord, f.Email)
			}
		}
	}
	if shared && !slices.ContainsFunc(onRecord, func(email string) bool { return slices.Contains(p.emails, email) }) {
		return
	}
	p.customers[customer] = true
	for _, email := range slices.Sorted(slices.Values(onRecord)) {
		if !slices.Contains(p.emails, email) {
			p.emails = append(p.emails, email)
		}
	}
}

// owns takes every event of their customers. A payment's events are taken unless they have another's email.
func (p *person) owns(e *event) bool {
	f := e.fact
	switch {
	case f == nil:
		return p.events[e.ID] != nil || p.customers[e.scoped(e.Entity)] || p.objects[e.scoped(e.Entity)]
	case slices.Contains(p.emails, f.Email) || p.customers[e.scoped(f.Customer)]:
		return true
	}
	return f.Email == "" && slices.ContainsFunc(objectIDs(f), func(id string) bool { return p.objects[e.scoped(id)] })
}
