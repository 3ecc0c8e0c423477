package payments

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/catalog"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/search"
)

// Trust is how far a customer's payments and findings can be relied on.
type Trust struct {
	RecordsBegin time.Time // the source's first event
	// NeverSent are event types that tell of payments and that the source has never sent.
	NeverSent []string
	// Pruned counts the customer's events whose bodies are gone. Their facts are not affected.
	Pruned int
	// History is the age at which events leave whole, or zero.
	History time.Duration
	// Capped says that the customer has more than CustomerEvents events, and that the older ones were not read.
	Capped bool
	// Unindexed counts events of any source that are stored and not yet searchable, once they are too many to be
	// the last moment's.
	Unindexed int64
}

func (s *Service) addTrust(ctx context.Context, c *Customer) error {
	var moneyTypes []string
	if p := catalog.Named(c.Provider); p != nil && p.Money != nil {
		moneyTypes = p.Money.Types
	}
	c.Trust.History = s.settings.Load().Retention.History
	sourceID := s.names().Sources.ID(c.Source)
	err := db.Pipeline(ctx, s.pool, db.PinnedPlans(ctx),
		func(q *db.Queries) (err error) {
			c.Trust.NeverSent, err = q.TypesNeverSent(ctx, db.TypesNeverSentParams{Source: sourceID, Types: moneyTypes})
			return err
		},
		func(q *db.Queries) (err error) {
			c.Trust.Unindexed, err = q.UnindexedBacklog(ctx)
			return err
		})
	if err == nil {
		c.Trust.RecordsBegin, _, err = s.ledger.Span(ctx, c.Source)
	}
	if err != nil {
		return fmt.Errorf("reading the history of source %s: %w", c.Source, err)
	}
	if c.Trust.Unindexed <= search.EventsPerPass {
		c.Trust.Unindexed = 0
	}
	return nil
}

// addDelivery tells each event of the customer's payments whether every route took it.
func (g *gathering) addDelivery(ctx context.Context, c *Customer) error {
	var ids []int64
	for _, p := range c.Payments {
		for _, event := range p.Events {
			ids = append(ids, event.ID)
		}
	}
	rows, err := db.Pinned(ctx, g.pool, func(q *db.Queries) ([]db.DeliveryOfEventsRow, error) { return q.DeliveryOfEvents(ctx, ids) })
	if err != nil {
		return fmt.Errorf("reading whether a customer's events were delivered: %w", err)
	}
	for _, row := range rows {
		g.fetched[row.ID].Delivery = Delivery(row.Delivery)
	}
	return nil
}

// addHandling tells each of the customer's events how often it arrived, and what our side did with it.
func (s *Service) addHandling(ctx context.Context, c *Customer) error {
	events := map[int64]*Event{}
	var ids []int64
	for _, event := range c.Events() {
		events[event.ID], ids = event, append(ids, event.ID)
	}
	var handling []db.HandlingOfEventsRow
	var steps []db.StepsOfEventsRow
	err := db.Pipeline(ctx, s.pool, db.PinnedPlans(ctx),
		func(q *db.Queries) (err error) {
			handling, err = q.HandlingOfEvents(ctx, ids)
			return err
		},
		func(q *db.Queries) (err error) {
			steps, err = q.StepsOfEvents(ctx, ids)
			return err
		})
	if err != nil {
		return fmt.Errorf("reading how a customer's events were handled: %w", err)
	}
	for _, row := range handling {
		e := events[row.ID]
		e.Origin, e.Copies, e.Conflict, e.Unfinished = row.Origin, row.Copies, row.Conflict, row.Unfinished
		if e.Pruned = row.Pruned; e.Pruned {
			c.Trust.Pruned++
		}
	}
	for _, row := range steps {
		e := events[row.EventID]
		e.Steps = append(e.Steps, Step{Destination: s.names().Destinations.Name(row.Step), Succeeded: row.Succeeded, Unanswered: row.Unanswered})
	}
	return nil
}
