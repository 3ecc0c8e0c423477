package search

import (
	"context"
	"slices"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
)

// An eventRow is an event with its body, if that is small and in the database.
type eventRow struct {
	db.EventsToReadRow
	// BodyBytes is -1 when the body has left the database, or was not asked for.
	BodyBytes     int32
	Headers, Body []byte
	Archived      bool
	// Damaged says that the body is in the database, and cannot be unpacked.
	Damaged bool
}

func everySource(string) bool { return true }

// readRows reads events, with the bodies of those whose source needs them.
func readRows(ctx context.Context, on db.Batcher, ids []int64, needsBody func(sourceID string) bool) ([]eventRow, error) {
	events, err := db.Pinned(ctx, on, func(q *db.Queries) ([]db.EventsToReadRow, error) { return q.EventsToRead(ctx, ids) })
	if err != nil {
		return nil, err
	}
	wanted := db.ReadBodiesParams{MaxBytes: smallBody}
	for _, event := range events {
		if needsBody(event.Source) {
			wanted.EventIds, wanted.Hashes = append(wanted.EventIds, event.ID), append(wanted.Hashes, event.BodySHA256)
		}
	}
	var archived []db.ArchivedCopiesRow
	found := make(map[ledger.BodyKey]ledger.Stored, len(wanted.EventIds))
	err = db.Pipeline(ctx, on, db.PinnedPlans(ctx), ledger.ReadStored(ctx, wanted, found),
		func(q *db.Queries) (err error) { archived, err = q.ArchivedCopies(ctx, wanted.EventIds); return err })
	rows := make([]eventRow, len(events))
	for i, event := range events {
		rows[i] = eventRow{EventsToReadRow: event, BodyBytes: -1}
		if stored, ok := found[ledger.BodyKey{EventID: event.ID, SHA256: string(event.BodySHA256)}]; ok {
			rows[i].BodyBytes, rows[i].Headers, rows[i].Body, rows[i].Damaged = stored.Size, stored.Headers, stored.Body, stored.Damaged
			continue
		}
		rows[i].Archived = slices.ContainsFunc(archived, func(a db.ArchivedCopiesRow) bool {
			return a.EventID == event.ID && slices.Equal(a.SHA256, event.BodySHA256)
		})
	}
	return rows, err
}
