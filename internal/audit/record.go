package audit

import (
	"context"
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/internal/db"
)

// Actor is who acted: a user's email, "token:NAME", the command line or Hookledger itself.
type Actor struct{ Name string }

// The actors that are neither a user nor a token.
var (
	CommandLine = Actor{Name: "command line"}
	System      = Actor{Name: "hookledger"}
)

// Entry is one thing that somebody did.
type Entry struct {
	Actor   Actor
	Action  string // subject and verb, such as "delivery.retry"
	Target  string // what it was done to, such as a destination's name
	Reason  string // the actor's own words
	Detail  string // what came of it, as a phrase
	EventID int64  // the event on whose timeline it belongs; 0 for none
}

// Names are indexed, and an index entry must fit in a third of a page.
const (
	maxName = 500
	maxText = 4000
)

// Record writes an entry. Give it the transaction that makes the change.
func Record(ctx context.Context, dbtx db.DBTX, e Entry) error {
	err := db.New(dbtx).InsertAuditEntry(ctx, db.InsertAuditEntryParams{
		Actor:   storable(e.Actor.Name, maxName),
		Action:  storable(e.Action, maxName),
		Target:  storable(e.Target, maxName),
		Reason:  storable(e.Reason, maxText),
		Detail:  storable(e.Detail, maxText),
		EventID: e.EventID,
	})
	if err != nil {
		return fmt.Errorf("audit %s: %w", e.Action, err)
	}
	return nil
}

// RecordEach writes the entry once for each event, in one statement, so that a bulk action shows on every timeline.
func RecordEach(ctx context.Context, dbtx db.DBTX, e Entry, eventIDs []int64) error {
	err := db.New(dbtx).InsertAuditEntriesForEvents(ctx, db.InsertAuditEntriesForEventsParams{
		Actor:    storable(e.Actor.Name, maxName),
		Action:   storable(e.Action, maxName),
		Target:   storable(e.Target, maxName),
		Reason:   storable(e.Reason, maxText),
		Detail:   storable(e.Detail, maxText),
		EventIds: eventIDs,
	})
	if err != nil {
		return fmt.Errorf("audit %s: %w", e.Action, err)
	}
	return nil
}

// storable makes any text fit a text column, because an odd character in a reason must not undo the change itself.
func storable(text string, limit int) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
