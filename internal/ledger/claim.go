package ledger

import (
	"context"
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/provider"
)

const (
	// Committers is how many batches of claims may be in flight. A second one works while the first waits for the disk.
	Committers = 2

	maxBatch      = 256
	maxBatchBytes = 4 << 20
	// batchTimeout frees a committer from a database that hangs. Its callers have given up long before.
	batchTimeout = 15 * time.Second
)

// A waiter is a claim whose caller waits for its commit.
type waiter struct {
	*claim
	abandoned <-chan struct{}
	done      chan struct{}
}

// claimQueue gathers the claims that arrive while others are being committed.
type claimQueue struct {
	mu         sync.Mutex
	waiting    []waiter
	committers int
}

// Claim records an arrival and returns once that is durable. Arrivals that come while a batch is in flight share the
// next commit; a lone one goes at once. If ctx ends first the arrival may still be stored, and then its next copy is a
// duplicate.
func (l *Ledger) Claim(ctx context.Context, arrival Arrival) (Claimed, error) {
	w := waiter{claim: newClaim(arrival), abandoned: ctx.Done(), done: make(chan struct{})}
	if l.claims.add(w) {
		go l.commitWaiting(context.WithoutCancel(ctx))
	}
	select {
	case <-w.done:
		return w.result, w.err
	case <-ctx.Done():
		l.claims.dropAbandoned()
		return Claimed{}, ctx.Err()
	}
}

// ClaimAll records many arrivals, in order, on connections that are not the receiver's. After an error some may be
// stored and others not; claiming them again is safe.
func (l *Ledger) ClaimAll(ctx context.Context, arrivals []Arrival) ([]Claimed, error) {
	results := make([]Claimed, 0, len(arrivals))
	for len(arrivals) > 0 {
		batch := make([]*claim, batchSize(len(arrivals), func(i int) int { return len(arrivals[i].Body) }))
		for i := range batch {
			batch[i] = newClaim(arrivals[i])
		}
		l.commit(ctx, l.pool, batch)
		for _, c := range batch {
			if c.err != nil {
				return results, c.err
			}
			results = append(results, c.result)
		}
		arrivals = arrivals[len(batch):]
	}
	return results, nil
}

// Known returns the ledger id of each identity, or 0 where the source has no such event.
func (l *Ledger) Known(ctx context.Context, source string, identities []provider.Identity) ([]int64, error) {
	keys := make([][]byte, len(identities))
	for i, identity := range identities {
		keys[i] = eventKey(source, identity.Tenant, identity.EventID)
	}
	firsts, err := readFirsts(ctx, l.pool, keys)
	if err != nil {
		return nil, err
	}
	ids := make([]int64, len(keys))
	for i, key := range keys {
		ids[i] = firsts[string(key)].ID
	}
	return ids, nil
}

// commitWaiting commits batch after batch until nobody waits.
func (l *Ledger) commitWaiting(ctx context.Context) {
	for {
		waiters := l.claims.take()
		if len(waiters) == 0 {
			return
		}
		batch := make([]*claim, len(waiters))
		for i, w := range waiters {
			batch[i] = w.claim
		}
		batchCtx, cancel := context.WithTimeout(ctx, batchTimeout)
		l.commit(batchCtx, l.receiverPool, batch)
		cancel()
		for _, w := range waiters {
			close(w.done)
		}
	}
}

// add queues w and reports whether the caller must start a committer.
func (q *claimQueue) add(w waiter) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, w)
	if q.committers == Committers {
		return false
	}
	q.committers++
	return true
}

// take returns the next batch. When that is empty, the calling committer has ended.
func (q *claimQueue) take() []waiter {
	q.mu.Lock()
	defer q.mu.Unlock()
	size := batchSize(len(q.waiting), func(i int) int { return len(q.waiting[i].Body) })
	if size == 0 {
		q.committers--
	}
	batch := q.waiting[:size]
	q.waiting = append([]waiter(nil), q.waiting[size:]...)
	return batch
}

// dropAbandoned lets go of the bodies that nobody waits for, which would pile up while the database hangs.
func (q *claimQueue) dropAbandoned() {
	q.mu.Lock()
	defer q.mu.Unlock()
	var kept []waiter
	for _, w := range q.waiting {
		select {
		case <-w.abandoned:
		default:
			kept = append(kept, w)
		}
	}
	q.waiting = kept
}

// batchSize returns how many of the first available bodies fit one batch. A body too large for any goes alone.
func batchSize(available int, bodySize func(int) int) int {
	size, bytes := 0, 0
	for size < min(available, maxBatch) {
		if bytes += bodySize(size); bytes > maxBatchBytes && size > 0 {
			break
		}
		size++
	}
	return size
}
