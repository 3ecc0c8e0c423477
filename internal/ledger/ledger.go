package ledger

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/config"
)

const (
	flushEvery   = time.Second
	flushTimeout = 5 * time.Second
)

// Options are what a Ledger works with.
type Options struct {
	// Pool serves everything but the receiver.
	Pool *pgxpool.Pool
	// ReceiverPool serves Claim alone, so that nothing else can use up its connections. It defaults to Pool.
	ReceiverPool *pgxpool.Pool
	Settings     *config.Live
	Log          *slog.Logger
}

// A Ledger is safe for use by many goroutines, and any number of processes may share its database.
type Ledger struct {
	pool, receiverPool *pgxpool.Pool
	settings           *config.Live
	log                *slog.Logger

	claims   claimQueue
	recent   recents
	tally    tally
	archives archiveCache
	queued   func(destination string)
}

// New returns a Ledger. It touches no database.
func New(options Options) *Ledger {
	if options.ReceiverPool == nil {
		options.ReceiverPool = options.Pool
	}
	return &Ledger{
		pool: options.Pool, receiverPool: options.ReceiverPool, settings: options.Settings, log: options.Log,
		queued: func(string) {},
	}
}

// OnQueued names who is told, after the commit, that a destination has new work. It is a hint that saves waiting for
// the next poll, and must not block. Call it before the first claim.
func (l *Ledger) OnQueued(hint func(destination string)) { l.queued = hint }

// Run writes the rollups and refusals every second until ctx ends.
func (l *Ledger) Run(ctx context.Context) {
	tick := time.NewTicker(flushEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			l.recent.expire()
			l.flushOrWarn()
		}
	}
}

// Close writes what has been counted since the last time. The pools are the caller's to close.
func (l *Ledger) Close() { l.flushOrWarn() }

// flushOrWarn is never cancelled, since a write that is cut off may have been committed and would be counted again.
func (l *Ledger) flushOrWarn() {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	if err := l.Flush(ctx); err != nil {
		l.log.Warn("traffic figures are not written yet", "error", err)
	}
}
