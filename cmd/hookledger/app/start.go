package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/alert"
	"github.com/hookledger/hookledger/internal/condition"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/registry"
	"github.com/hookledger/hookledger/internal/seal"
	"github.com/hookledger/hookledger/views/dashboard"
	"github.com/hookledger/hookledger/web"
	"github.com/hookledger/hookledger/web/metrics"
	"github.com/hookledger/hookledger/web/receiver"
)

// Options say how to run the program.
type Options struct {
	DatabaseURL string
	Settings    *config.Settings
	Log         *slog.Logger
	// Listen is an address such as 127.0.0.1:8080. Port 0 takes a free one.
	Listen string
	// Keys seal the secrets that are stored in the database.
	Keys seal.Keys
	// Rekey names the sources whose way of keying events may change.
	Rekey []string
	// Drain is how long a stop waits for steps in flight. It defaults to ten seconds.
	Drain time.Duration
}

// An App is the running program: receiver, workers and console.
type App struct {
	*Services
	workers         *delivery.Workers
	public, console *server

	stopWork func()
	stopOnce sync.Once
	name     string
}

// Start returns once the program is listening. ctx bounds the start only; Stop ends it.
func Start(ctx context.Context, options Options) (_ *App, err error) {
	opened, err := Open(ctx, options.DatabaseURL, options.Settings, options.Keys, options.Log)
	if err != nil {
		return nil, err
	}
	a := &App{Services: opened, name: processName(), stopWork: func() {}}
	defer func() {
		if err != nil {
			a.Stop()
		}
	}()
	if err := a.Setup.Start(ctx, registry.Options{Serving: true, Rekey: options.Rekey}); err != nil {
		return nil, err
	}
	a.workers = delivery.NewWorkers(delivery.WorkerOptions{
		Name: a.name, Pool: a.workerPool, FunctionPool: a.functionPool, Ledger: a.Ledger, Intake: a.Intake, Traffic: a.Traffic,
		Settings: a.Settings, Log: a.Log, Drain: options.Drain,
	})
	receive := receiver.New(a.Settings, a.Intake, a.Traffic, delivery.New(a.receiverPool, a.Settings, a.Ledger), a.Log)
	measured := metrics.New(a.Set, Version())
	handlers, err := web.New(ctx, a.Set, web.Options{Receiver: measured.Time(receive.Receive), Metrics: measured, Ready: a.ready})
	if err != nil {
		return nil, err
	}
	if err := a.listen(ctx, options.Listen, handlers); err != nil {
		return nil, err
	}
	a.stopWork = a.startWork(context.WithoutCancel(ctx))
	return a, nil
}

// startWork starts everything that runs in the background, and returns what stops it and waits.
func (a *App) startWork(ctx context.Context) (stop func()) {
	start := func(services ...func(context.Context)) (stop func()) {
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		for _, run := range services {
			running.Go(func() { run(ctx) })
		}
		return func() { cancel(); running.Wait() }
	}
	// These two outlast the rest: a worker that is draining is not gone, and what it delivers is counted.
	stopRecords := start(
		func(ctx context.Context) { a.Loops.Run(ctx, a.Traffic.Flushing(), a.Intake.Forgetting()) },
		func(ctx context.Context) { a.Traffic.Heartbeat(ctx, a.Loops, a.name, Version()) })
	loops := slices.Concat(a.Search.Loops(), a.Payments.Loops(), []loop.Loop{a.Setup.Following(), a.Intake.Outlasting(), a.Deliveries.Surveying()})
	stopRest := start(func(ctx context.Context) { a.workers.Run(ctx, a.Loops) }, func(ctx context.Context) { a.Loops.Run(ctx, loops...) }, a.Replays.Run, a.Gaps.Run, a.Retention.Run, func(ctx context.Context) {
		a.Alerts.Run(ctx, alert.Process{Name: a.name, Link: a.alertLink, Ready: a.ready})
	})
	return func() { stopRest(); stopRecords() }
}

func (a *App) alertLink(kind condition.Kind, about condition.About) string {
	console := a.ConsoleURL()
	if server := a.Settings.Load().Server; server.BaseURL != nil {
		console = server.BaseURL.Scheme + "://" + server.BaseURL.Host + server.Prefix
	}
	return console + dashboard.AlertPath(kind, about)
}

// Stop answers the requests in hand, lets steps in flight finish or gives them back, and closes the database.
func (a *App) Stop() {
	a.stopOnce.Do(func() {
		// First, because a request that waits for its event to be processed needs the workers.
		var servers sync.WaitGroup
		servers.Go(a.public.stop)
		servers.Go(a.console.stop)
		servers.Wait()
		a.stopWork()
		a.Close()
	})
}

// ready asks on the receiver's connections: a busy console must not take a working receiver out of its load balancer.
func (a *App) ready(ctx context.Context) error {
	if err := a.receiverPool.Ping(ctx); err != nil {
		return err
	}
	if !a.workers.Running() {
		return errors.New("the workers are not running")
	}
	return nil
}

// processName is new at every start, because containers reuse both host names and process ids.
func processName() string {
	host, _ := os.Hostname() // Without one, the rest is still unique.
	return fmt.Sprintf("%s-%d-%s", strings.ToValidUTF8(host, "?"), os.Getpid(), strings.ToLower(rand.Text()[:4]))
}
