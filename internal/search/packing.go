package search

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/money"
)

const (
	blocksPerBatch = 10
	termsPerBatch  = 16_000
)

// A Packing moves the facts and terms of old events into the rows that hold many. Each batch is one transaction, under
// pinned plans, and reports whether there are more.
type Packing struct {
	lastEvent, paidBefore int64
	nextFact              int64
	terms                 db.PackTermsParams
}

// NewPacking is for the events up to an id. A payment that was made after the given time stays a row.
func NewPacking(lastEvent int64, paidBefore time.Time) *Packing {
	return &Packing{
		lastEvent: lastEvent, paidBefore: paidBefore.UnixMicro(),
		terms: db.PackTermsParams{AfterTerm: math.MinInt64, LastID: lastEvent, Most: termsPerBatch},
	}
}

// Facts packs the next facts. It keeps the indexer waiting, which could else replace one as it is being moved.
func (p *Packing) Facts(ctx context.Context, tx pgx.Tx) (more bool, err error) {
	q := db.New(tx)
	first, err := q.NextFactToPack(ctx, db.NextFactToPackParams{FromID: p.nextFact, ToID: p.lastEvent})
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	span := db.FactsToPackParams{FromID: first - first%blockEvents}
	span.ToID = min(span.FromID+blocksPerBatch*blockEvents-1, p.lastEvent)
	var inBlocks []int64
	for id := span.FromID; id <= span.ToID; id += blockEvents {
		inBlocks = append(inBlocks, id)
	}
	if err := q.AwaitIndexPasses(ctx); err != nil {
		return false, err
	}
	if err := Unpack(ctx, tx, inBlocks); err != nil {
		return false, err
	}
	rows, err := q.FactsToPack(ctx, span)
	if err != nil {
		return false, err
	}
	p.nextFact = span.ToID + 1
	return true, db.Pipeline(ctx, tx, p.blocksOf(ctx, slices.DeleteFunc(rows, p.staysARow))...)
}

// staysARow is true of a fact that is too recent, is damaged, or could not be found again by its card.
func (p *Packing) staysARow(row db.FactsToPackRow) bool {
	fact, err := money.ReadStored(row.Stored)
	return err != nil || row.PaidAt > p.paidBefore || row.CardTwin != 0 && CardTerm(fact.Last4, fact.Amount) == 0
}

// blocksOf takes rows in order of id.
func (p *Packing) blocksOf(ctx context.Context, rows []db.FactsToPackRow) (statements []db.Statement) {
	until := db.RaisePackedUntilParams{LastEvent: p.lastEvent}
	for len(rows) > 0 {
		var block factBlock
		params := db.PackFactsParams{Block: rows[0].EventID / blockEvents}
		for ; len(rows) > 0 && rows[0].EventID/blockEvents == params.Block; rows = rows[1:] {
			block[rows[0].EventID%blockEvents], params.Ids = rows[0].Stored, append(params.Ids, rows[0].EventID)
			until.PaidAt = max(until.PaidAt, rows[0].PaidAt)
		}
		params.Facts = block.pack()
		statements = append(statements, func(q *db.Queries) error { return q.PackFacts(ctx, params) })
	}
	return append(statements, func(q *db.Queries) error { return q.RaisePackedUntil(ctx, until) })
}

// Terms packs the next terms. Those of a spread ledger stay on its workers.
func (p *Packing) Terms(ctx context.Context, tx pgx.Tx) (more bool, err error) {
	q := db.New(tx)
	if spread, err := q.IsSpread(ctx); spread || err != nil {
		return false, err
	}
	if err := q.RaisePackedUntil(ctx, db.RaisePackedUntilParams{LastEvent: p.lastEvent}); err != nil {
		return false, err
	}
	reached, err := q.PackTerms(ctx, p.terms)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	p.terms.AfterTerm, p.terms.AfterEvent = reached.AfterTerm, reached.AfterEvent
	return err == nil, err
}

// Unpack makes rows again of the events' facts, and of those that are packed with them. Whatever changes or removes a
// fact calls it first.
func Unpack(ctx context.Context, tx pgx.Tx, eventIDs []int64) error {
	blocks := make([]int64, len(eventIDs))
	for i, id := range eventIDs {
		blocks[i] = id / blockEvents
	}
	q := db.New(tx)
	taken, err := q.TakePackedFacts(ctx, slices.Compact(blocks))
	for _, row := range taken {
		if err := unpackBlock(ctx, q, row); err != nil {
			return fmt.Errorf("unpacking the facts from event %d on: %w", row.Block*blockEvents, err)
		}
	}
	return err
}

func unpackBlock(ctx context.Context, q *db.Queries, packed db.TakePackedFactsRow) error {
	block, err := readBlock(packed.Facts)
	if err != nil {
		return err
	}
	var ids []int64
	for i, stored := range block {
		if len(stored) > 0 {
			ids = append(ids, packed.Block*blockEvents+int64(i))
		}
	}
	events, err := q.ScopesOfEvents(ctx, ids)
	if err != nil {
		return err
	}
	rows := make([]db.AddPaymentFactsParams, len(events))
	for i, event := range events {
		fact, err := money.ReadStored(block[event.ID%blockEvents])
		if err != nil {
			return err
		}
		rows[i] = entry{eventID: event.ID, sourceID: event.Source, tenant: event.Tenant, fact: &fact}.factRow()
	}
	_, err = q.AddPaymentFacts(ctx, rows)
	return err
}
