package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hookledger/hookledger/internal/bench"
	"github.com/hookledger/hookledger/internal/loop"
)

const (
	backlogEntities = 2003
	dashboards      = 30
	dashboardEvery  = 2 * time.Second
)

// backlog measures how fast held events drain when their versions arrived shuffled, and while dashboards are open.
func (s *suite) backlog(ctx context.Context) error {
	count := s.Events / 25
	var shuffled, watched comparison
	for round := range s.Rounds {
		var rates [3]float64
		step := func(i int, shuffle bool, viewers int) func() error {
			return func() (err error) {
				load := bench.Load{Source: bench.Held, Connections: bench.Connections, Events: count, Entities: backlogEntities, Shuffled: shuffle}
				rates[i], err = s.drain(ctx, load, viewers)
				return err
			}
		}
		if err := alternating(round, step(0, true, 0), step(1, false, 0), step(2, false, dashboards)); err != nil {
			return err
		}
		shuffled.add(rates[0], rates[1])
		watched.add(rates[2], rates[1])
	}
	s.report.compare(fmt.Sprintf("Drained per second, of %d held whose versions arrived shuffled", count), "in order", "%.0f", shuffled, atLeast(0.7))
	s.report.compare(fmt.Sprintf("Drained per second with %d dashboards open", dashboards), "none", "%.0f", watched, atLeast(0.8))
	return nil
}

// drain holds a load, and returns the rate at which it is then delivered.
func (s *suite) drain(ctx context.Context, load bench.Load, viewers int) (rate float64, err error) {
	err = s.inNewDatabase(ctx, func(database bench.Database) error {
		return s.on(ctx, database, s.hookledger, func(subject *bench.Subject) error {
			if _, err := subject.Measure(ctx, load); err != nil {
				return err
			}
			closeAll, err := openDashboards(ctx, subject, viewers)
			if err != nil {
				return err
			}
			took, err := subject.DrainHeld(ctx, load.Events)
			rate = float64(load.Events) / took.Seconds()
			s.log.Info("drained", "shuffled", load.Shuffled, "dashboards", viewers, "rate", int(rate))
			return errors.Join(err, closeAll())
		})
	})
	return rate, err
}

// openDashboards has that many dashboards poll, until closeAll.
func openDashboards(ctx context.Context, subject *bench.Subject, viewers int) (closeAll func() error, err error) {
	watching, stop := context.WithCancel(ctx)
	poll, err := signIn(watching, subject, "dashboard")
	if err != nil {
		stop()
		return nil, err
	}
	var tabs errgroup.Group
	for i := range viewers {
		tabs.Go(func() error {
			for pause := dashboardEvery * time.Duration(i) / dashboards; loop.Sleep(watching, pause) == nil; pause = dashboardEvery {
				if err := poll("/"); err != nil && watching.Err() == nil {
					return err
				}
			}
			return nil
		})
	}
	return func() error { stop(); return tabs.Wait() }, nil
}
