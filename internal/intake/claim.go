package intake

import (
	"context"
	"time"

	"github.com/hookledger/hookledger/internal/loop"
)

// batchTimeout frees a committer from a database that hangs. Its callers have given up long before.
const batchTimeout = 15 * time.Second

// Claim records an arrival and returns once that is durable. Arrivals that come while a batch is in flight share the
// next commit; a lone one goes at once. If ctx ends first the arrival may still be stored, and then its next copy is a
// duplicate. The body must not be changed afterwards. While a large body waits, each commit ahead of it is
// reported with loop.Moved.
func (in *Intake) Claim(ctx context.Context, arrival Arrival) (Claimed, error) {
	claimed, err := in.ClaimTogether(ctx, []Arrival{arrival})
	if err != nil {
		return Claimed{}, err
	}
	return claimed[0], nil
}

// IsLarge reports whether a request's events wait in the queue of large claims.
func IsLarge(arrivals []Arrival) bool {
	return len(arrivals) > maxBatch || sizeOf(arrivals) > LargeBody
}

func sizeOf(arrivals []Arrival) (size int) {
	for i := range arrivals {
		size += len(arrivals[i].Body)
	}
	return size
}

// ClaimTogether is Claim for the events of one request. Those that are new are stored in one transaction, in order.
func (in *Intake) ClaimTogether(ctx context.Context, arrivals []Arrival) ([]Claimed, error) {
	if len(arrivals) == 0 {
		return nil, nil
	}
	w := waiter{size: sizeOf(arrivals), abandoned: ctx.Done(), moved: func() { loop.Moved(ctx) }, done: make(chan struct{})}
	filterBy := time.Now().Add(filterTime)
	for i, arrival := range arrivals {
		c := newClaim(arrival, filterBy)
		c.cacheable, c.follows = true, i > 0
		w.claims = append(w.claims, c)
	}
	queue := in.small
	if IsLarge(arrivals) {
		queue = in.large
	}
	if committer, idle := queue.add(w); idle {
		in.runners.run(func() { in.commitWaiting(context.WithoutCancel(ctx), queue, committer) })
	}
	select {
	case <-w.done:
	case <-ctx.Done():
		queue.dropAbandoned()
		return nil, ctx.Err()
	}
	results := make([]Claimed, len(w.claims))
	for i, c := range w.claims {
		if c.err != nil {
			return nil, c.err
		}
		results[i] = c.result
	}
	return results, nil
}

// ClaimAll records many arrivals, in order, on connections that are not the receiver's. After an error some may be
// stored and others not; claiming them again is safe.
func (in *Intake) ClaimAll(ctx context.Context, arrivals []Arrival) ([]Claimed, error) {
	results := make([]Claimed, 0, len(arrivals))
	for len(arrivals) > 0 {
		batch := make([]*claim, batchSize(len(arrivals), func(i int) (int, int) { return 1, len(arrivals[i].Body) }))
		filterBy := time.Now().Add(10 * filterTime) // Nobody is waiting for an answer.
		for i := range batch {
			batch[i] = newClaim(arrivals[i], filterBy)
		}
		in.commit(ctx, in.pool, batch)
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

// commitWaiting commits batch after batch until it is not needed.
func (in *Intake) commitWaiting(ctx context.Context, queue *claimQueue, committer int) {
	for {
		waiters := queue.take(committer)
		if len(waiters) == 0 {
			return
		}
		batch := make([]*claim, 0, len(waiters))
		for _, w := range waiters {
			batch = append(batch, w.claims...)
		}
		batchCtx, cancel := context.WithTimeout(ctx, batchTimeout)
		in.commit(batchCtx, in.receiverPool, batch)
		cancel()
		if queue == in.large && batch[0].err == nil {
			queue.moved()
		}
		for _, w := range waiters {
			close(w.done)
		}
	}
}
