package intake

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"math"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/payload"
	"github.com/hookledger/hookledger/internal/traffic"
)

// copyBatch is what a batch's copies add to the ledger.
type copyBatch struct {
	receipts  db.RecordReceiptsParams
	bodies    db.KeepCopiesParams
	terms     db.IndexCopiesParams
	conflicts db.OpenConflictsParams
	forwards  db.QueueDeliveriesParams
	resent    db.ReviveDeadParams
	revived   []db.ReviveDeadRow
}

// storeCopies records claims whose keys are in the ledger.
func (in *Intake) storeCopies(ctx context.Context, pool *pgxpool.Pool, copies []*claim) error {
	if len(copies) == 0 {
		return nil
	}
	keys := make([][]byte, len(copies))
	for i, c := range copies {
		keys[i] = c.key
	}
	firsts, err := readFirsts(ctx, pool, keys)
	if err != nil {
		return err
	}
	var batch copyBatch
	results, unrecorded := make([]Claimed, len(copies)), make([]bool, len(copies))
	for i, c := range copies {
		first, found := firsts[string(c.key)]
		if !found {
			return errors.New("an event that was claimed a moment ago is not in the ledger")
		}
		// Two backfills have raced, and differ only in when they read; or the event was erased, and nothing of it is kept.
		if unrecorded[i] = c.Origin == ledger.OriginBackfill || first.Erased; unrecorded[i] {
			results[i] = Claimed{ID: first.ID, Verdict: Duplicate}
			continue
		}
		difference, err := compare(ctx, pool, first, c)
		if err != nil {
			return err
		}
		results[i] = batch.add(c, first, difference)
	}
	if err := batch.write(ctx, pool); err != nil {
		return err
	}
	for i, c := range copies {
		if c.result = results[i]; unrecorded[i] {
			continue
		}
		for _, revived := range batch.revived {
			if revived.EventID == c.result.ID {
				c.result.Deliveries++
				in.queued(revived.Destination)
			}
		}
		counts := traffic.Counts{Duplicates: 1}
		if c.result.Verdict == Conflict {
			counts = traffic.Counts{Conflicts: 1}
		}
		in.traffic.Count(c.Source.ID, counts)
	}
	in.announce(batch.forwards.Destinations)
	return nil
}

func readFirsts(ctx context.Context, pool *pgxpool.Pool, keys [][]byte) (map[string]db.EventsByKeyRow, error) {
	rows, err := db.Pinned(ctx, pool, func(q *db.Queries) ([]db.EventsByKeyRow, error) { return q.EventsByKey(ctx, keys) })
	firsts := make(map[string]db.EventsByKeyRow, len(rows))
	for _, row := range rows {
		firsts[string(row.Key)] = row
	}
	return firsts, err
}

func compare(ctx context.Context, pool *pgxpool.Pool, first db.EventsByKeyRow, c *claim) (payload.Difference, error) {
	if bytes.Equal(first.BodySHA256, c.sha256[:]) || bytes.Equal(first.FirstSHA256, c.sha256[:]) {
		return payload.Identical, nil
	}
	difference := payload.Compare(payload.Fingerprint(first.Fingerprint), c.Identity.Fingerprint)
	if difference != payload.Content {
		return difference, nil
	}
	// The stored fingerprint was made under that day's list of volatile fields, so ask the body before raising a conflict.
	standing, err := ledger.ReadStanding(ctx, pool, []int64{first.ID}, math.MaxInt32)
	stored := standing[first.ID]
	if err != nil || stored.Body == nil {
		return difference, err
	}
	return payload.Compare(c.Source.Sender.Comparer.Fingerprint(payload.Read(ledger.DecodeHeaders(stored.Headers), stored.Body)), c.Identity.Fingerprint), nil
}

func (b *copyBatch) add(c *claim, first db.EventsByKeyRow, difference payload.Difference) Claimed {
	result := Claimed{ID: first.ID, Verdict: Duplicate}
	if difference == payload.Content {
		result.Verdict = Conflict
	}
	b.addReceipt(c, first.ID, difference)

	// What a provider sent twice, an observed application would have got twice. What we fetched ourselves, it would not.
	fromSender := c.Origin == ledger.OriginWebhook || c.Origin == ledger.OriginToken
	forward := fromSender && c.Source.Mode == config.Observe && c.Identity.Unreadable == ""
	if forward {
		for _, route := range c.routes {
			addDelivery(&b.forwards, first.ID, c.entityKey, c.Identity.Phase, Redelivery{Route: route, BodySHA256: c.sha256[:]})
		}
		result.Deliveries = len(c.routes)
	}
	// A sender's resend is how its dashboard asks for another try. Nobody asked for a pull's or an import's copy.
	if fromSender && result.Verdict == Duplicate && !forward {
		b.resent.EventIds = append(b.resent.EventIds, first.ID)
		for _, route := range c.routes {
			b.resent.Routes = append(b.resent.Routes, route.ID)
		}
	}
	// A forwarded copy keeps even known bytes, in case the first's have been pruned.
	if difference != payload.Identical || result.Deliveries > 0 {
		b.addBody(c, first, difference)
	}
	return result
}

func (b *copyBatch) addReceipt(c *claim, eventID int64, difference payload.Difference) {
	r := &b.receipts
	r.EventIds = append(r.EventIds, eventID)
	r.Sources = append(r.Sources, c.Source.ID)
	r.Origins = append(r.Origins, string(c.Origin))
	r.Differences = append(r.Differences, string(difference))
	r.Hashes = append(r.Hashes, c.sha256[:])
}

func (b *copyBatch) addBody(c *claim, first db.EventsByKeyRow, difference payload.Difference) {
	k := &b.bodies
	k.EventIds = append(k.EventIds, first.ID)
	k.FirstReceivedAt = append(k.FirstReceivedAt, first.ReceivedAt)
	k.Hashes = append(k.Hashes, c.sha256[:])
	k.Headers = append(k.Headers, c.stored.headers)
	k.Contents = append(k.Contents, c.stored.content)
	k.UnpackedSizes = append(k.UnpackedSizes, c.stored.unpackedSize)
	if t := &b.terms; difference != payload.Identical { // The event's own row has the first's.
		t.EventIds, t.Terms = append(t.EventIds, first.ID), append(t.Terms, ledger.Term(hex.EncodeToString(c.sha256[:])))
	}
	if o := &b.conflicts; difference == payload.Content {
		o.EventIds, o.Hashes, o.Sources = append(o.EventIds, first.ID), append(o.Hashes, c.sha256[:]), append(o.Sources, c.Source.ID)
	}
}

func (b *copyBatch) write(ctx context.Context, pool *pgxpool.Pool) error {
	statements := []db.Statement{
		durably(ctx),
		func(q *db.Queries) error { return q.RecordReceipts(ctx, b.receipts) },
	}
	if len(b.bodies.EventIds) > 0 {
		statements = append(statements, db.PinnedPlans(ctx), func(q *db.Queries) error { return q.ShareEvents(ctx, b.bodies.EventIds) },
			func(q *db.Queries) error { return q.KeepCopies(ctx, b.bodies) },
			func(q *db.Queries) error { return q.IndexCopies(ctx, b.terms) },
			func(q *db.Queries) error { return q.OpenConflicts(ctx, b.conflicts) })
	}
	if len(b.forwards.EventIds) > 0 {
		statements = append(statements, db.PinnedPlans(ctx),
			func(q *db.Queries) error { _, err := q.QueueDeliveries(ctx, b.forwards); return err })
	}
	if len(b.resent.Routes) > 0 {
		statements = append(statements, db.PinnedPlans(ctx),
			func(q *db.Queries) (err error) { b.revived, err = q.ReviveDead(ctx, b.resent); return err })
	}
	return db.Pipeline(ctx, pool, statements...)
}
