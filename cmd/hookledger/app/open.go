package app

import (
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/alert"
	"github.com/hookledger/hookledger/internal/condition"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/gap"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/payments"
	"github.com/hookledger/hookledger/internal/privacy"
	"github.com/hookledger/hookledger/internal/registry"
	"github.com/hookledger/hookledger/internal/replay"
	"github.com/hookledger/hookledger/internal/retention"
	"github.com/hookledger/hookledger/internal/seal"
	"github.com/hookledger/hookledger/internal/search"
	"github.com/hookledger/hookledger/internal/setup"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/internal/traffic"
	"github.com/hookledger/hookledger/web/services"
)

// Each part has connections of its own, opened as they are needed, so that none can starve another.
const (
	sharedConns   = 12
	receiverConns = intake.Committers + 2
	workerConns   = 8
)

// Services are the program's parts on an open database, with nothing running. Commands other than serve need no more.
type Services struct {
	*services.Set
	receiverPool, workerPool, functionPool *pgxpool.Pool
}

// Open migrates the database and builds the services.
func Open(ctx context.Context, databaseURL string, settings *config.Settings, keys seal.Keys, log *slog.Logger) (*Services, error) {
	if err := db.Migrate(ctx, databaseURL); err != nil {
		return nil, err
	}
	s := &Services{Set: &services.Set{Settings: config.NewLive(settings), Loops: loop.NewRunner(log), Log: log}}
	for pool, size := range map[**pgxpool.Pool]int32{
		&s.Pool: sharedConns, &s.receiverPool: receiverConns, &s.workerPool: workerConns, &s.functionPool: delivery.FunctionConns,
	} {
		opened, err := db.Open(ctx, databaseURL, size)
		if err != nil {
			return nil, err // The URL is at fault, so this is the first pool and none is open.
		}
		*pool = opened
	}
	s.Setup = setup.New(s.Pool, s.Settings, keys, log)
	s.Traffic = traffic.New(s.Pool, s.Settings, log)
	s.Intake = intake.New(s.Pool, s.receiverPool, s.Traffic)
	s.Ledger = ledger.New(s.Pool, s.Settings)
	s.Deliveries = delivery.New(s.Pool, s.Settings, s.Ledger)
	s.Staff = staff.New(s.Pool)
	s.Search = search.New(s.Pool, s.Settings, s.Ledger, s.Intake, payments.Track, log)
	s.Payments = payments.New(s.Pool, s.Settings, s.Ledger)
	s.Replays = replay.New(s.Pool, s.Settings, s.Ledger, s.Intake, s.Deliveries, s.Loops, log)
	s.Gaps = gap.New(s.Pool, s.Settings, s.Replays, s.Loops)
	s.Retention = retention.New(s.Pool, s.Settings, s.Loops, log)
	s.Privacy = privacy.New(s.Pool, s.Settings, s.Ledger, s.Search, s.Retention)
	conditions := condition.New(condition.Options{
		Pool: s.Pool, Settings: s.Settings, Traffic: s.Traffic, Deliveries: s.Deliveries, Replays: s.Replays, Gaps: s.Gaps,
		Payments: s.Payments, Retention: s.Retention,
	})
	s.Alerts = alert.New(alert.Options{Pool: s.Pool, WatchPool: s.workerPool, Settings: s.Settings, Conditions: conditions, Loops: s.Loops, Log: log})
	if err := s.Intake.LookForOlderReleases(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close writes the last traffic figures and closes the connections.
func (s *Services) Close() {
	s.Traffic.Close()
	s.receiverPool.Close()
	s.workerPool.Close()
	s.functionPool.Close()
	s.Pool.Close()
}

// AdoptSettings is for a command that works on sources, routes or destinations: it adds those that are stored, and finds
// what their names stand for.
// It refuses a changed key rule, under which every known event would look new and be delivered again.
func (s *Services) AdoptSettings(ctx context.Context) error {
	return s.Setup.Start(ctx, registry.Options{})
}
