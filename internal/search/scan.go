package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/payload"
)

// The bounds of one payload search. No index can serve it, so it reads bodies until it meets one of them.
const (
	ScanWindow  = 24 * time.Hour
	ScanTime    = 2 * time.Second
	MaxScanHits = 50
)

var pathEqualsValue = regexp.MustCompile(`(?s)^\s*(?:\$\.)?([\pL_][\pL\d_:.\[\]-]*)\s*=\s*([^=].*?)\s*$`)

// IsScan reports whether a query has the form path=value.
func IsScan(query string) bool { return pathEqualsValue.MatchString(query) }

func parseScan(query string) (path []string, value string, ok bool) {
	parts := pathEqualsValue.FindStringSubmatch(query)
	if parts == nil {
		return nil, "", false
	}
	return strings.FieldsFunc(parts[1], func(r rune) bool { return r == '.' || r == '[' || r == ']' }), strings.Trim(parts[2], `"`), true
}

// A Scan is a search of payloads for one value at one path.
type Scan struct {
	// Query is path=value, as in data.object.status=failed. A path goes through every item of an array unless it
	// gives an index. The value is compared without regard to case, and a number by its digits.
	Query  string
	Source string // empty for all
	// From and To default to the last ScanWindow.
	From, To time.Time
	// Cursor is the Next of the search before, to go on from where that stopped.
	Cursor string
	// Limit is how long it may take; ScanTime if zero.
	Limit time.Duration
}

// A Hit is an event whose payload has the value.
type Hit struct {
	ID                    int64
	Source, EventID, Type string
	ReceivedAt            time.Time
}

// Scanned says what a Scan found, and how far it looked.
type Scanned struct {
	Hits []Hit // newest first
	// It looked at every event from To back to Reached, which is From unless it stopped early.
	From, Reached, To time.Time
	Looked            int
	// Unread counts events among them whose bodies are no longer in the database, or are damaged.
	Unread int
	// Next goes on from Reached; empty when the whole window was read.
	Next string
}

// Scan searches payloads, newest first.
func (s *Service) Scan(ctx context.Context, scan Scan) (Scanned, error) {
	path, value, ok := parseScan(scan.Query)
	if !ok {
		return Scanned{}, fault.Invalid("a payload search has the form path=value, as in data.object.status=failed")
	}
	window, err := scan.window()
	if err != nil {
		return Scanned{}, err
	}
	window.Source = s.settings.Load().Names.Sources.ID(window.Source)
	result := Scanned{From: window.Since, To: window.Before}
	for deadline := time.Now().Add(cmp.Or(scan.Limit, ScanTime)); ; {
		rows, err := s.readWindow(ctx, window, true)
		if err != nil {
			return Scanned{}, fmt.Errorf("searching payloads: %w", err)
		}
		for _, row := range rows {
			// At least one event is read, so that going on always gets further.
			if result.Looked > 0 && (len(result.Hits) == MaxScanHits || time.Now().After(deadline)) {
				result.Reached, result.Next = window.Before, fmt.Sprintf("%d_%d", window.Before.UnixMicro(), window.BeforeID)
				return result, nil
			}
			if err := s.scanEvent(ctx, &row, path, value, &result); err != nil {
				return Scanned{}, err
			}
			window.Before, window.BeforeID = row.ReceivedAt, row.ID
		}
		if len(rows) < bodiesPerRead {
			result.Reached = result.From
			return result, nil
		}
	}
}

func (scan Scan) window() (db.SourceEventsInWindowParams, error) {
	window := db.SourceEventsInWindowParams{Source: payload.AsStored(scan.Source), Since: scan.From, Before: scan.To, BeforeID: math.MaxInt64}
	if scan.To.IsZero() {
		window.Before = time.Now()
	}
	if scan.From.IsZero() {
		window.Since = window.Before.Add(-ScanWindow)
	}
	if window.Before.Before(window.Since) {
		return window, fault.Invalid("the window is backwards: from is later than to")
	}
	if scan.Cursor != "" {
		var micros int64
		_, err := fmt.Sscanf(scan.Cursor, "%d_%d", &micros, &window.BeforeID)
		if window.Before = time.UnixMicro(micros); err != nil || micros < 0 || window.Before.Year() > 9999 {
			return window, fault.Invalid("the cursor is not one that a search gave")
		}
	}
	return window, nil
}

// readWindow gives the next bodiesPerRead events of a window, newest first.
func (s *Service) readWindow(ctx context.Context, w db.SourceEventsInWindowParams, withBodies bool) ([]eventRow, error) {
	w.MaxEvents = bodiesPerRead
	ids, err := db.Pinned(ctx, s.pool, func(q *db.Queries) ([]int64, error) {
		if w.Source != "" {
			return q.SourceEventsInWindow(ctx, w)
		}
		return q.EventsInWindow(ctx, db.EventsInWindowParams{Since: w.Since, Before: w.Before, BeforeID: w.BeforeID, MaxEvents: w.MaxEvents})
	})
	if err != nil {
		return nil, err
	}
	rows, err := readRows(ctx, s.pool, ids, func(string) bool { return withBodies })
	slices.SortFunc(rows, func(a, b eventRow) int { return cmp.Or(b.ReceivedAt.Compare(a.ReceivedAt), cmp.Compare(b.ID, a.ID)) })
	return rows, err
}

func (s *Service) scanEvent(ctx context.Context, row *eventRow, path []string, value string, result *Scanned) error {
	result.Looked++
	if row.BodyBytes < 0 || row.Damaged {
		result.Unread++ // Reading the archive back would spend the time limit on a few events.
		return nil
	}
	header, body, err := s.bodyOf(ctx, row)
	if fault.CodeOf(err) == fault.CodeGone {
		result.Unread++
		return nil
	}
	if err == nil && holds(payload.Read(header, body).Root(), path, value) {
		source := s.settings.Load().Names.Sources.Name(row.Source)
		result.Hits = append(result.Hits, Hit{ID: row.ID, Source: source, EventID: row.EventID, Type: row.Type, ReceivedAt: row.ReceivedAt})
	}
	return err
}

// holds walks the path by hand, because gjson's own paths are a language in which a search could do costly things.
func holds(node gjson.Result, path []string, value string) (found bool) {
	switch {
	case node.IsArray():
		if len(path) > 0 {
			if _, err := strconv.ParseUint(path[0], 10, 31); err == nil {
				return holds(node.Get(path[0]), path[1:], value)
			}
		}
		node.ForEach(func(_, item gjson.Result) bool {
			found = holds(item, path, value)
			return !found
		})
		return found
	case node.IsObject():
		return len(path) > 0 && holds(node.Get(gjson.Escape(path[0])), path[1:], value)
	case len(path) > 0 || !node.Exists():
		return false
	case node.Type == gjson.String:
		return strings.EqualFold(node.Str, value)
	}
	return node.Raw == value
}
