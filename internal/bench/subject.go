package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/bench/benchdb"
	"github.com/hookledger/hookledger/internal/db"
)

// The sources of Hookledger's settings here. Events sent to Held wait for a destination that is paused; those sent to
// Live go to the sink.
const (
	Live = "live"
	Held = "held"
)

// Workers is how many deliveries a receiver under measurement may have in flight.
const Workers = 128

// Everything is on: ordering with stale events skipped, signing, and indexing.
const settings = `
[sources.live]
%[4]s
secrets = [%[1]q]
[sources.held]
provider = "stripe"
secrets = [%[1]q]
[destinations.live]
%[5]s
concurrency = %[3]d
[destinations.held]
url = %[2]q
[routes.live]
source = "live"
steps = ["live"]
stale = "skip"
%[6]s
[routes.held]
source = "held"
steps = ["held"]
`

// A Variant changes Live. Source replaces its provider, Destination its URL, and Route is added to its route. Each is TOML.
type Variant struct{ Source, Destination, Route string }

// A Subject is a receiver that is running on one of a Rig's databases.
type Subject struct {
	*Process
	Pool *pgxpool.Pool
	// SettingsFile is Hookledger's; a baseline has none.
	SettingsFile string
	// Finished reports whether all that has been received is dealt with.
	Finished func(context.Context) (bool, error)

	sink *Sink
}

// Start runs any receiver on the database.
func (d Database) Start(ctx context.Context, program string, args ...string) (*Subject, error) {
	process, err := StartProcess(ctx, program, append(args, "--database-url", d.URL)...)
	if err != nil {
		return nil, err
	}
	pool, err := db.Open(ctx, d.URL, 4)
	if err != nil {
		return nil, errors.Join(err, process.Stop())
	}
	return &Subject{Process: process, Pool: pool, sink: d.rig.Sink}, nil
}

// StartHookledger runs the given binary's serve command on the database.
func (d Database) StartHookledger(ctx context.Context, binary string, live Variant) (*Subject, error) {
	live.Source = cmp.Or(live.Source, `provider = "stripe"`)
	live.Destination = cmp.Or(live.Destination, fmt.Sprintf("url = %q\nsecret = 'whsec_YmVuY2htYXJrLXNpZ25pbmctc2VjcmV0'", d.rig.Sink.URL()))
	file := filepath.Join(d.rig.dir, "hookledger.toml")
	if err := os.WriteFile(file, fmt.Appendf(nil, settings, Secret, d.rig.Sink.URL(), Workers, live.Source, live.Destination, live.Route), 0o600); err != nil {
		return nil, err
	}
	s, err := d.Start(ctx, binary, "serve", "--config", file)
	if err != nil {
		return nil, err
	}
	queries := db.New(s.Pool)
	s.SettingsFile = file
	s.Finished = func(ctx context.Context) (bool, error) {
		left, err := benchdb.New(s.Pool).WorkLeft(ctx, Live)
		return !left.Deliveries && !left.Unindexed, err
	}
	if err := errors.Join(queries.RegisterDestination(ctx, Held), queries.SetPaused(ctx, db.SetPausedParams{Name: Held, Paused: true})); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	return s, nil
}

// Stop ends the receiver.
func (s *Subject) Stop() error {
	s.Pool.Close()
	return s.Process.Stop()
}

// A Run is what came of one load.
type Run struct {
	Answers
	// Total is the time until everything had also been delivered, recorded and indexed.
	Total time.Duration
}

// FinishedPerSecond is the rate from end to end.
func (r Run) FinishedPerSecond() float64 { return float64(r.Count) / r.Total.Seconds() }

// Measure sends a load and waits until the receiver has finished with it. New events sent to Live must reach the sink.
func (s *Subject) Measure(ctx context.Context, load Load) (Run, error) {
	began, before := time.Now(), s.sink.Calls()
	answers, err := load.Send(ctx, s.Address)
	if err != nil {
		return Run{}, err
	}
	err = s.await(ctx, func() (bool, error) {
		if load.Source == Live && load.Storm == 0 && s.sink.Calls()-before < int64(answers.Count) {
			return false, nil
		}
		return s.Finished(ctx)
	})
	return Run{Answers: answers, Total: time.Since(began)}, err
}

// WarmUp opens the receiver's connections and has its statements prepared, so that no measure pays for that.
func (s *Subject) WarmUp(ctx context.Context, source string) (Run, error) {
	return s.Measure(ctx, Load{Source: source, Connections: Connections, Events: 1000})
}

// DrainHeld resumes the paused destination, and returns how long it takes to be sent that many events.
func (s *Subject) DrainHeld(ctx context.Context, events int) (time.Duration, error) {
	began, before := time.Now(), s.sink.Calls()
	err := db.New(s.Pool).SetPaused(ctx, db.SetPausedParams{Name: Held})
	if err == nil {
		err = s.await(ctx, func() (bool, error) { return s.sink.Calls()-before >= int64(events), nil })
	}
	return time.Since(began), err
}
