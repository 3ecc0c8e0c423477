package provider

import (
	"math"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

// The instants that fit in an int64 of nanoseconds.
var earliest, latest = time.Unix(0, math.MinInt64), time.Unix(0, math.MaxInt64)

// decimalSeconds is a timestamp such as Slack's "1700000000.000100", and not a release such as "1.10".
var decimalSeconds = regexp.MustCompile(`^(\d{9,10})\.(\d{1,9})$`)

// setVersion reads an integer or a timestamp. Anything else leaves the event without a
// version, and so never stale.
func (id *Identity) setVersion(selector Selector, h http.Header, doc document) {
	id.Version, id.Versioned, id.VersionIsTime = 0, false, false
	text := selector.read(h, doc)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		id.Version, id.Versioned = n, true
		return
	}
	if id.setTime(parseTime(text)) {
		return
	}
	// A JSON number drops a fraction of zero, and that one event would then be read as a
	// small integer among nanoseconds. Only text keeps its shape.
	if _, inHeader := selector.header(); !inHeader && doc.get(selector.path()).Type != gjson.String {
		return
	}
	if parts := decimalSeconds.FindStringSubmatch(text); parts != nil {
		seconds, _ := strconv.ParseInt(parts[1], 10, 64)
		nanoseconds, _ := strconv.ParseInt((parts[2] + "00000000")[:9], 10, 64)
		id.setTime(time.Unix(seconds, nanoseconds))
	}
}

// setTime makes t the version, unless it is zero or out of range.
func (id *Identity) setTime(t time.Time) bool {
	if t.Before(earliest) || t.After(latest) {
		return false
	}
	id.Version, id.Versioned, id.VersionIsTime = t.UnixNano(), true, true
	return true
}

var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
	"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z0700", "2006-01-02 15:04:05 UTC", time.DateTime,
}

// parseTime returns the zero time for text that is no timestamp. One without a zone is in UTC.
func parseTime(text string) time.Time {
	if len(text) < len(time.DateTime) {
		return time.Time{}
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	return time.Time{}
}
