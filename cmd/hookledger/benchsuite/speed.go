package main

import (
	"context"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/bench"
)

// speed compares Hookledger with both baselines, each on an empty database.
func (s *suite) speed(ctx context.Context) error {
	paused, delivering := s.load(bench.Held), s.load(bench.Live)
	alone, storm := paused, paused
	alone.Connections, alone.Duration = 1, s.Duration/2
	storm.Storm, storm.Duration = 100, s.Duration/2

	var answered, finished, p99, lone, copies comparison
	for round := range s.Rounds {
		var a, b, hPaused, hDelivering []bench.Run
		err := alternating(round,
			func() (err error) { a, err = s.fresh(ctx, s.bareClaim, paused, alone); return err },
			func() (err error) { hPaused, err = s.fresh(ctx, s.hookledger, paused, alone, storm); return err },
			func() (err error) { b, err = s.fresh(ctx, s.withRiver, delivering); return err },
			func() (err error) { hDelivering, err = s.fresh(ctx, s.hookledger, delivering); return err })
		if err != nil {
			return err
		}
		answered.add(hPaused[0].PerSecond(), a[0].PerSecond())
		lone.add(ms(hPaused[1].Median), ms(a[1].Median))
		copies.add(hPaused[2].PerSecond(), hPaused[0].PerSecond())
		finished.add(hDelivering[0].FinishedPerSecond(), b[0].FinishedPerSecond())
		p99.add(ms(hDelivering[0].P99), ms(b[0].P99))
	}
	s.report.compare("Acknowledged per second, delivery paused", "A", "%.0f", answered, atLeast(1.5))
	s.report.compare("Received, indexed and delivered per second", "B", "%.0f", finished, atLeast(4))
	s.report.compare("p99 of the answer, delivering", "B", "%.1f ms", p99,
		target{"below B's, and under 100 ms", func(ratio, ours float64) bool { return ratio < 1 && ours < 100 }})
	s.report.compare("Median answer on one connection", "A", "%.2f ms", lone, atMost(2))
	s.report.compare("Copies of 100 events per second", "new events", "%.0f", copies, atLeast(1))
	return nil
}

// alternating runs the steps forwards in even rounds and backwards in odd ones, so that drift favours nobody.
func alternating(round int, steps ...func() error) error {
	if round%2 == 1 {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// againstEmpty compares the rate from end to end on a database with that on an empty one. Its rounds begin straight after
// a checkpoint, and each has a new process.
func (s *suite) againstEmpty(ctx context.Context, database bench.Database, measure string, each time.Duration, t target) error {
	if err := s.rig.Checkpoint(ctx); err != nil {
		return err
	}
	var (
		rate    comparison
		empties []bench.Database
	)
	for round := range s.Rounds {
		// Dropping a database forces a checkpoint, so the empty ones stay until the end.
		empty, err := s.rig.NewDatabase(ctx)
		if err != nil {
			return err
		}
		empties = append(empties, empty)
		var runs [2][]bench.Run
		step := func(i int, on bench.Database) func() error {
			return func() error {
				return s.on(ctx, on, s.hookledger, func(subject *bench.Subject) (err error) {
					runs[i], err = s.measure(ctx, subject, bench.Load{Source: bench.Live, Connections: bench.Connections, Duration: each})
					return err
				})
			}
		}
		if err := alternating(round, step(0, database), step(1, empty)); err != nil {
			return err
		}
		rate.add(runs[0][0].FinishedPerSecond(), runs[1][0].FinishedPerSecond())
	}
	s.report.compare(measure, "empty", "%.0f", rate, t)
	for _, empty := range empties {
		if err := empty.Drop(ctx); err != nil {
			return err
		}
	}
	return nil
}
