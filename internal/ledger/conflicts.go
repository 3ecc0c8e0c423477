package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
)

// A ConflictState is what staff made of a conflicting copy.
type ConflictState string

// The states of a conflicting copy.
const (
	ConflictOpen      ConflictState = "open"
	ConflictAccepted  ConflictState = "accepted"
	ConflictDismissed ConflictState = "dismissed"
)

// A ConflictingCopy is a body whose content differs from its event's first.
type ConflictingCopy struct {
	BodySHA256 []byte
	State      ConflictState
	FoundAt    time.Time
	// ResolvedAt is nil while it is open.
	ResolvedAt *time.Time
}

// Conflicts returns an event's conflicting copies, oldest first.
func (l *Ledger) Conflicts(ctx context.Context, eventID int64) ([]ConflictingCopy, error) {
	rows, err := db.New(l.pool).ConflictsOfEvent(ctx, eventID)
	if err != nil {
		return nil, fmt.Errorf("reading the conflicts of event %d: %w", eventID, err)
	}
	copies := make([]ConflictingCopy, len(rows))
	for i, row := range rows {
		copies[i] = ConflictingCopy{row.BodySHA256, ConflictState(row.State), row.FoundAt, row.ResolvedAt}
	}
	return copies, nil
}

// ResolveConflict closes an open conflict in the caller's transaction.
func ResolveConflict(ctx context.Context, tx db.DBTX, eventID int64, hash []byte, state ConflictState) error {
	changed, err := db.New(tx).ResolveConflict(ctx, db.ResolveConflictParams{EventID: eventID, BodySHA256: hash, State: string(state)})
	if err != nil {
		return fmt.Errorf("resolving a conflict of event %d: %w", eventID, err)
	}
	if changed == 0 {
		return fault.Conflict("event %d has no open conflict with that hash; somebody may have just resolved it", eventID)
	}
	return nil
}
