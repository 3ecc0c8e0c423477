package intake

import (
	"context"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/traffic"
)

// An Intake is safe for use by many goroutines, and any number of processes may share its database.
type Intake struct {
	pool, receiverPool *pgxpool.Pool
	traffic            *traffic.Service

	small, large *claimQueue
	runners      runners
	recent       recents
	queued       func(destinationID string)
	besideOlder  atomic.Bool
}

// New returns an Intake. It touches no database. receiverPool serves Claim alone, so that nothing else can use up its
// connections.
func New(pool, receiverPool *pgxpool.Pool, t *traffic.Service) *Intake {
	return &Intake{
		pool: pool, receiverPool: receiverPool, traffic: t, queued: func(string) {},
		runners: make(runners), small: newClaimQueue(smallCommitters), large: newClaimQueue(largeCommitters),
	}
}

// OnQueued names who is told, after the commit, that a destination has new work. It is a hint that saves waiting for
// the next poll, and must not block. Call it before the first claim.
func (in *Intake) OnQueued(hint func(destinationID string)) { in.queued = hint }

// Forgetting is the loop that frees the memory of events that are no longer recent.
func (in *Intake) Forgetting() loop.Loop {
	return loop.Loop{Name: "forgetting recent events", Every: recentAge / 2, Round: func(context.Context) error {
		in.recent.expire()
		return nil
	}}
}
