// Benchsuite measures Hookledger against its targets and two baselines, and prints the tables of docs/performance.md.
// It is a tool for working on Hookledger, and no part of the shipped binary.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/hookledger/hookledger/internal/bench"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var line struct {
		Run      suite           `cmd:"" default:"withargs" help:"Measure."`
		Baseline baselineCommand `cmd:"" hidden:""`
	}
	command := kong.Parse(&line, kong.BindTo(ctx, (*context.Context)(nil)), kong.BindTo(os.Stdout, (*io.Writer)(nil)))
	command.FatalIfErrorf(command.Run())
}

type suite struct {
	Only     []string      `enum:"speed,size,shaping,sql,held,backlog,pages,large" default:"speed,size,shaping,sql,held,backlog,large" help:"Which parts to run: ${enum}. large includes pages."`
	Rounds   int           `default:"5" help:"Rounds of each comparison."`
	Duration time.Duration `default:"5s" help:"How long each load runs."`
	Events   int           `default:"2000000" help:"Size of the large ledger. Of that, 15% is held, a 25th drained, a 20th replayed and a tenth pruned."`
	Dir      string        `help:"Where the throwaway database goes. Default: the temporary folder."`

	rig          *bench.Rig
	binary, self string
	log          *slog.Logger
	report       report
}

func (s *suite) Run(ctx context.Context, out io.Writer) (err error) {
	if s.Rounds < 1 || s.Duration <= 0 || s.Events < 1000 {
		return errors.New("--rounds and --duration must be above zero, and --events at least 1000")
	}
	s.log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	scratch, err := os.MkdirTemp("", "benchsuite-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	s.binary = filepath.Join(scratch, "hookledger")
	if said, err := exec.CommandContext(ctx, "go", "build", "-o", s.binary, "github.com/hookledger/hookledger/cmd/hookledger").CombinedOutput(); err != nil {
		return fmt.Errorf("building hookledger: %w\n%s", err, said)
	}
	if s.self, err = os.Executable(); err != nil {
		return err
	}
	if s.rig, err = bench.NewRig(ctx, s.Dir, s.log, "shared_preload_libraries = 'pg_stat_statements'"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.rig.Close()) }()

	defer s.report.print(out)
	for _, part := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"speed", s.speed}, {"size", s.size}, {"shaping", s.shaping}, {"sql", s.sqlSteps},
		{"held", s.held}, {"backlog", s.backlog}, {"pages", s.pages}, {"large", s.large},
	} {
		if slices.Contains(s.Only, part.name) {
			if err := part.run(ctx); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	return nil
}

// A starter runs one of the receivers on a database.
type starter func(context.Context, bench.Database) (*bench.Subject, error)

func (s *suite) hookledger(ctx context.Context, database bench.Database) (*bench.Subject, error) {
	return s.hookledgerWith(bench.Variant{})(ctx, database)
}

func (s *suite) hookledgerWith(live bench.Variant) starter {
	return func(ctx context.Context, database bench.Database) (*bench.Subject, error) {
		return database.StartHookledger(ctx, s.binary, live)
	}
}

// on starts a receiver for as long as use takes.
func (s *suite) on(ctx context.Context, database bench.Database, start starter, use func(*bench.Subject) error) error {
	subject, err := start(ctx, database)
	if err != nil {
		return err
	}
	return errors.Join(use(subject), subject.Stop())
}

// inNewDatabase makes a database for as long as use takes.
func (s *suite) inNewDatabase(ctx context.Context, use func(bench.Database) error) error {
	database, err := s.rig.NewDatabase(ctx)
	if err != nil {
		return err
	}
	return errors.Join(use(database), database.Drop(ctx))
}

// fresh runs loads in turn on a new, warmed-up receiver with an empty database.
func (s *suite) fresh(ctx context.Context, start starter, loads ...bench.Load) (runs []bench.Run, err error) {
	err = s.inNewDatabase(ctx, func(database bench.Database) error {
		return s.on(ctx, database, start, func(subject *bench.Subject) (err error) {
			runs, err = s.measure(ctx, subject, loads...)
			return err
		})
	})
	return runs, err
}

func (s *suite) measure(ctx context.Context, subject *bench.Subject, loads ...bench.Load) ([]bench.Run, error) {
	if _, err := subject.WarmUp(ctx, loads[0].Source); err != nil {
		return nil, err
	}
	runs := make([]bench.Run, len(loads))
	for i, load := range loads {
		run, err := subject.Measure(ctx, load)
		if err != nil {
			return nil, err
		}
		runs[i] = run
		s.log.Info("measured", "program", subject.Name, "source", load.Source, "connections", load.Connections, "storm", load.Storm,
			"answered", int(run.PerSecond()), "finished", int(run.FinishedPerSecond()), "median", run.Median, "p99", run.P99)
	}
	s.report.noteMemory(subject)
	return runs, nil
}

func (s *suite) load(source string) bench.Load {
	return bench.Load{Source: source, Connections: bench.Connections, Duration: s.Duration}
}
