package demo

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/demo/demodb"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/traffic"
)

//go:embed billing.sql
var billingSchema string

const (
	// earlierProcess is the server that is supposed to have run all week.
	earlierProcess = "hooks-1:4172"
	// hangingFor is how long the hanging call has been in flight at the start: what waits for it counts as stuck.
	hangingFor = 7 * time.Minute
)

// Load fills the ledger with a week of history that ends now. No server may be running on it yet.
func (d *Demo) Load(ctx context.Context) error {
	if _, err := d.pool.Exec(ctx, billingSchema); err != nil {
		return fmt.Errorf("making the demo application's table: %w", err)
	}
	settings, err := d.settingsWith(make([]time.Duration, len(retries))) // as many retries, without the waits
	if err != nil {
		return err
	}
	for _, destination := range settings.Destinations {
		destination.Concurrency, destination.Breaker = 64, 0
	}
	live := config.NewLive(settings)
	counts := traffic.New(d.pool, live, d.log)
	defer counts.Close()
	in := intake.New(d.pool, d.pool, counts)

	start, w := time.Now(), d.world
	down := outageBefore(start)
	ordinary := before(start, w.week(start))
	special := slices.Concat(w.findings(start), w.disputes(start), w.questions(start), d.deadOrders(start))
	hanging := d.hangingOrder(start)
	d.publish(slices.Concat(ordinary, special))

	if _, err := d.claim(ctx, in, before(start, w.received(slices.Concat(ordinary, special, hanging[:2]), down))); err != nil {
		return err
	}
	if err := d.deliver(ctx, in, counts, live); err != nil {
		return err
	}
	if err := d.backdate(ctx, start, down); err != nil {
		return fmt.Errorf("backdating the demo's history: %w", err)
	}
	claimed, err := d.claim(ctx, in, hanging[2:])
	if err != nil {
		return err
	}
	for _, c := range claimed {
		d.hangingEvents = append(d.hangingEvents, c.ID)
	}
	return cmp.Or(counts.Flush(ctx), demodb.New(d.pool).ForgetCounts(ctx), demodb.New(d.pool).Count(ctx))
}

// deadOrders are three that the application could not take until its retries had run
// out. It can now, so one retry of the group settles them.
func (d *Demo) deadOrders(start time.Time) []message {
	var messages []message
	buyers := []person{personNamed("Ingrid", "Falk"), d.world.somebody(), d.world.somebody()}
	for i, age := range []time.Duration{52 * time.Minute, 47 * time.Minute, 33 * time.Minute} {
		story := d.world.placeOrder(d.world.newOrder(buyers[i], start.Add(-age)))
		d.application.plan(story[0], trouble{
			path: "/webhooks", calls: 1 + len(retries), status: http.StatusInternalServerError,
			reply: `{"error":"KeyError: 'sale_discount' in orders/pricing.py, line 88"}`,
		})
		messages = append(messages, story...)
	}
	return messages
}

// hangingOrder ends in an event whose first call to the warehouse never returns, and a
// change of address that is stuck behind it.
func (d *Demo) hangingOrder(start time.Time) []message {
	o := d.world.newOrder(personNamed("Noor", "Hakimi"), start.Add(-hangingFor))
	story := d.world.placeOrder(o)
	d.application.plan(story[2], trouble{path: "/warehouse", calls: 1})
	o.city = "Porto"
	return append(story, d.world.orderEvent(o, "orders/updated", "paid", o.at.Add(50*time.Second)))
}

func (d *Demo) claim(ctx context.Context, in *intake.Intake, messages []message) ([]intake.Claimed, error) {
	arrivals := make([]intake.Arrival, len(messages))
	for i, m := range messages {
		source := d.settings.Sources[m.source]
		arrivals[i] = intake.Arrival{
			Source: source, Origin: ledger.OriginWebhook, Header: m.header, Body: m.body,
			Identity: source.Sender.Identify(m.header, m.body),
		}
	}
	claimed, err := in.ClaimAll(ctx, arrivals)
	if err != nil {
		return nil, fmt.Errorf("claiming the demo's history: %w", err)
	}
	var moves demodb.BackdateArrivalsParams
	for i, c := range claimed {
		moves.EventIds, moves.Times = append(moves.EventIds, c.ID), append(moves.Times, messages[i].arrives)
	}
	return claimed, pgx.BeginFunc(ctx, d.pool, func(tx pgx.Tx) error {
		q := demodb.New(tx)
		for i, c := range claimed {
			if c.Verdict != intake.Accepted {
				continue
			}
			if err := q.BackdateBodies(ctx, demodb.BackdateBodiesParams{EventID: c.ID, At: messages[i].arrives}); err != nil {
				return err
			}
		}
		return q.BackdateArrivals(ctx, moves)
	})
}

// deliver runs workers until every delivery has settled or died.
func (d *Demo) deliver(ctx context.Context, in *intake.Intake, counts *traffic.Service, live *config.Live) error {
	workers := delivery.NewWorkers(delivery.WorkerOptions{
		Name: earlierProcess, Pool: d.pool, FunctionPool: d.pool, Ledger: ledger.New(d.pool, live), Intake: in,
		Traffic: counts, Settings: live, Log: d.log,
	})
	working, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { workers.Run(working, loop.NewRunner(d.log)) })
	defer running.Wait()
	defer stop()
	return d.await(ctx, "its history to be delivered", func(left demodb.UnfinishedRow) bool { return left.Moving == 0 })
}

func (d *Demo) backdate(ctx context.Context, start time.Time, down outage) error {
	waits := make([]int64, len(retries))
	for i, wait := range retries {
		waits[i] = wait.Milliseconds()
	}
	q := demodb.New(d.pool)
	ran := func(from, to time.Time, stopped bool) error {
		return q.RecordProcess(ctx, demodb.RecordProcessParams{
			Name: earlierProcess, UpSince: from, SeenAt: to, Stopped: stopped, SettingsHash: d.settings.Hash,
		})
	}
	return cmp.Or(
		q.BackdateAttempts(ctx, waits), q.BackdateDeliveries(ctx),
		ran(start.Add(-7*day-time.Hour), down.from, false), ran(down.to, time.Now(), true),
		// These two were last compared before the outage, so their holes fill themselves as the server starts.
		q.RecordReconciling(ctx, demodb.RecordReconcilingParams{
			Sources: []string{code, licences}, CompleteFrom: start.Add(-7 * day), CompleteTo: down.from.Add(-5 * time.Minute),
		}),
	)
}

// await polls what is unfinished until it is as wanted.
func (d *Demo) await(ctx context.Context, what string, done func(demodb.UnfinishedRow) bool) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for {
		left, err := demodb.New(d.pool).Unfinished(ctx)
		if err != nil {
			return fmt.Errorf("the demo was waiting for %s: %w", what, err)
		}
		if done(left) {
			return nil
		}
		pause(ctx, 50*time.Millisecond)
	}
}
