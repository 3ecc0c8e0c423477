package delivery

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/traffic"
)

const (
	maxCause  = 160
	maxDetail = 1000
	maxReply  = 4 << 10
)

// A recording writes results. Workers, the sweeper and staff actions all change deliveries through one.
type recording struct {
	results []result

	attempts   db.RecordAttemptsParams
	atOnce     db.SettleAtOnceParams
	settle     db.SettleDeliveriesParams
	advance    db.AdvanceDeliveriesParams
	reschedule db.RescheduleDeliveriesParams
	entities   [][]byte
	// known are the entities that each destination has now accepted, where a route waits for that.
	known map[string][][]byte

	// accepted are the ids of the deliveries whose token still stood, and delivered sums up those that settled.
	accepted  []int64
	delivered []db.SettleDeliveriesRow
	// deliveredAtOnce does the same for atOnce, whose ids are not among accepted.
	deliveredAtOnce []db.SettleAtOnceRow
}

// newRecording takes compact from intake.Intake.Compact.
func newRecording(settings *config.Settings, results []result, compact bool) *recording {
	rec := &recording{known: map[string][][]byte{}}
	var awaited []string
	for _, route := range settings.Routes {
		if route.WaitForCreate > 0 {
			awaited = append(awaited, route.StepIDs...)
		}
	}
	for _, r := range results {
		if r.recorded {
			continue
		}
		if compact && r.isUsual() && !slices.Contains(rec.atOnce.Ids, r.ID) {
			r.appendTo(&rec.atOnce.EventIds, &rec.atOnce.Ids, &rec.atOnce.Tokens)
			rec.results, rec.atOnce.HTTPStatuses = append(rec.results, r), append(rec.atOnce.HTTPStatuses, int16(r.httpStatus))
		} else {
			rec.add(r)
		}
		if r.entityKey == nil {
			continue
		}
		rec.entities = append(rec.entities, r.entityKey)
		if r.result == OK && slices.Contains(awaited, r.destination) {
			rec.known[r.destination] = append(rec.known[r.destination], r.entityKey)
		}
	}
	return rec
}

// isUsual reports whether it is a delivery's end, with nothing to tell that a row of hookledger.settled has no room for.
func (r result) isUsual() bool {
	return r.result == OK && r.outcome == ledger.Delivered && r.firstTry && !r.stale && !r.repeated && r.Token <= math.MaxInt32
}

func (rec *recording) add(r result) {
	rec.results = append(rec.results, r)
	a := &rec.attempts
	r.appendTo(&a.EventIds, &a.Ids, &a.Tokens)
	a.Results = append(a.Results, string(r.result))
	a.HTTPStatuses = append(a.HTTPStatuses, int32(r.httpStatus))
	a.Stale = append(a.Stale, r.stale)
	a.Repeated = append(a.Repeated, r.repeated)
	a.Errors = append(a.Errors, db.Text(r.detail, maxDetail))
	a.Replies = append(a.Replies, db.Text(r.reply, maxReply))

	switch {
	case r.status == ledger.Settled:
		p := &rec.settle
		r.appendTo(&p.EventIds, &p.Ids, &p.Tokens)
		p.Outcomes = append(p.Outcomes, string(r.outcome))
	case r.next != "":
		p := &rec.advance
		r.appendTo(&p.EventIds, &p.Ids, &p.Tokens)
		p.Destinations = append(p.Destinations, r.next)
		p.Skipped = append(p.Skipped, r.skip)
	default:
		p := &rec.reschedule
		r.appendTo(&p.EventIds, &p.Ids, &p.Tokens)
		p.Statuses = append(p.Statuses, string(r.status))
		p.Failures = append(p.Failures, r.failures)
		p.Causes = append(p.Causes, db.Text(r.cause, maxCause))
		p.DelaysMs = append(p.DelaysMs, r.delay.Milliseconds())
		p.Untried = append(p.Untried, r.untried)
		p.Hurried = append(p.Hurried, r.hurried)
	}
}

func (r Row) appendTo(eventIDs, ids, tokens *[]int64) {
	*eventIDs, *ids, *tokens = append(*eventIDs, r.EventID), append(*ids, r.ID), append(*tokens, r.Token)
}

// statements returns what must run, under pinned plans and in one transaction, to write the results.
func (rec *recording) statements(ctx context.Context) []db.Statement {
	var all []db.Statement
	when := func(count int, statement db.Statement) {
		if count > 0 {
			all = append(all, statement)
		}
	}
	when(len(rec.attempts.Ids), func(q *db.Queries) (err error) { rec.accepted, err = q.RecordAttempts(ctx, rec.attempts); return err })
	when(len(rec.settle.Ids), func(q *db.Queries) (err error) { rec.delivered, err = q.SettleDeliveries(ctx, rec.settle); return err })
	when(len(rec.atOnce.Ids), func(q *db.Queries) (err error) {
		rec.deliveredAtOnce, err = q.SettleAtOnce(ctx, rec.atOnce)
		return err
	})
	when(len(rec.advance.Ids), func(q *db.Queries) error { return q.AdvanceDeliveries(ctx, rec.advance) })
	when(len(rec.reschedule.Ids), func(q *db.Queries) error { return q.RescheduleDeliveries(ctx, rec.reschedule) })
	when(len(rec.entities), func(q *db.Queries) error { return q.WakeNextInLine(ctx, rec.entities) })
	for destination, entities := range rec.known {
		all = append(all, func(q *db.Queries) error {
			return q.EndWaitForCreate(ctx, db.EndWaitForCreateParams{Destination: destination, EntityKeys: entities})
		})
	}
	return all
}

// write runs the statements by themselves.
func (rec *recording) write(ctx context.Context, on db.Batcher) error {
	return db.Pipeline(ctx, on, append([]db.Statement{db.PinnedPlans(ctx)}, rec.statements(ctx)...)...)
}

// committed counts what a recording changed, and wakes the destinations that may have work because of it.
func (w *Workers) committed(rec *recording) {
	for _, d := range rec.deliveredAtOnce {
		rec.delivered = append(rec.delivered, db.SettleDeliveriesRow(d))
	}
	for _, d := range rec.delivered {
		w.Traffic.Count(d.Source, traffic.Counts{Delivered: int64(d.Delivered), DelaySum: time.Duration(d.DelayMsSum) * time.Millisecond})
	}
	wake := slices.Clone(rec.advance.Destinations)
	for _, r := range rec.results {
		if r.result != "" && r.result != OK && slices.Contains(rec.accepted, r.ID) {
			w.Traffic.Count(r.source, traffic.Counts{Failed: 1})
		}
		if r.status == ledger.Dead && slices.Contains(rec.accepted, r.ID) {
			names := w.Settings.Load().Names
			w.Log.Error("a delivery is dead", "event", r.EventID, "source", names.Sources.Name(r.source), "destination", names.Destinations.Name(r.destination),
				"cause", db.Text(r.cause, maxCause))
		}
		if r.firstStep != r.destination && r.entityKey != nil {
			wake = append(wake, r.firstStep) // Its entity's next event waits there.
		}
	}
	for _, destination := range wake {
		w.hint(destination)
	}
}
