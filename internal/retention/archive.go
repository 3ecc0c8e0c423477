package retention

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/hookledger/hookledger/internal/archive"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/loop"
)

// errDamaged has a batch chosen again, without the events that were just found to have a damaged body.
var errDamaged = errors.New("the batch has a damaged body")

// copyToArchive stores and verifies bodies, outside any transaction, and adds their places to places. A batch is one
// object, unless a single event has so many large copies that they would not fit in memory together.
func (p *prune) copyToArchive(ctx context.Context, bodies []db.SizesOfBodiesRow, places *db.RecordArchivedBodiesParams) error {
	var (
		wanted = db.ReadBodiesParams{MaxBytes: math.MaxInt32}
		size   int64
	)
	for i, body := range bodies {
		wanted.EventIds = append(wanted.EventIds, body.EventID)
		wanted.Hashes = append(wanted.Hashes, body.SHA256)
		if size += body.Bytes; size < batchBytes && i < len(bodies)-1 {
			continue
		}
		if err := p.writeObject(ctx, wanted, places); err != nil {
			return err
		}
		wanted.EventIds, wanted.Hashes, size = nil, nil, 0
	}
	return nil
}

func (p *prune) writeObject(ctx context.Context, wanted db.ReadBodiesParams, places *db.RecordArchivedBodiesParams) error {
	found := map[ledger.BodyKey]ledger.Stored{}
	if err := db.Pipeline(ctx, p.pool, db.PinnedPlans(ctx), ledger.ReadStored(ctx, wanted, found)); err != nil {
		return fmt.Errorf("reading bodies for the archive: %w", err)
	}
	if len(found) != len(wanted.EventIds) {
		return errMoved
	}
	rows := make([]ledger.Stored, len(found))
	for i, id := range wanted.EventIds {
		rows[i] = found[ledger.BodyKey{EventID: id, SHA256: string(wanted.Hashes[i])}]
	}
	items, known := make([]archive.Item, len(rows)), len(p.damaged)
	for i, row := range rows {
		if hash := sha256.Sum256(row.Body); !bytes.Equal(hash[:], row.SHA256) {
			p.log.Error("a stored body no longer has the hash that it arrived with, so it is not archived", "event", row.EventID)
			p.damaged[row.EventID] = true
		}
		items[i] = archive.Item{Headers: row.Headers, Body: row.Body}
	}
	if len(p.damaged) > known {
		return errDamaged
	}
	began := time.Now()
	writing, cancel := loop.Allow(ctx, slowStepDeadline)
	defer cancel()
	written, err := p.archive.Write(writing, items)
	p.inArchive += time.Since(began)
	if err != nil {
		return err
	}
	for i, place := range written {
		places.EventIds = append(places.EventIds, rows[i].EventID)
		places.Hashes = append(places.Hashes, rows[i].SHA256)
		places.Objects = append(places.Objects, place.Object)
		places.Offsets = append(places.Offsets, place.Offset)
		places.Lengths = append(places.Lengths, place.Length)
	}
	return nil
}
