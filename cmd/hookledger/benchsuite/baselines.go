package main

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/hookledger/hookledger/internal/bench"
	"github.com/hookledger/hookledger/internal/bench/baseline"
	"github.com/hookledger/hookledger/internal/db"
)

// baselineCommand is this program run as a baseline, so that each has a process of its own, as Hookledger does.
type baselineCommand struct {
	Which       string `arg:"" enum:"A,B"`
	DatabaseURL string `name:"database-url"`
	Sink        string
	Listen      string
}

func (c *baselineCommand) Run(ctx context.Context) error {
	pool, err := db.Open(ctx, c.DatabaseURL, baseline.Conns)
	if err != nil {
		return err
	}
	server := &http.Server{Addr: c.Listen, ReadHeaderTimeout: 10 * time.Second}
	if c.Which == "A" {
		server.Handler, err = baseline.BareClaim(ctx, pool)
	} else {
		server.Handler, err = baseline.WithRiver(ctx, pool, c.Sink)
	}
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *suite) bareClaim(ctx context.Context, database bench.Database) (*bench.Subject, error) {
	subject, err := database.Start(ctx, s.self, "baseline", "A")
	if err == nil {
		subject.Finished = func(context.Context) (bool, error) { return true, nil }
	}
	return subject, err
}

func (s *suite) withRiver(ctx context.Context, database bench.Database) (*bench.Subject, error) {
	subject, err := database.Start(ctx, s.self, "baseline", "B", "--sink", s.rig.Sink.URL())
	if err == nil {
		subject.Finished = func(ctx context.Context) (bool, error) { return baseline.RiverFinished(ctx, subject.Pool) }
	}
	return subject, err
}
