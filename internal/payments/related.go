package payments

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/search"
)

// Bounds on looking across records. Each round follows the payments that the last one brought into a finding.
const (
	widenRounds    = 3
	relatedRecords = 10
	paymentsPerKey = 50
)

// account locates a customer, and adds what findings and cases rest on: the payments of other records that share an
// email, an order or a card, the subscriptions, the stored cases and how the events were delivered.
func (g *gathering) account(ctx context.Context, ref Ref) (*Customer, error) {
	c, err := g.locate(ctx, ref)
	if err != nil {
		return nil, err
	}
	if c.Cases, err = g.casesOf(ctx, c); err != nil {
		return nil, err
	}
	w := widening{gathering: g, within: c.scope(), asked: map[string]bool{c.ID: true}}
	words := []string{c.Email}
	for _, stored := range c.Cases {
		words = append(words, stored.Payments...)
	}
	from, searched := c.Payments, map[string]bool{}
	for round := 0; round == 0 || round < widenRounds && len(from) > 0; round++ {
		for _, p := range from {
			searched[p.ID] = true
		}
		known := len(g.events)
		if err := w.widen(ctx, from, words); err != nil {
			return nil, err
		}
		if round > 0 && len(g.events) == known {
			break
		}
		from = where(c.sortOut(g), func(p *Payment) bool { return !searched[p.ID] })
	}
	for _, e := range g.events {
		owner := cmp.Or(e.Fact.Customer, e.Fact.Email)
		if e.Fact.Email != "" && w.asked[e.Fact.Email] && owner != c.ID && !slices.Contains(c.sameEmail, owner) {
			c.sameEmail = append(c.sameEmail, owner)
		}
	}
	return c, g.addDelivery(ctx, c)
}

// sortOut folds what has been gathered, and keeps what concerns the customer. It gives the payments of their findings.
func (c *Customer) sortOut(g *gathering) (found []*Payment) {
	byScope, paymentOf := g.fold()
	payments := byScope[c.scope()]
	c.take(payments)
	if len(payments) > len(c.Payments) {
		for _, f := range judge(payments) {
			if slices.ContainsFunc(f.Payments, c.Has) {
				found = append(found, f.Payments...)
			}
		}
	}
	c.Elsewhere = where(payments, func(p *Payment) bool {
		return !c.Has(p) && (p.hasEmail(c.Email) || slices.Contains(found, p) || slices.ContainsFunc(c.Payments, func(own *Payment) bool {
			return sameEmail(own, p) || sameOrder(own, p) || sameInvoice(own, p)
		}))
	})
	if c.ID == "" {
		// Payments without a customer share their pages.
		c.Payments = where(payments, func(p *Payment) bool { return c.Has(p) || p.Owner() == "" && slices.Contains(c.Elsewhere, p) })
		c.Elsewhere = slices.DeleteFunc(c.Elsewhere, c.Has)
	}
	own := where(g.events, c.owns)
	c.OtherEvents = where(own, func(e *Event) bool { return paymentOf[e] == nil })
	sortEvents(c.OtherEvents)
	c.Subscriptions = foldSubscriptions(own)
	return found
}

// A widening adds to a gathering the events of other payments that may have the same payer.
type widening struct {
	*gathering
	within scope
	asked  map[string]bool
}

func (w *widening) widen(ctx context.Context, from []*Payment, words []string) error {
	var ids []int64
	for _, p := range from {
		words = append(words, p.Email, p.recordEmail, p.Order, p.Subscription)
		for _, e := range p.Events {
			ids = append(ids, e.ID)
		}
	}
	found, err := w.byWords(ctx, words, eventsPerLink)
	if err != nil {
		return err
	}
	pairs, err := w.paymentsNear(ctx, ids)
	if err != nil {
		return err
	}
	var nearIDs []int64
	for _, pair := range pairs {
		nearIDs = append(nearIDs, pair.NearID)
	}
	near, err := w.fetch(ctx, nearIDs, eventsPerHop)
	if err != nil {
		return err
	}
	packed, err := w.nearAmongPacked(ctx, from)
	if err != nil {
		return err
	}
	near = append(near, packed...)
	// The first release's facts have no hash of their card.
	if i := slices.IndexFunc(from, func(p *Payment) bool { return p.Owner() == "" && p.Last4 != "" }); i >= 0 {
		p := from[i]
		around, err := w.around(ctx, p.Events[0], search.CardTerm(p.Last4, p.Amount))
		if err != nil {
			return err
		}
		near = append(near, around...)
	}
	// Some providers tell an email only in the customer's record, which leads to their payments by its id.
	var records []string
	for _, e := range found {
		if id := e.Fact.Customer; w.asked[e.Fact.Email] && e.Fact.Email != "" && !w.asked[id] && !slices.Contains(records, id) {
			records = append(records, id)
		}
	}
	theirs, err := w.byWords(ctx, records[:min(len(records), relatedRecords)], CustomerEvents)
	if err != nil {
		return err
	}
	return w.follow(ctx, where(slices.Concat(found, near, theirs), func(e *Event) bool { return e.scope() == w.within }))
}

// byWords finds the newest events under the words that have not been asked for yet.
func (w *widening) byWords(ctx context.Context, words []string, perWord int32) ([]*Event, error) {
	var terms []int64
	for _, word := range words {
		if word != "" && !w.asked[word] {
			w.asked[word], terms = true, append(terms, search.Term(word))
		}
	}
	if len(terms) == 0 {
		return nil, nil
	}
	found, _, err := w.find(ctx, db.EventsByTermsParams{Terms: terms, PerTerm: perWord}, eventsPerHop)
	return where(found, func(e *Event) bool { return e.scope() == w.within }), err
}

func (g *gathering) paymentsNear(ctx context.Context, ids []int64) ([]db.PaymentsNearRow, error) {
	pairs, err := db.Pinned(ctx, g.pool, func(q *db.Queries) ([]db.PaymentsNearRow, error) {
		return q.PaymentsNear(ctx, db.PaymentsNearParams{Ids: ids, MaxGap: doubleChargeWindow.Microseconds(), PerKey: paymentsPerKey})
	})
	if err != nil {
		return nil, fmt.Errorf("looking for second payments: %w", err)
	}
	return pairs, nil
}

// nearAmongPacked finds by their cards what paymentsNear cannot, since one or the other is packed.
func (g *gathering) nearAmongPacked(ctx context.Context, from []*Payment) ([]*Event, error) {
	cards := db.PackedCardsAroundParams{MaxGap: doubleChargeWindow.Microseconds(), EachWay: paymentsPerKey / 2}
	for _, p := range from {
		for _, e := range p.Events {
			if term := search.CardTerm(e.Fact.Last4, e.Fact.Amount); term != 0 {
				cards.Terms, cards.Ids, cards.PaidAt = append(cards.Terms, term), append(cards.Ids, e.ID), append(cards.PaidAt, search.PaidAt(&e.Fact))
			}
		}
	}
	if len(cards.Ids) == 0 {
		return nil, nil
	}
	ids, err := db.Pinned(ctx, g.pool, func(q *db.Queries) ([]int64, error) { return q.PackedCardsAround(ctx, cards) })
	if err != nil {
		return nil, fmt.Errorf("looking for second payments: %w", err)
	}
	events, err := g.fetch(ctx, ids, eventsPerHop)
	return where(events, func(e *Event) bool {
		at := search.PaidAt(&e.Fact)
		return slices.ContainsFunc(cards.PaidAt, func(own int64) bool { return max(at-own, own-at) <= cards.MaxGap })
	}), err
}

// addRelated lists the other records that have the customer's email, in any source, or a payment in one of the findings.
func (s *Service) addRelated(ctx context.Context, c *Customer) error {
	found, err := s.Search(ctx, c.Email)
	if err != nil {
		return err
	}
	for _, p := range c.Elsewhere {
		found.Matches = append(found.Matches, matchOf(c.scope(), p))
	}
	for _, m := range found.Matches {
		same := func(other Match) bool { return other.scope() == m.scope() && other.ID == m.ID }
		if m.ID != "" && !same(Match{Ref: c.Ref}) && !slices.ContainsFunc(c.Related, same) {
			m.Payment, m.Found = "", nil
			c.Related = append(c.Related, m)
		}
	}
	return nil
}
