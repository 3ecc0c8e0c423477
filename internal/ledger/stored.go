package ledger

import (
	"context"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/pack"
)

// A Stored is a copy that is in the database.
type Stored struct {
	EventID int64
	SHA256  []byte
	// Size is about that of the body. Headers and Body are nil if it is over the size that was asked for, or Damaged.
	Size          int32
	Headers, Body []byte
	Damaged       bool
}

// A BodyKey names one of an event's bodies.
type BodyKey struct {
	EventID int64
	SHA256  string
}

// ReadStored is a statement that finds copies in the database, in whichever form they are kept. What it does not find
// has been pruned, archived or erased.
func ReadStored(ctx context.Context, wanted db.ReadBodiesParams, found map[BodyKey]Stored) db.Statement {
	return func(q *db.Queries) error {
		rows, err := q.ReadBodies(ctx, wanted)
		for _, row := range rows {
			headers, body, damage := pack.Open(row.Headers, row.Body, row.Packed)
			found[BodyKey{row.EventID, string(row.SHA256)}] = Stored{
				EventID: row.EventID, SHA256: row.SHA256, Size: row.Size, Headers: headers, Body: body, Damaged: damage != nil,
			}
		}
		return err
	}
}

// ReadStanding is ReadStored for the copy that stands for each event.
func ReadStanding(ctx context.Context, on db.Batcher, eventIDs []int64, maxBytes int32) (map[int64]Stored, error) {
	found := make(map[BodyKey]Stored, len(eventIDs))
	err := db.Pipeline(ctx, on, db.PinnedPlans(ctx), ReadStored(ctx, db.ReadBodiesParams{EventIds: eventIDs, MaxBytes: maxBytes}, found))
	standing := make(map[int64]Stored, len(found))
	for _, stored := range found {
		standing[stored.EventID] = stored
	}
	return standing, err
}
