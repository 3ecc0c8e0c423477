package intake

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/traffic"
)

const deadlockTries = 4

// commit gives every claim of the batch a result or an error.
func (in *Intake) commit(ctx context.Context, pool *pgxpool.Pool, batch []*claim) {
	var err error
	for range deadlockTries {
		if err = in.store(ctx, pool, batch); err == nil {
			return
		}
		if batch = unanswered(batch); !db.IsDeadlock(err) {
			break
		}
	}
	// A value that the server refuses must not fail its neighbours, so halve the batch until it is alone.
	if half := middleRequest(batch); db.IsDataError(err) && half > 0 {
		in.commit(ctx, pool, batch[:half])
		in.commit(ctx, pool, batch[half:])
		return
	}
	for _, c := range batch {
		c.err = fmt.Errorf("claiming an event: %w", err)
	}
}

// middleRequest returns where the middle one of a batch's requests begins, or 0 if there is only one.
func middleRequest(batch []*claim) int {
	starts := []int{0}
	for i, c := range batch {
		if i > 0 && !c.follows {
			starts = append(starts, i)
		}
	}
	return starts[len(starts)/2]
}

// store inserts the batch's new events, and then records the rest as copies. That takes a second transaction because
// a row that another process won is invisible to the statement that lost to it.
func (in *Intake) store(ctx context.Context, pool *pgxpool.Pool, batch []*claim) error {
	// Here, and not in each request's goroutine, the dictionary stays in the processor's cache, and one stack grows for it.
	for _, c := range batch {
		c.stored = in.storedForm(c.headers, c.Body)
	}
	if err := applyWindows(ctx, pool, batch); err != nil {
		return err
	}
	if err := in.storeFirsts(ctx, pool, distinctKeys(batch)); err != nil {
		return err
	}
	return in.storeCopies(ctx, pool, unanswered(batch))
}

// storeFirsts takes one transaction. A long batch is several statements, because each reads its arrays by position.
func (in *Intake) storeFirsts(ctx context.Context, pool *pgxpool.Pool, firsts []*claim) error {
	var (
		parts        = slices.Collect(slices.Chunk(firsts, maxBatch))
		won          = make([][]db.ClaimEventsRow, len(parts))
		statements   = []db.Statement{durably(ctx)}
		destinations []string
	)
	for i, part := range parts {
		statements = append(statements, claiming(ctx, part, &won[i]))
	}
	if err := db.Pipeline(ctx, pool, statements...); err != nil {
		return err
	}
	for i, part := range parts {
		for _, row := range won[i] {
			c := part[row.Position-1]
			in.accept(c, row)
			for _, route := range c.routes {
				destinations = append(destinations, route.StepIDs[0])
			}
		}
	}
	in.announce(destinations)
	return nil
}

func (in *Intake) accept(c *claim, row db.ClaimEventsRow) {
	c.result = Claimed{ID: row.ID, Verdict: Accepted, Deliveries: len(c.routes)}
	in.recent.add(c, row.ReceivedAt)
	if c.Origin == ledger.OriginBackfill {
		return
	}
	counts := traffic.Counts{Received: 1}
	if c.routing == ledger.Unrouted {
		counts.Unrouted = 1
	}
	in.traffic.Count(c.Source.ID, counts)
}

// announce hints once to each of the destinations that it has new work.
func (in *Intake) announce(destinations []string) {
	for _, destination := range slices.Compact(slices.Sorted(slices.Values(destinations))) {
		in.queued(destination)
	}
}

func durably(ctx context.Context) db.Statement {
	return func(q *db.Queries) error { return q.BeginClaim(ctx) }
}

// distinctKeys returns the first claim of each key.
func distinctKeys(batch []*claim) []*claim {
	seen := make(map[string]bool, len(batch))
	firsts := make([]*claim, 0, len(batch))
	for _, c := range batch {
		if !seen[string(c.key)] {
			seen[string(c.key)] = true
			firsts = append(firsts, c)
		}
	}
	return firsts
}

func unanswered(batch []*claim) []*claim {
	return slices.DeleteFunc(slices.Clone(batch), func(c *claim) bool { return c.result.ID != 0 })
}
