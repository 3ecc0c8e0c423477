package main

import (
	"context"
	"errors"
	"os"
	"runtime"
	"time"

	"github.com/hookledger/hookledger/internal/bench"
	"github.com/hookledger/hookledger/internal/bench/benchdb"
	"github.com/hookledger/hookledger/internal/fault"
)

type benchCommand struct {
	Duration    time.Duration `default:"5s" help:"How long each load runs."`
	Connections int           `default:"64" help:"How many senders at once."`
	Dir         string        `type:"existingdir" placeholder:"DIR" help:"Where the throwaway database goes, and so which disk is measured. Default: the temporary folder."`
}

func (c *benchCommand) Run(ctx context.Context, g *Globals) (err error) {
	if c.Duration <= 0 || c.Connections < 1 {
		return fault.Invalid("--duration and --connections must be above zero")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	rig, err := bench.NewRig(ctx, c.Dir, g.logger())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rig.Close()) }()
	database, err := rig.NewDatabase(ctx)
	if err != nil {
		return err
	}
	subject, err := database.StartHookledger(ctx, self, bench.Variant{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, subject.Stop()) }()
	return c.measure(ctx, g, subject)
}

func (c *benchCommand) measure(ctx context.Context, g *Globals, subject *bench.Subject) error {
	g.printf("Signed 2 KB events for %s each, with durable commits. The senders, Hookledger, PostgreSQL and the application share %d cores.\n\n",
		c.Duration, runtime.NumCPU())
	warmUp, err := subject.WarmUp(ctx, bench.Live)
	if err != nil {
		return err
	}
	events := warmUp.Count
	g.printf("%-28s %12s %12s %10s %10s\n", "", "answered/s", "finished/s", "median", "p99")
	for _, row := range []struct {
		title string
		load  bench.Load
	}{
		{"Delivering", bench.Load{Source: bench.Live, Connections: c.Connections}},
		{"Delivering, one connection", bench.Load{Source: bench.Live, Connections: 1}},
		{"Delivery paused", bench.Load{Source: bench.Held, Connections: c.Connections}},
		{"Copies of 100 events", bench.Load{Source: bench.Held, Connections: c.Connections, Storm: 100}},
	} {
		row.load.Duration = c.Duration
		run, err := subject.Measure(ctx, row.load)
		if err != nil {
			return err
		}
		g.printf("%-28s %12.0f %12.0f %10s %10s\n", row.title, run.PerSecond(), run.FinishedPerSecond(),
			run.Median.Round(10*time.Microsecond), run.P99.Round(10*time.Microsecond))
		if row.load.Storm == 0 {
			events += run.Count
		}
	}
	stored, err := benchdb.New(subject.Pool).SchemaBytes(ctx)
	if err != nil {
		return err
	}
	g.printf("\nFinished means indexed and, unless paused, delivered.\nStored: %d bytes per event, indexes and copies included.\n", stored/int64(events))
	if peak := subject.PeakMemory(); peak > 0 {
		g.printf("Peak memory: %d MiB.\n", peak>>20)
	}
	return nil
}
