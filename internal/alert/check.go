package alert

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/db"
)

const (
	// keepUnsent is how long a cleared alert waits for the alert URL to take its messages.
	keepUnsent = 24 * time.Hour
	maxText    = 1000
)

// A cause is one thing that is wrong, as a check finds it.
type cause struct{ subject, source, text, allClear, path string }

// A scene is what a check starts from.
type scene struct {
	// now is the database's.
	now time.Time
	// known holds the subjects of this kind that have been found and have not cleared.
	known map[string]bool
}

// A check finds every cause of one kind.
type check struct {
	kind Kind
	find func(context.Context, scene) ([]cause, error)
	// patience is how long a cause must last to be raised, and calm how long it must stay away to be cleared.
	patience, calm time.Duration
}

func (r *runner) checks() []check {
	return []check{
		{kind: Dead, find: r.findDead},
		{kind: Conflict, find: r.findConflicts},
		{kind: Breaker, find: r.findBreakers},
		// A long line that is moving has moments in which its head is in flight.
		{kind: Stuck, find: r.findStuck, calm: 10 * time.Second},
		{kind: Refused, find: r.findRefused},
		{kind: Silent, find: r.findSilent},
		{kind: Missed, find: r.findMissed},
		{kind: Reconcile, find: r.findFailingReconciles},
		// Processes disagree during every roll-out.
		{kind: Settings, find: r.findDisagreement, patience: time.Minute},
	}
}

// check runs every check, if this process is the watcher. One that fails leaves its own alerts as they are, and holds up
// no other kind.
func (r *runner) check(ctx context.Context) error {
	if !r.watching.Load() {
		return nil
	}
	now, known, err := r.survey(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, c := range r.checks() {
		if err := r.runCheck(ctx, c, scene{now: now, known: known[c.kind]}); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.kind, err))
		}
	}
	return errors.Join(failures...)
}

func (r *runner) survey(ctx context.Context) (now time.Time, known map[Kind]map[string]bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	keep := keepUnsent
	if r.Settings.Load().Alerts.URL == "" {
		keep = 0
	}
	var rows []db.ListUnclearedAlertsRow
	err = db.Pipeline(ctx, r.WatchPool,
		func(q *db.Queries) error { return q.ForgetAlerts(ctx, keep) },
		func(q *db.Queries) (err error) { now, err = q.Now(ctx); return err },
		func(q *db.Queries) (err error) { rows, err = q.ListUnclearedAlerts(ctx); return err })
	known = map[Kind]map[string]bool{}
	for _, row := range rows {
		if known[Kind(row.Kind)] == nil {
			known[Kind(row.Kind)] = map[string]bool{}
		}
		known[Kind(row.Kind)][row.Subject] = true
	}
	return now, known, err
}

func (r *runner) runCheck(ctx context.Context, c check, at scene) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	causes, err := c.find(ctx, at)
	if err != nil || len(causes)+len(at.known) == 0 {
		return err
	}
	p := db.RecordCausesParams{Watcher: r.Name, Kind: string(c.kind), Patience: c.patience, Calm: c.calm, Subjects: []string{}}
	for _, found := range causes {
		p.Subjects = append(p.Subjects, found.subject)
		p.Sources = append(p.Sources, found.source)
		p.Texts = append(p.Texts, db.Text(found.text, maxText))
		p.AllClears = append(p.AllClears, db.Text(found.allClear, maxText))
		p.Paths = append(p.Paths, found.path)
	}
	return db.New(r.WatchPool).RecordCauses(ctx, p)
}
