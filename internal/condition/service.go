package condition

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/gap"
	"github.com/hookledger/hookledger/internal/payments"
	"github.com/hookledger/hookledger/internal/replay"
	"github.com/hookledger/hookledger/internal/retention"
	"github.com/hookledger/hookledger/internal/traffic"
)

// Options are what a Service reads.
type Options struct {
	Pool       *pgxpool.Pool
	Settings   *config.Live
	Traffic    *traffic.Service
	Deliveries *delivery.Actions
	Replays    *replay.Service
	Gaps       *gap.Service
	Payments   *payments.Service
	Retention  *retention.Service
}

// A Service is safe for concurrent use.
type Service struct {
	Options

	lullsMu sync.Mutex
	lulls   map[string]lulls
}

// New touches no database.
func New(options Options) *Service { return &Service{Options: options, lulls: map[string]lulls{}} }

// A Query is what a check starts from.
type Query struct {
	// Now is the database's.
	Now      time.Time
	Settings *config.Settings
	// Zone is the one in which texts give times.
	Zone *time.Location
	// Known reports whether an alert of the check's kind stands. Some conditions take more to begin than to go on.
	Known func(About) bool
}

// A Check finds every condition of one kind. It is cheap enough to run every few seconds, whatever the backlog.
type Check struct {
	Kind  Kind
	title string
	find  func(*Service, context.Context, Query) ([]Condition, error)
	// Patience is how long a condition must last to raise an alert, and Calm how long it must stay away to clear it.
	Patience, Calm time.Duration
}

// Checks lists the kinds that raise alerts, the gravest first. A row here is all that a kind needs to reach the
// dashboard, the alert URL and the metrics.
func Checks() []Check {
	return []Check{
		{Kind: CitusWorker, title: "A Citus worker does not answer", find: (*Service).findSilentWorkers, Patience: 5 * time.Second},
		{Kind: Breaker, title: "A destination is held", find: (*Service).findBreakers},
		// A breaker that opens tells the same story better, so it is given time to.
		{Kind: Failing, title: "A destination is failing", find: (*Service).findFailing, Patience: time.Minute, Calm: 10 * time.Second},
		{Kind: Dead, title: "Deliveries are dead", find: (*Service).findDead},
		// A long line that is moving has moments in which its head is in flight.
		{Kind: Stuck, title: "Work is stuck", find: (*Service).findStuck, Calm: 10 * time.Second},
		// When the database comes back, a heartbeat can be written before the other services have had their next round.
		{Kind: Stalled, title: "A background service has stalled", find: (*Service).findStalled, Patience: 5 * time.Second},
		{Kind: Refused, title: "Signatures are refused", find: (*Service).findRefused},
		{Kind: Silent, title: "A source is silent", find: (*Service).findSilent},
		{Kind: Missed, title: "Webhooks may have been missed", find: (*Service).findMissed},
		{Kind: Reconcile, title: "Reconciling keeps failing", find: (*Service).findFailingReconciles},
		// Processes disagree during every roll-out.
		{Kind: Settings, title: "Processes disagree on the settings", find: (*Service).findDisagreement, Patience: time.Minute},
		{Kind: DisputeDue, title: "A dispute's evidence is due", find: (*Service).findDisputesDue},
		{Kind: Conflict, title: "Copies conflict", find: (*Service).findConflicts},
		// While two versions are mixed, the latest few may all be in the old one.
		{Kind: APIVersion, title: "A source's API version has changed", find: (*Service).findAPIVersions, Calm: 10 * time.Minute},
	}
}

// Find runs one check.
func (s *Service) Find(ctx context.Context, check Check, at Query) ([]Condition, error) {
	found, err := check.find(s, ctx, at)
	if err != nil {
		return nil, fmt.Errorf("checking for %s: %w", check.Kind, err)
	}
	for i := range found {
		if found[i].Kind = check.Kind; found[i].Title == "" {
			found[i].Title = check.title
		}
	}
	return found, nil
}

func (q Query) sourcesOf(destination string) (sources []string) {
	for _, route := range q.Settings.Routes {
		if slices.Contains(route.Steps, destination) && !slices.Contains(sources, route.Source) {
			sources = append(sources, route.Source)
		}
	}
	return sources
}
