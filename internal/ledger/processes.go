package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/db"
)

const (
	// HeartbeatEvery is how often a serving process says that it is there.
	HeartbeatEvery = 3 * time.Second
	// HeartbeatPatience is the silence after which a process counts as gone.
	HeartbeatPatience = 15 * time.Second
)

// A Process is one unbroken stretch in which a serving process could reach the database.
type Process struct {
	// Name is also the worker's name on its attempts.
	Name            string
	UpSince, SeenAt time.Time
	Version         string
	SettingsHash    string
	Alive           bool
}

// Heartbeat records that this process is serving, until ctx ends, and then that it has stopped.
func (l *Ledger) Heartbeat(ctx context.Context, name, version string) {
	tick := time.NewTicker(HeartbeatEvery)
	defer tick.Stop()
	for {
		stopped := ctx.Err() != nil
		beatCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), HeartbeatEvery)
		err := db.New(l.pool).Heartbeat(beatCtx, db.HeartbeatParams{
			Name: name, Version: version, SettingsHash: l.settings.Load().Hash, Stopped: stopped, Patience: HeartbeatPatience,
		})
		cancel()
		if err != nil {
			l.log.Warn("the heartbeat is not recorded", "error", err)
		}
		if stopped {
			return
		}
		select {
		case <-ctx.Done():
		case <-tick.C:
		}
	}
}

// Processes returns the stretches that reach past since, oldest first.
func (l *Ledger) Processes(ctx context.Context, since time.Time) ([]Process, error) {
	rows, err := db.New(l.pool).ProcessesSince(ctx, db.ProcessesSinceParams{Since: since, Patience: HeartbeatPatience})
	if err != nil {
		return nil, fmt.Errorf("reading heartbeats: %w", err)
	}
	processes := make([]Process, len(rows))
	for i, row := range rows {
		processes[i] = Process(row)
	}
	return processes, nil
}
