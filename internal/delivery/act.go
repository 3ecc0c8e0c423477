package delivery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/loop"
)

const actionBatch = 500

// A Selection is what an action takes: the Rows as a page showed them or, when there are none, everything that matches
// the Filter now.
type Selection struct {
	Rows   []Row
	Filter Filter
}

// named reports whether somebody picked these deliveries out, rather than swept them up.
func (s Selection) named() bool { return len(s.Rows) > 0 || s.Filter.EventID != 0 }

// Do uses a verb on the selected deliveries. When it can change none, that is a fault with CodeConflict which says why.
func (d *Actions) Do(ctx context.Context, verb Verb, selection Selection, by audit.Actor, reason string) (Acted, error) {
	acted, err := d.do(ctx, verb, selection, audit.Entry{Actor: by, Reason: reason})
	switch {
	case err != nil || acted.Changed > 0:
		return acted, err
	case len(acted.Left) > 0:
		return acted, fault.Conflict("nothing was changed. %s", acted.Summary())
	}
	return acted, fault.Conflict("there is nothing here to %s", verb)
}

func (d *Actions) do(ctx context.Context, verb Verb, selection Selection, entry audit.Entry) (Acted, error) {
	acted := Acted{Verb: verb, Left: map[Obstacle]int{}}
	healths, err := d.Destinations(ctx)
	if err != nil {
		return acted, err
	}
	held := map[string]bool{}
	for _, h := range healths {
		held[h.Name] = verb != Dismiss && (h.PausedAt != nil || h.OpenedAt != nil)
	}
	handle := func(batch []Delivery) error {
		var movable, changed []Delivery
		for _, delivery := range batch {
			if obstacle := verb.obstacleFor(delivery, selection.named()); obstacle != "" {
				acted.Left[obstacle]++
			} else {
				movable = append(movable, delivery)
			}
		}
		err := pgx.BeginFunc(ctx, d.pool, func(tx pgx.Tx) (err error) { changed, err = d.apply(ctx, tx, verb, movable, entry); return err })
		if err != nil {
			return err
		}
		loop.Moved(ctx)
		for _, delivery := range changed {
			if acted.Changed++; held[delivery.Destination] {
				acted.Held++
			}
			if delivery.Status == ledger.Processing {
				acted.CutOff++
			}
		}
		acted.Left[Moved] += len(movable) - len(changed)
		return nil
	}
	if len(selection.Rows) > 0 {
		var unmoved []Delivery
		if unmoved, acted.Left[Moved], err = d.stillAsShown(ctx, selection.Rows); err == nil {
			err = handle(unmoved)
		}
	} else {
		if verb == Retry && len(selection.Filter.Statuses) == 0 {
			selection.Filter.Statuses = []ledger.Status{ledger.Failed, ledger.Dead}
		}
		err = d.eachMatching(ctx, selection.Filter, handle)
	}
	maps.DeleteFunc(acted.Left, func(_ Obstacle, count int) bool { return count == 0 })
	if err != nil && acted.Changed > 0 {
		err = errors.Join(fault.Conflict("it stopped part of the way, because the database failed. %s Do it again for the rest", acted.Summary()), err)
	}
	return acted, err
}

func (d *Actions) stillAsShown(ctx context.Context, rows []Row) (unmoved []Delivery, moved int, err error) {
	shown := map[Row]bool{}
	var eventIDs []int64
	for _, row := range rows {
		shown[row], eventIDs = true, append(eventIDs, row.EventID)
	}
	unmoved, err = d.list(ctx, d.pool, Filter{}, eventIDs, Row{}, math.MaxInt32)
	unmoved = slices.DeleteFunc(unmoved, func(d Delivery) bool { return !shown[d.Row] })
	return unmoved, len(shown) - len(unmoved), err
}

// eachMatching hands over, in batches, what matches now. It passes over later arrivals, or under load it would not end.
func (d *Actions) eachMatching(ctx context.Context, filter Filter, handle func([]Delivery) error) error {
	end, err := db.Pinned(ctx, d.pool, func(q *db.Queries) (db.QueueEndRow, error) { return q.QueueEnd(ctx) })
	if err != nil {
		return fmt.Errorf("finding the end of the queue: %w", err)
	}
	for after := (Row{}); after.EventID <= end.LastEventID; {
		batch, err := d.Unfinished(ctx, filter, after, actionBatch)
		if err != nil || len(batch) == 0 {
			return err
		}
		after = batch[len(batch)-1].Row
		if err := handle(slices.DeleteFunc(batch, func(d Delivery) bool { return d.QueuedAt.After(end.Now) })); err != nil {
			return err
		}
	}
	return nil
}

// apply changes and audits those of the deliveries whose token still stands, and returns them.
func (d *Actions) apply(ctx context.Context, tx pgx.Tx, verb Verb, deliveries []Delivery, entry audit.Entry) ([]Delivery, error) {
	if len(deliveries) == 0 {
		return nil, nil
	}
	results := make([]result, len(deliveries))
	for i, delivery := range deliveries {
		r := result{Row: delivery.Row, entityKey: delivery.entityKey, status: ledger.Pending, failures: delivery.Failures}
		if delivery.Status == ledger.Processing {
			r.attempt = attempt{result: Lost, detail: fmt.Sprintf("%s took it from worker %s", entry.Actor.Name, delivery.Worker)}
		}
		switch verb {
		case Retry:
			r.failures = 0
		case Release:
			r.hurried = true
		case Dismiss:
			r.status, r.outcome = ledger.Settled, ledger.Dismissed
		}
		results[i] = r
	}
	record := newRecording(d.settings.Load(), results, false)
	if err := db.Pipeline(ctx, tx, append([]db.Statement{db.PinnedPlans(ctx), briefly(ctx)}, record.statements(ctx)...)...); err != nil {
		return nil, fmt.Errorf("changing deliveries: %w", err)
	}
	changed := slices.DeleteFunc(slices.Clone(deliveries), func(d Delivery) bool { return !slices.Contains(record.accepted, d.ID) })
	eventsByRoute := map[string][]int64{}
	for _, delivery := range changed {
		eventsByRoute[delivery.Route] = append(eventsByRoute[delivery.Route], delivery.EventID)
	}
	for route, eventIDs := range eventsByRoute {
		entry.Action, entry.Target = "delivery."+string(verb), "route "+route
		if err := audit.RecordEach(ctx, tx, entry, eventIDs); err != nil {
			return nil, err
		}
	}
	return changed, nil
}
