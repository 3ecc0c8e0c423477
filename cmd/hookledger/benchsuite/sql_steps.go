package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/bench"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/loop"
)

const (
	distance   = 2 * time.Millisecond // A round trip.
	userSchema = `CREATE TABLE public.credits (event_id text, amount bigint);
		CREATE FUNCTION public.give_credit(e jsonb) RETURNS void LANGUAGE plpgsql AS $$
		BEGIN INSERT INTO public.credits VALUES (e ->> 'event_id', (e #>> '{payload,data,object,amount}')::bigint); END $$`
)

// sqlSteps compares SQL steps on a database that is some way off with those on a local one.
func (s *suite) sqlSteps(ctx context.Context) error {
	var rate comparison
	for round := range s.Rounds {
		var far, near float64
		err := alternating(round,
			func() (err error) { far, err = s.stepRate(ctx, distance); return err },
			func() (err error) { near, err = s.stepRate(ctx, 0); return err })
		if err != nil {
			return err
		}
		rate.add(far, near)
	}
	s.report.compare(fmt.Sprintf("SQL steps per second, with the database %s away", distance), "local", "%.0f", rate, atLeast(0.6))
	return nil
}

// stepRate holds events for a function, and returns the rate at which a process that has not seen them works them off.
func (s *suite) stepRate(ctx context.Context, away time.Duration) (rate float64, err error) {
	events := s.Events / 250
	start := s.hookledgerWith(bench.Variant{Destination: `function = "public.give_credit"`})
	pause := func(subject *bench.Subject, paused bool) error {
		return db.New(subject.Pool).SetPaused(ctx, db.SetPausedParams{Name: bench.Live, Paused: paused})
	}
	err = s.inNewDatabase(ctx, func(database bench.Database) error {
		err := s.on(ctx, database, start, func(subject *bench.Subject) error {
			_, err := subject.Pool.Exec(ctx, userSchema)
			if err = errors.Join(err, db.New(subject.Pool).RegisterDestination(ctx, bench.Live), pause(subject, true)); err != nil {
				return err
			}
			if _, err = (bench.Load{Source: bench.Live, Connections: bench.Connections, Events: events}).Send(ctx, subject.Address); err != nil {
				return err
			}
			return awaitNone(ctx, subject, "hookledger.index_queue")
		})
		if err != nil {
			return err
		}
		if away > 0 {
			link, err := bench.NewLink(ctx, database.URL, away)
			if err != nil {
				return err
			}
			defer link.Close()
			database.URL = link.URL
		}
		return s.on(ctx, database, start, func(subject *bench.Subject) error {
			if err := errors.Join(pause(subject, false), awaitNone(ctx, subject, "hookledger.queue")); err != nil {
				return err
			}
			err := subject.Pool.QueryRow(ctx, "SELECT count(*) / extract(epoch FROM max(applied_at) - min(applied_at)) FROM hookledger.effects").Scan(&rate)
			s.log.Info("called", "away", away, "rate", int(rate))
			return err
		})
	})
	return rate, err
}

func awaitNone(ctx context.Context, subject *bench.Subject, table string) error {
	for loop.Sleep(ctx, 250*time.Millisecond) == nil {
		var left bool
		if err := subject.Pool.QueryRow(ctx, "SELECT EXISTS (SELECT FROM "+table+")").Scan(&left); err != nil || !left {
			return err
		}
	}
	return ctx.Err()
}
