package delivery

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
)

// An Attempt is one try at one step.
type Attempt struct {
	// Step is the destination's name, and Number counts the tries at it.
	Step   string
	Number int32
	Result Result
	// HTTPStatus is 0 when there was no answer, and for a SQL step.
	HTTPStatus int32
	// Reply is the start of a failed answer, until it is pruned.
	Error, Reply string
	Stale, Probe bool
	// Repeated says that a SQL step had taken effect before, so its function was not called.
	Repeated              bool
	Worker                string
	ReplayID              int64
	StartedAt, FinishedAt time.Time
}

// History returns every delivery of an event, oldest first, with its attempts.
func (d *Actions) History(ctx context.Context, eventID int64) ([]Delivery, error) {
	var (
		settings   = d.settings.Load()
		params     = db.ListUnfinishedParams{EventIds: []int64{eventID}, RowLimit: math.MaxInt32}
		unfinished []db.ListUnfinishedRow
		settled    []db.HookledgerSettled
		attempts   []db.HookledgerAllAttempt
	)
	// In this order, a delivery that settles meanwhile is seen twice and never not at all.
	err := db.Pipeline(ctx, d.pool, db.PlansForValues(ctx),
		func(q *db.Queries) (err error) { unfinished, err = q.ListUnfinished(ctx, params); return err },
		func(q *db.Queries) (err error) { settled, err = q.SettledOfEvents(ctx, params.EventIds); return err },
		func(q *db.Queries) (err error) { attempts, err = q.AttemptsOfEvent(ctx, eventID); return err })
	if err != nil {
		return nil, fmt.Errorf("reading the deliveries of event %d: %w", eventID, err)
	}
	byID := map[int64]*Delivery{}
	for _, row := range unfinished {
		byID[row.ID] = new(unfinishedFrom(row, settings))
	}
	for _, row := range settled {
		byID[row.ID] = &Delivery{
			Row: Row{EventID: row.EventID, ID: row.ID}, Route: settings.Names.Routes.Name(row.Route), Status: ledger.Settled, Generation: row.Generation,
			ReplayID: orZero(row.ReplayID), BodySHA256: row.BodySHA256, QueuedAt: row.QueuedAt,
			Skipped: settings.Names.Destinations.Names(row.Skipped), Outcome: ledger.Outcome(row.Outcome), SettledAt: row.SettledAt, Filtered: row.Filtered,
		}
	}
	for _, row := range attempts {
		if delivery := byID[row.DeliveryID]; delivery != nil {
			delivery.Attempts = append(delivery.Attempts, Attempt{
				Step: settings.Names.Destinations.Name(row.Step), Number: row.Number, Result: Result(row.Result), HTTPStatus: orZero(row.HTTPStatus),
				Error: row.Error, Reply: orZero(row.Reply), Stale: row.Stale, Repeated: row.Repeated, Probe: row.Probe, Worker: row.Worker,
				ReplayID: orZero(row.ReplayID), StartedAt: row.StartedAt, FinishedAt: row.FinishedAt,
			})
		}
	}
	history := make([]Delivery, 0, len(byID))
	for _, delivery := range byID {
		history = append(history, *delivery)
	}
	slices.SortFunc(history, func(a, b Delivery) int { return cmp.Compare(a.ID, b.ID) })
	return history, nil
}
