package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"math"
	"net/http"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/archive"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/pack"
)

// Bodies reads this many small bodies at a time, and larger ones singly, which bounds its memory.
const (
	bodiesPerRead = 200
	smallBody     = 64 << 10
)

// A Body is one copy's exact bytes, with the headers that came with it.
type Body struct {
	EventID int64
	SHA256  []byte
	Header  http.Header
	Bytes   []byte
	// Archived says that it was read back from the archive.
	Archived bool
}

// Body returns the copy of an event that has this hash, or the one that stands if that is nil. A body that was pruned without an
// archive is a fault with CodeGone.
func (l *Ledger) Body(ctx context.Context, eventID int64, hash []byte) (Body, error) {
	return l.BodyWithin(ctx, eventID, hash, archive.AnySize)
}

// BodyWithin is Body for a caller that budgets memory. The database does not know the size of an archived body, so one
// that needs more than limit bytes is left unread, with an archive.TooLargeError that says how many.
func (l *Ledger) BodyWithin(ctx context.Context, eventID int64, hash []byte, limit int64) (Body, error) {
	var stored db.PlaceOfBodyRow
	found := map[BodyKey]Stored{}
	// In this order, a body that is being archived meanwhile is seen in one place or the other.
	err := db.Pipeline(ctx, l.pool, db.PinnedPlans(ctx),
		ReadStored(ctx, db.ReadBodiesParams{EventIds: []int64{eventID}, Hashes: [][]byte{hash}, MaxBytes: math.MaxInt32}, found),
		func(q *db.Queries) (err error) {
			stored, err = q.PlaceOfBody(ctx, db.PlaceOfBodyParams{EventID: eventID, SHA256: hash})
			return err
		})
	var kept Stored
	for _, only := range found {
		kept = only
	}
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return Body{}, noSuchEvent(eventID)
	case err != nil:
		return Body{}, fmt.Errorf("reading the body of event %d: %w", eventID, err)
	case kept.Damaged:
		return Body{}, fmt.Errorf("reading the body of event %d: %w", eventID, pack.ErrDamaged)
	case kept.Body != nil:
		return kept.asBody(), nil
	case !stored.Received:
		return Body{}, fault.NotFound("event %d has no copy with the hash %x", eventID, hash)
	case stored.Erased:
		return Body{}, fault.Gone("the body of event %d was erased, with the person that it named", eventID)
	case stored.Object == nil:
		return Body{}, fault.Gone("the body of event %d was pruned, and not archived", eventID)
	}
	return l.readArchived(ctx, eventID, stored, limit)
}

// Bodies yields the standing body of each event, in order, passing over those that are gone. It ends at the first error.
func (l *Ledger) Bodies(ctx context.Context, eventIDs []int64) iter.Seq2[Body, error] {
	return func(yield func(Body, error) bool) {
		for ids := range slices.Chunk(eventIDs, bodiesPerRead) {
			small, err := ReadStanding(ctx, l.pool, ids, smallBody)
			if err != nil {
				yield(Body{}, fmt.Errorf("reading bodies: %w", err))
				return
			}
			for _, id := range ids {
				body := small[id].asBody()
				if body.Bytes == nil {
					if body, err = l.Body(ctx, id, nil); fault.CodeOf(err) == fault.CodeGone {
						err = nil
						continue
					}
				}
				if !yield(body, err) || err != nil {
					return
				}
			}
		}
	}
}

func (s Stored) asBody() Body {
	return Body{EventID: s.EventID, SHA256: s.SHA256, Header: DecodeHeaders(s.Headers), Bytes: s.Body}
}

func (l *Ledger) readArchived(ctx context.Context, eventID int64, stored db.PlaceOfBodyRow, limit int64) (Body, error) {
	location := l.settings.Load().Retention.Archive
	if location == "" {
		return Body{}, fault.Gone("the body of event %d is in an archive, but retention.archive is no longer set", eventID)
	}
	store, err := l.archives.open(location)
	if err != nil {
		return Body{}, err
	}
	item, err := store.ReadWithin(ctx, archive.Place{Object: *stored.Object, Offset: *stored.ByteOffset, Length: *stored.ByteLength}, limit)
	if err != nil {
		return Body{}, fmt.Errorf("reading the body of event %d from the archive: %w", eventID, err)
	}
	if sum := sha256.Sum256(item.Body); !bytes.Equal(sum[:], stored.SHA256) {
		return Body{}, fmt.Errorf("reading the body of event %d from %s: %w", eventID, *stored.Object, archive.ErrDamaged)
	}
	return Body{EventID: eventID, SHA256: stored.SHA256, Header: DecodeHeaders(item.Headers), Bytes: item.Body, Archived: true}, nil
}

// archiveCache keeps the archive's client, and so its connections, for as long as the setting stays the same.
type archiveCache struct {
	mu       sync.Mutex
	location string
	archive  *archive.Archive
}

func (c *archiveCache) open(location string) (*archive.Archive, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.location != location {
		opened, err := archive.Open(location)
		if err != nil {
			return nil, err
		}
		c.location, c.archive = location, opened
	}
	return c.archive, nil
}
