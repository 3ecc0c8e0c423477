package privacy

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/archive"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/pack"
	"github.com/hookledger/hookledger/internal/payload"
)

const (
	eventsPerScan = 1000
	// scanPatience bounds one statement over bodies, and archivePatience all of the archive.
	scanPatience    = 5 * time.Minute
	archivePatience = 24 * time.Hour
)

// plainRun matches what no way of escaping changes.
var plainRun = regexp.MustCompile(`[a-z0-9]+`)

// A needle is an email in lower case.
type needle string

// pattern is for LIKE. It lets through every spelling of the email, and little else.
func (n needle) pattern() string {
	return "%" + strings.Join(plainRun.FindAllString(string(n), -1), "%") + "%"
}

// longestRun is the most telling piece of the email that every spelling has.
func (n needle) longestRun() string {
	return slices.MaxFunc(append(plainRun.FindAllString(string(n), -1), ""), func(a, b string) int { return len(a) - len(b) })
}

// isIn is exact: an address that only ends or begins like theirs is somebody else's.
func (n needle) isIn(parts ...[]byte) bool {
	run := []byte(n.longestRun())
	return slices.ContainsFunc(parts, func(part []byte) bool {
		return bytes.Contains(bytes.ToLower(part), run) && slices.Contains(payload.Addresses(part), string(n))
	})
}

// scanDatabase finds them in any sender's bodies and headers, in every copy, and in what replays are about to store.
func (s *Service) scanDatabase(ctx context.Context, p *person, n needle) (ids []int64, err error) {
	span, err := db.New(s.pool).BodyIDRange(ctx)
	for from := span.First; err == nil && from <= span.Last; from += eventsPerScan {
		var more []int64
		more, err = s.scanRange(ctx, n, from)
		ids = append(ids, more...)
	}
	if err != nil {
		return nil, fmt.Errorf("searching the bodies: %w", err)
	}
	ctx, cancel := loop.Allow(ctx, scanPatience)
	defer cancel()
	staged, err := db.New(s.pool).StagedBodiesLike(ctx, n.pattern())
	for _, row := range staged {
		if n.isIn(row.Headers, row.Body) {
			p.staged.ReplayIds, p.staged.Positions = append(p.staged.ReplayIds, row.ReplayID), append(p.staged.Positions, row.Position)
		}
	}
	return ids, err
}

func (s *Service) scanRange(ctx context.Context, n needle, from int64) (ids []int64, err error) {
	ctx, cancel := loop.Allow(ctx, scanPatience)
	defer cancel()
	likely, err := db.Pinned(ctx, s.pool, func(q *db.Queries) ([]db.BodiesLikeRow, error) {
		return q.BodiesLike(ctx, db.BodiesLikeParams{FromID: from, ToID: from + eventsPerScan, Pattern: n.pattern()})
	})
	if err != nil {
		return nil, err
	}
	for _, row := range likely {
		if row.Packed != nil {
			headers, body, err := pack.Unpack(row.Packed)
			if err != nil {
				return nil, fault.Conflict("nothing was done, because the body of event %d is damaged and cannot be searched: restore its row, or delete it", row.EventID)
			}
			if n.isIn(headers, body) {
				ids = append(ids, row.EventID)
			}
			continue
		}
		body, err := s.ledger.Body(ctx, row.EventID, row.SHA256)
		if code := fault.CodeOf(err); err != nil && code != fault.CodeGone && code != fault.CodeNotFound {
			return nil, err
		}
		if n.isIn(ledger.EncodeHeaders(body.Header), body.Bytes) {
			ids = append(ids, row.EventID)
		}
	}
	return ids, nil
}

// scanArchive reads the objects themselves, since an interrupted prune can leave one that no event refers to.
func (s *Service) scanArchive(ctx context.Context, p *person, n needle) ([]int64, error) {
	location := s.settings.Load().Retention.Archive
	if location == "" {
		archived, err := db.New(s.pool).AnyBodyIsArchived(ctx)
		if err == nil && archived != nil && *archived {
			err = fault.Conflict("some bodies are in an archive, and retention.archive is not set: set it, so that they can be searched")
		}
		return nil, err
	}
	store, err := archive.Open(location)
	if err != nil {
		return nil, err
	}
	ctx, cancel := loop.Allow(ctx, archivePatience)
	defer cancel()
	var at db.EventsArchivedAtParams
	err = store.Walk(ctx, func(place archive.Place, item archive.Item) {
		if n.isIn(item.Headers, item.Body) {
			p.frames, at.Objects, at.Offsets = append(p.frames, place), append(at.Objects, place.Object), append(at.Offsets, place.Offset)
		}
	})
	if err != nil {
		return nil, fault.Conflict("nothing was done, because the archive cannot be searched: %v", err)
	}
	return db.New(s.pool).EventsArchivedAt(ctx, at)
}
