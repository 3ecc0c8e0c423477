package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/hookledger/hookledger/internal/bench"
)

// pruneRate is the steady load under which pruning is measured, in events a second.
const pruneRate = 1000

// held measures delivery and the console beside a backlog that waits for a paused destination.
func (s *suite) held(ctx context.Context) error {
	count := s.Events * 15 / 100
	return s.inNewDatabase(ctx, func(database bench.Database) error {
		err := s.on(ctx, database, s.hookledger, func(subject *bench.Subject) error {
			if _, err := s.measure(ctx, subject, bench.Load{Source: bench.Held, Connections: bench.Connections, Events: count}); err != nil {
				return err
			}
			for _, viewers := range []int{0, dashboards} {
				closeAll, err := openDashboards(ctx, subject, viewers)
				if err != nil {
					return err
				}
				times, err := s.timePages(ctx, subject, bench.Held)
				if err = errors.Join(err, closeAll()); err != nil {
					return err
				}
				slowest := times.slowest()
				s.report.add(fmt.Sprintf("Slowest page with %d held and %d dashboards open (`%s`)", count, viewers, slowest.path),
					fmt.Sprintf("%.0f ms", slowest.ms), "", "", fmt.Sprintf("under %d ms", pageTarget), slowest.ms < pageTarget)
			}
			return nil
		})
		if err != nil {
			return err
		}
		return s.againstEmpty(ctx, database, fmt.Sprintf("Delivered per second with %d held", count), s.Duration, atLeast(0.8))
	})
}

// pages is the first part of large, alone.
func (s *suite) pages(ctx context.Context) error {
	return s.inNewDatabase(ctx, func(database bench.Database) error { _, err := s.growAndTimePages(ctx, database); return err })
}

func (s *suite) growAndTimePages(ctx context.Context, database bench.Database) (h history, err error) {
	err = s.on(ctx, database, s.hookledger, func(subject *bench.Subject) (err error) {
		if h, err = s.newHistory(ctx, subject); err != nil {
			return err
		}
		var times [2]pageTimes
		for i, size := range []int{s.Events / 10, s.Events} {
			if err := h.growTo(ctx, subject, size); err != nil {
				return err
			}
			if times[i], err = s.timePages(ctx, subject, bench.Live); err != nil {
				return err
			}
		}
		s.comparePages(times[0], times[1])
		return nil
	})
	return h, err
}

// large measures a ledger that has grown: its pages, its rate, a prune and a replay.
func (s *suite) large(ctx context.Context) error {
	return s.inNewDatabase(ctx, func(database bench.Database) error {
		h, err := s.growAndTimePages(ctx, database)
		if err != nil {
			return err
		}
		// A new connection maps the indexes' pages as it meets them, so short rounds mostly measure a start.
		measure := fmt.Sprintf("Delivered per second with %d stored", s.Events)
		if err := s.againstEmpty(ctx, database, fmt.Sprintf("%s, in a process's first %s", measure, s.Duration), s.Duration, noTarget); err != nil {
			return err
		}
		if err := s.againstEmpty(ctx, database, measure, 4*s.Duration, atLeast(0.8)); err != nil {
			return err
		}
		if err := s.on(ctx, database, s.hookledger, func(subject *bench.Subject) error { return s.prune(ctx, database, subject, h) }); err != nil {
			return err
		}
		return s.on(ctx, database, s.hookledger, func(subject *bench.Subject) error { return s.replay(ctx, database, subject, h) })
	})
}

// command runs one of Hookledger's own commands beside the server, as an operator would.
func (s *suite) command(ctx context.Context, database bench.Database, subject *bench.Subject, args ...string) error {
	args = append(args, "--config", subject.SettingsFile, "--database-url", database.URL)
	if said, err := exec.CommandContext(ctx, s.binary, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("hookledger %s: %w\n%s", args[0], err, said)
	}
	return nil
}

func (s *suite) replay(ctx context.Context, database bench.Database, subject *bench.Subject, h history) error {
	began, before := time.Now(), s.rig.Sink.Calls()
	err := s.command(ctx, database, subject, "replay", bench.Live, "--status", "settled", "--reason", "benchmark",
		"--from", h.timeAt(0.95).Format(time.RFC3339), "--to", h.timeAt(1).Format(time.RFC3339))
	if err != nil {
		return err
	}
	sent := s.rig.Sink.Calls() - before
	s.report.memory(fmt.Sprintf("Peak resident memory in a replay of %d, at %.0f a second", sent, float64(sent)/time.Since(began).Seconds()),
		subject.PeakMemory())
	return nil
}

func (s *suite) prune(ctx context.Context, database bench.Database, subject *bench.Subject, h history) error {
	steady := bench.Load{Source: bench.Live, Connections: bench.Connections, Rate: pruneRate, Duration: 12 * s.Duration}
	calm, err := s.measure(ctx, subject, steady)
	if err != nil {
		return err
	}
	var old, left int
	const countOld = "SELECT count(*) FROM hookledger.bodies WHERE received_at < $1"
	cutoff := h.timeAt(0.1)
	if err := subject.Pool.QueryRow(ctx, countOld, cutoff).Scan(&old); err != nil {
		return err
	}
	var (
		pruned   = make(chan struct{})
		pruneErr error
	)
	go func() {
		defer close(pruned)
		pruneErr = s.command(ctx, database, subject, "prune", "--yes", "--older-than", time.Since(cutoff).Round(time.Second).String())
	}()
	steady.Duration, steady.Until = 0, pruned
	during, err := subject.Measure(ctx, steady)
	if <-pruned; err != nil || pruneErr != nil {
		return errors.Join(err, pruneErr)
	}
	if err := subject.Pool.QueryRow(ctx, countOld, cutoff).Scan(&left); err != nil {
		return err
	}
	var p99 comparison
	p99.add(ms(during.P99), ms(calm[0].P99))
	s.report.compare(fmt.Sprintf("p99 at %d a second while %d bodies are pruned, in %s", pruneRate, old-left, during.Elapsed.Round(time.Second)),
		"before", "%.1f ms", p99, atMost(2))
	return nil
}
