package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/payload"
)

const (
	maxDistinctCopies = 50
	maxHolders        = 20
)

// A Copy is one distinct body of an event, with the receipt that first brought it.
type Copy struct {
	Event Event
	Receipt
	// Receipts counts the arrivals of these bytes.
	Receipts int64
}

// CopyRef names a copy in an address, as FindCopy reads it.
func CopyRef(eventID int64, hash []byte) string { return fmt.Sprintf("%d:%x", eventID, hash) }

// Ref is the copy's CopyRef.
func (c Copy) Ref() string { return CopyRef(c.Event.ID, c.BodySHA256) }

// Copies returns an event's first distinct bodies, oldest first, and the one with the wanted hash however late it came.
func (l *Ledger) Copies(ctx context.Context, event Event, wanted []byte) ([]Copy, error) {
	rows, err := db.New(l.pool).LaterCopies(ctx, db.LaterCopiesParams{EventID: event.ID, Wanted: wanted, RowLimit: maxDistinctCopies})
	if err != nil {
		return nil, fmt.Errorf("reading the copies of event %d: %w", event.ID, err)
	}
	copies := []Copy{{event, Receipt{event.ReceivedAt, event.Origin, event.FirstSHA256, payload.First}, 1}}
	for _, row := range rows {
		if bytes.Equal(row.BodySHA256, event.FirstSHA256) {
			copies[0].Receipts += row.Receipts
			continue
		}
		copies = append(copies, Copy{event, Receipt{row.ReceivedAt, Origin(row.Origin), row.BodySHA256, payload.Difference(row.Difference)}, row.Receipts})
	}
	slices.SortStableFunc(copies[1:], func(a, b Copy) int { return a.ReceivedAt.Compare(b.ReceivedAt) })
	return copies, nil
}

// FindCopy reads what a person has at hand: a CopyRef, a ledger id, a body's hash or a provider's event id. An id alone
// means the copy that stands.
func (l *Ledger) FindCopy(ctx context.Context, text string) (Copy, error) {
	if hash := parseHash(text); hash != nil {
		holders, err := l.copiesWithHash(ctx, hash)
		if err != nil {
			return Copy{}, err
		}
		if len(holders) > 0 {
			return holders[0], nil
		}
	}
	if text == "" {
		return Copy{}, fault.Invalid("name an event: by its id, its ledger id or a body's hash")
	}
	page, err := l.List(ctx, Filter{EventID: text, Limit: 2})
	if err != nil {
		return Copy{}, err
	}
	events, hash := page.Events, []byte(nil)
	number, hashText, _ := strings.Cut(text, ":")
	if id, err := strconv.ParseInt(number, 10, 64); err == nil && (hashText == "" || parseHash(hashText) != nil) {
		// A provider's event id may be a number too.
		numbered, err := l.Events(ctx, []int64{id})
		if err != nil {
			return Copy{}, err
		}
		if len(numbered) > 0 && !slices.ContainsFunc(events, func(e Event) bool { return e.ID == id }) {
			events, hash = append(events, numbered...), parseHash(hashText)
		}
	}
	switch len(events) {
	case 0:
		return Copy{}, fault.NotFound("no event has the id, ledger id or body hash %.100q", text)
	case 1:
		return l.copyOf(ctx, events[0], hash)
	}
	choices := make([]string, len(events))
	for i, e := range events {
		choices[i] = fmt.Sprintf(`"%d:" for %.100q from %s`, e.ID, e.EventID, e.Source)
	}
	return Copy{}, fault.Invalid("%.100q could be several events. Give a ledger id with a colon after it: %s", text, strings.Join(choices, ", or "))
}

func (l *Ledger) copyOf(ctx context.Context, event Event, hash []byte) (Copy, error) {
	if hash == nil {
		hash = event.BodySHA256
	}
	copies, err := l.Copies(ctx, event, hash)
	if err != nil {
		return Copy{}, err
	}
	for _, c := range copies {
		if bytes.Equal(c.BodySHA256, hash) {
			return c, nil
		}
	}
	return Copy{}, fault.NotFound("event %d has no copy with the hash %x", event.ID, hash)
}

// copiesWithHash checks what the index finds, since a term is short and a payload may quote a hash.
func (l *Ledger) copiesWithHash(ctx context.Context, hash []byte) ([]Copy, error) {
	page, err := l.List(ctx, Filter{Terms: HashTerms(hash), Limit: maxHolders})
	if err != nil {
		return nil, err
	}
	return l.copiesAmong(ctx, page.Events, hash)
}

func (l *Ledger) copiesAmong(ctx context.Context, events []Event, hash []byte) ([]Copy, error) {
	var found []Copy
	for _, event := range events {
		if c, err := l.copyOf(ctx, event, hash); err == nil {
			found = append(found, c)
		} else if fault.CodeOf(err) != fault.CodeNotFound {
			return nil, err
		}
	}
	return found, nil
}

// parseHash returns nil unless text is a SHA-256 in hexadecimal.
func parseHash(text string) []byte {
	if hash, err := hex.DecodeString(text); err == nil && len(hash) == sha256.Size {
		return hash
	}
	return nil
}
