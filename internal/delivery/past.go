package delivery

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
)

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
	// latest is the id of each route's latest delivery, which decides its status.
	latest map[eventRoute]int64
}

func readPast(ctx context.Context, tx pgx.Tx, eventIDs []int64) (past, error) {
	p := past{newest: map[int64]int32{}, byRoute: map[eventRoute]int32{}, latest: map[eventRoute]int64{}}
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
	note := func(key eventRoute, id int64, generation int32) {
		p.latest[key] = max(p.latest[key], id)
		p.newest[key.eventID], p.byRoute[key] = max(p.newest[key.eventID], generation), max(p.byRoute[key], generation)
	}
	for _, row := range p.unfinished {
		note(eventRoute{row.EventID, row.Route}, row.ID, row.Generation)
	}
	for _, row := range settled {
		note(eventRoute{row.EventID, row.Route}, row.ID, row.Generation)
	}
	return p, nil
}
