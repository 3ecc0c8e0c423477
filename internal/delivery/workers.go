package delivery

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
)

const (
	pollEvery = 200 * time.Millisecond
	// queryTimeout frees a loop from a database that hangs.
	queryTimeout = 20 * time.Second
	defaultDrain = 10 * time.Second
	// pollPatience is how long the workers count as running after a poll that the database answered.
	pollPatience = 10 * time.Second
)

// WorkerOptions are what Workers work with.
type WorkerOptions struct {
	// Name is recorded on this process's leases and attempts. It is the name of its heartbeat.
	Name string
	// Pool is the workers' own. Each function destination gets another like it.
	Pool     *pgxpool.Pool
	Ledger   *ledger.Ledger
	Settings *config.Live
	Log      *slog.Logger
	// Drain is how long a stop waits for steps in flight before it interrupts them. It defaults to ten seconds.
	Drain time.Duration
}

// Workers carry deliveries through their steps. Any number of processes may run them on one database.
type Workers struct {
	WorkerOptions

	dispatchers sync.Map // By destination name.
	leases      heldLeases
	polledAt    atomic.Int64
	// churn counts rows that have died in the queue since it was last vacuumed.
	churn atomic.Int64
}

// NewWorkers returns Workers that the ledger wakes when it queues something.
func NewWorkers(options WorkerOptions) *Workers {
	if options.Drain == 0 {
		options.Drain = defaultDrain
	}
	w := &Workers{WorkerOptions: options}
	options.Ledger.OnQueued(w.hint)
	return w
}

// Running reports whether the workers have lately been able to look for work.
func (w *Workers) Running() bool {
	return time.Since(time.Unix(0, w.polledAt.Load())) < pollPatience
}

// Run delivers until ctx ends. Then it stops leasing, lets steps in flight finish, interrupts those that outlast the
// drain, and returns once their results are recorded.
func (w *Workers) Run(ctx context.Context) {
	// Leases are renewed for as long as steps drain.
	draining, drained := context.WithCancel(context.WithoutCancel(ctx))
	var upkeep, dispatchers sync.WaitGroup
	upkeep.Go(func() { w.every(draining, w.renewEvery, "renewing leases", w.renew) })
	upkeep.Go(func() { w.every(ctx, constantly(sweepEvery), "sweeping", w.Sweep) })
	upkeep.Go(func() { w.every(ctx, constantly(tidyEvery), "tidying the queue", new(tidier).pass(w)) })

	w.every(ctx, constantly(pollEvery), "looking for work", func(pass context.Context) error {
		for name := range w.Settings.Load().Destinations {
			if _, running := w.dispatchers.Load(name); !running {
				d := newDispatcher(w, name)
				w.dispatchers.Store(name, d)
				dispatchers.Go(func() { d.run(ctx) })
			}
		}
		return w.poll(pass)
	})
	w.polledAt.Store(0)
	dispatchers.Wait()
	drained()
	upkeep.Wait()
}

// poll wakes the dispatchers that have work. It is the guarantee; every other wake-up is a hint.
func (w *Workers) poll(ctx context.Context) error {
	var steps db.DestinationsWithWorkParams
	for _, route := range w.Settings.Load().Routes {
		for _, destination := range route.Steps {
			steps.Routes, steps.Destinations = append(steps.Routes, route.Name), append(steps.Destinations, destination)
		}
	}
	var due []string
	err := db.Pipeline(ctx, w.Pool, db.PinnedPlans(ctx),
		func(q *db.Queries) (err error) { due, err = q.DestinationsWithWork(ctx, steps); return err })
	if err != nil {
		return err
	}
	w.polledAt.Store(time.Now().UnixNano())
	for _, name := range due {
		if d := w.dispatcher(name); d != nil {
			d.wake()
		}
	}
	return nil
}

// hint says that a destination has new work. A held one is left asleep: the poll finds out when that changes.
func (w *Workers) hint(destination string) {
	if d := w.dispatcher(destination); d != nil && !d.held.Load() {
		d.wake()
	}
}

func (w *Workers) dispatcher(destination string) *dispatcher {
	found, _ := w.dispatchers.Load(destination)
	d, _ := found.(*dispatcher)
	return d
}

// every runs pass until ctx ends. Of a run of failures it logs only the first, since a database that is away fails
// every pass.
func (w *Workers) every(ctx context.Context, pause func() time.Duration, doing string, pass func(context.Context) error) {
	for failing := false; ctx.Err() == nil; {
		passCtx, cancel := context.WithTimeout(ctx, queryTimeout)
		err := pass(passCtx)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Warn("workers will try again", "doing", doing, "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-time.After(pause()):
		}
	}
}

func constantly(pause time.Duration) func() time.Duration {
	return func() time.Duration { return pause }
}
