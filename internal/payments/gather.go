package payments

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/search"
)

// Bounds on following links. The longest real chain is from a refund to its intent, to the invoice, to its Checkout.
const (
	maxHops       = 3
	eventsPerLink = 100
	eventsPerHop  = 1500
)

// A scope is where ids mean something: two shops, or an account's live and test modes, may use the same ones.
type scope struct{ source, tenant string }

func (e *Event) scope() scope { return scope{e.Source, e.Tenant} }

type scopedID struct {
	scope
	id string
}

// A gathering collects the events that are needed to fold some payments.
type gathering struct {
	pool     db.Batcher
	settings *config.Settings
	fetched  map[int64]*Event // nil for an event without a fact
	kept     map[*Event]bool
	events   []*Event
	followed map[scopedID]bool
}

func (s *Service) gather() *gathering { return s.gatherOn(s.pool) }

func (s *Service) gatherOn(pool db.Batcher) *gathering {
	return &gathering{
		pool: pool, settings: s.settings.Load(), fetched: map[int64]*Event{}, kept: map[*Event]bool{}, followed: map[scopedID]bool{},
	}
}

// find gives the newest events with a fact under any of the terms, newest first, and whether there were more. Terms are
// hashes without a scope, so the caller picks which of them to keep.
func (g *gathering) find(ctx context.Context, by db.EventsByTermsParams, limit int) (events []*Event, more bool, err error) {
	ids, err := db.Pinned(ctx, g.pool, func(q *db.Queries) ([]int64, error) { return q.EventsByTerms(ctx, by) })
	if err != nil {
		return nil, false, fmt.Errorf("finding events by search term: %w", err)
	}
	events, err = g.fetch(ctx, ids, limit)
	return events, len(ids) > limit, err
}

// around gives the events with a fact that arrived just before and after an event, under any of the terms.
func (g *gathering) around(ctx context.Context, event *Event, terms ...int64) ([]*Event, error) {
	ids, err := db.Pinned(ctx, g.pool, func(q *db.Queries) ([]int64, error) {
		return q.EventsAround(ctx, db.EventsAroundParams{Terms: terms, EventID: event.ID, EachWay: eventsPerLink / 2})
	})
	if err != nil {
		return nil, fmt.Errorf("finding the events around a payment: %w", err)
	}
	return g.fetch(ctx, ids, len(ids))
}

// fetch gives the events that have a fact, in the order of ids, reading no more than limit that are new to it.
func (g *gathering) fetch(ctx context.Context, ids []int64, limit int) ([]*Event, error) {
	var missing []int64
	for _, id := range ids {
		if _, seen := g.fetched[id]; !seen && len(missing) < limit {
			g.fetched[id] = nil
			missing = append(missing, id)
		}
	}
	if len(missing) > 0 {
		rows, err := db.Pinned(ctx, g.pool, func(q *db.Queries) ([]db.FactsOfEventsRow, error) { return q.FactsOfEvents(ctx, missing) })
		if err != nil {
			return nil, fmt.Errorf("reading payment facts: %w", err)
		}
		for _, row := range rows {
			event := &Event{
				ID: row.ID, Source: g.settings.Names.Sources.Name(row.Source), Tenant: row.Tenant, EventID: row.EventID, Type: row.Type,
				ReceivedAt: row.ReceivedAt, BodySHA256: row.BodySHA256,
			}
			if event.Fact, err = search.ReadFact(row.ID, row.Fact); err != nil {
				return nil, fmt.Errorf("reading the fact of event %d: %w", row.ID, err)
			}
			g.fetched[row.ID] = event
		}
	}
	var events []*Event
	for _, id := range ids {
		if event := g.fetched[id]; event != nil {
			events = append(events, event)
		}
	}
	return events, nil
}

// follow keeps the events, and with them every event of the payments that they belong to.
func (g *gathering) follow(ctx context.Context, events []*Event) error {
	for hop := 0; ; hop++ {
		var terms []int64
		for _, event := range events {
			if g.kept[event] {
				continue
			}
			g.kept[event], g.events = true, append(g.events, event)
			for _, id := range links(&event.Fact) {
				if link := (scopedID{event.scope(), id}); hop < maxHops && !g.followed[link] {
					g.followed[link], terms = true, append(terms, search.Term(id))
				}
			}
		}
		if len(terms) == 0 {
			return nil
		}
		found, _, err := g.find(ctx, db.EventsByTermsParams{Terms: terms, PerTerm: eventsPerLink}, eventsPerHop)
		if err != nil {
			return err
		}
		events = slices.DeleteFunc(found, func(event *Event) bool {
			return !slices.ContainsFunc(links(&event.Fact), func(id string) bool { return g.followed[scopedID{event.scope(), id}] })
		})
	}
}

// fold folds each scope's events apart, and gives the payments that each event belongs to.
func (g *gathering) fold() (byScope map[scope][]*Payment, byEvent map[*Event]*Payment) {
	events := map[scope][]*Event{}
	for _, event := range g.events {
		events[event.scope()] = append(events[event.scope()], event)
	}
	byScope, byEvent = map[scope][]*Payment{}, map[*Event]*Payment{}
	for within, its := range events {
		byScope[within] = g.foldIn(within, its)
		for _, p := range byScope[within] {
			for _, event := range p.Events {
				// An intent's events belong to each of its tries. The one that took money speaks for them.
				if other := byEvent[event]; other == nil || p.Taken() && !other.Taken() {
					byEvent[event] = p
				}
			}
		}
	}
	return byScope, byEvent
}

func (g *gathering) foldIn(within scope, events []*Event) []*Payment {
	payments := fold(events, time.Now())
	if source := g.settings.Sources[within.source]; source != nil && source.Sender.Provider.Money != nil {
		for _, p := range payments {
			p.purchaseIsOrder = source.Sender.Provider.Money.PurchaseIsOrder
		}
	}
	return payments
}

// links are the ids by which a fact is joined to the other facts of its payment.
func links(fact *money.Fact) []string {
	ids := []string{fact.Payment, fact.Purchase, fact.Invoice}
	if fact.Kind == money.Charge || fact.Kind == money.Transaction || fact.Kind == money.Capture || fact.Kind == money.Dispute {
		ids = append(ids, fact.ID)
	}
	for i := range fact.Parts {
		if fact.Kind == money.Intent {
			ids = append(ids, fact.Parts[i].ID)
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}
