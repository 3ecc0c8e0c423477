package delivery

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
)

// A Requeue asks for stored events to be delivered again, on behalf of a replay.
type Requeue struct {
	ReplayID int64
	EventIDs []int64
	// Statuses says which: failed and dead deliveries resume, and a settled event runs from its first step by today's
	// routes. Work that is pending or in flight is left alone, and so is an unreadable event.
	Statuses []ledger.Status
	// Route, when set, leaves the other routes alone.
	Route string
	// NewKey starts a generation, so that destinations take the event for one that they have not seen.
	NewKey bool
}

// Requeued is what came of a Requeue.
type Requeued struct {
	Queued []ledger.Queued
	// Gone are the settled events that cannot be sent, because their bodies were pruned without an archive.
	Gone []int64
}

// Requeue does so in the caller's transaction, whose later statements run under pinned plans.
func (d *Desk) Requeue(ctx context.Context, tx pgx.Tx, ask Requeue) (Requeued, error) {
	past, err := readPast(ctx, tx, ask.EventIDs)
	if err != nil {
		return Requeued{}, err
	}
	var requeued Requeued
	resume := db.ResumeForReplayParams{ReplayID: ask.ReplayID}
	for _, row := range past.unfinished {
		status := ledger.Status(row.Status)
		if (status != ledger.Failed && status != ledger.Dead) || !slices.Contains(ask.Statuses, status) || row.Unreadable || !ask.takes(row.Route) {
			continue
		}
		if ask.NewKey {
			row.Generation = past.newest[row.EventID] + 1
		}
		resume.EventIds, resume.Ids = append(resume.EventIds, row.EventID), append(resume.Ids, row.ID)
		resume.Generations = append(resume.Generations, row.Generation)
		requeued.Queued = append(requeued.Queued, ledger.Queued{EventID: row.EventID, DeliveryID: row.ID, Route: row.Route})
	}
	if slices.Contains(ask.Statuses, ledger.Settled) {
		again, gone, err := d.runAgain(ctx, tx, ask, past)
		if err != nil {
			return Requeued{}, err
		}
		requeued.Queued, requeued.Gone = append(requeued.Queued, again...), gone
	}
	if len(resume.Ids) > 0 {
		if err := db.New(tx).ResumeForReplay(ctx, resume); err != nil {
			return Requeued{}, fmt.Errorf("resuming deliveries: %w", err)
		}
	}
	return requeued, nil
}

func (ask Requeue) takes(route string) bool { return ask.Route == "" || ask.Route == route }

func (d *Desk) runAgain(ctx context.Context, tx pgx.Tx, ask Requeue, past past) (queued []ledger.Queued, gone []int64, err error) {
	events, err := ledger.ReadEvents(ctx, tx, ask.EventIDs)
	if err != nil {
		return nil, nil, err
	}
	rows, err := db.New(tx).StandingCopies(ctx, ask.EventIDs)
	if err != nil {
		return nil, nil, fmt.Errorf("looking for bodies: %w", err)
	}
	standing := make(map[int64]db.StandingCopiesRow, len(rows))
	for _, row := range rows {
		standing[row.ID] = row
	}
	sources := d.settings.Load().Sources
	var again []ledger.Redelivery
	for _, event := range events {
		source := sources[event.Source]
		if event.Status != ledger.Settled || event.Unreadable != "" || source == nil {
			continue
		}
		for _, route := range ledger.RoutesFor(source, event.Type, false) {
			if !ask.takes(route.Name) {
				continue
			}
			if !standing[event.ID].Kept {
				gone = append(gone, event.ID)
				break
			}
			generation := past.byRoute[eventRoute{event.ID, route.Name}]
			if ask.NewKey {
				generation = past.newest[event.ID] + 1
			}
			again = append(again, ledger.Redelivery{
				Event: event, Route: route, Generation: generation, BodySHA256: standing[event.ID].SHA256, ReplayID: ask.ReplayID,
			})
		}
	}
	queued, err = ledger.Redeliver(ctx, tx, again)
	return queued, gone, err
}

type eventRoute struct {
	eventID int64
	route   string
}

// past is what some events have been through. Their unfinished deliveries are locked.
type past struct {
	unfinished []db.LockUnfinishedOfEventsRow
	// The latest generation of each event, and of each of its routes. A new key for one route leaves another's as it
	// was, so that replaying that one later repeats no effect.
	newest  map[int64]int32
	byRoute map[eventRoute]int32
}

func readPast(ctx context.Context, tx pgx.Tx, eventIDs []int64) (past, error) {
	p := past{newest: map[int64]int32{}, byRoute: map[eventRoute]int32{}}
	var settled []db.HookledgerSettled
	err := db.Pipeline(ctx, tx, db.PinnedPlans(ctx), briefly(ctx),
		func(q *db.Queries) (err error) {
			p.unfinished, err = q.LockUnfinishedOfEvents(ctx, eventIDs)
			return err
		},
		func(q *db.Queries) (err error) { settled, err = q.SettledOfEvents(ctx, eventIDs); return err })
	if err != nil {
		return p, fmt.Errorf("reading past deliveries: %w", err)
	}
	note := func(key eventRoute, generation int32) {
		p.newest[key.eventID], p.byRoute[key] = max(p.newest[key.eventID], generation), max(p.byRoute[key], generation)
	}
	for _, row := range p.unfinished {
		note(eventRoute{row.EventID, row.Route}, row.Generation)
	}
	for _, row := range settled {
		note(eventRoute{row.EventID, row.Route}, row.Generation)
	}
	return p, nil
}
