package ledger

import (
	"context"
	"time"

	"github.com/hookledger/hookledger/internal/provider"
)

// batchTimeout frees a committer from a database that hangs. Its callers have given up long before.
const batchTimeout = 15 * time.Second

// Claim records an arrival and returns once that is durable. Arrivals that come while a batch is in flight share the
// next commit; a lone one goes at once. If ctx ends first the arrival may still be stored, and then its next copy is a
// duplicate. The body must not be changed afterwards.
func (l *Ledger) Claim(ctx context.Context, arrival Arrival) (Claimed, error) {
	w := waiter{claim: newClaim(arrival), abandoned: ctx.Done(), done: make(chan struct{})}
	w.memorable = arrival.At.IsZero()
	if committer, idle := l.claims.add(w); idle {
		go l.commitWaiting(context.WithoutCancel(ctx), committer)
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

// commitWaiting commits batch after batch until it is not needed.
func (l *Ledger) commitWaiting(ctx context.Context, committer int) {
	for {
		waiters := l.claims.take(committer)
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
