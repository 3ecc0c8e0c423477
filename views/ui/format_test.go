package ui_test

import (
	"net/url"
	"testing"
	"time"

	"github.com/hookledger/hookledger/views/ui"
)

func TestValuesAreWrittenAsPeopleReadThem(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 12, 31, 20, 0, 0, 0, time.UTC) // already next year for the viewer
	ctx := ui.WithViewer(t.Context(), ui.Viewer{
		Zone: time.FixedZone("east", 5*3600+1800), Now: now, Prefix: "/ops",
		Path: "/events", Query: url.Values{"status": {"dead"}, "cursor": {"9"}},
	})
	for _, c := range []struct{ got, want string }{
		{ui.Duration(120 * time.Millisecond), "120 ms"},
		{ui.Duration(2500 * time.Millisecond), "2.5 s"},
		{ui.Duration(59*time.Minute + 59*time.Second), "59 min"},
		{ui.Duration(2 * time.Hour), "2 h"},
		{ui.Duration(2*time.Hour + 10*time.Minute), "2 h 10 min"},
		{ui.Duration(90 * 24 * time.Hour), "90 days"},
		{ui.Percent(1, 100000), "under 0.1%"},
		{ui.Percent(0, 0), "0%"},
		{ui.Plural(4812, "event", "events"), "4,812 events"},
		{ui.FormatTime(ctx, now), "1 Jan, 01:30:00"},
		{ui.FormatTime(ctx, now.Add(-2*time.Hour)), "31 Dec 2026, 23:30:00"},
		{ui.FormatClock(ctx, now.Add(-time.Hour)), "00:30"},
		{ui.FormatClock(ctx, now.Add(24*time.Hour)), "2 Jan, 01:30"},
		{ui.FormatInput(ctx, now), "2027-01-01 01:30"},
		{ui.FormatAgo(ctx, now.Add(40*time.Second)), "in 40 s"},
		{ui.Sentence("dana@example.com is disabled"), "dana@example.com is disabled."},
		{ui.Sentence("the link has expired"), "The link has expired."},
		{ui.Shorten("€€€", 2), "€€…"},
		{ui.Here(ctx, "type", "a&b"), "/events?status=dead&type=a%26b"},
		{ui.Here(ctx, "status", "", "cursor", "10"), "/events?cursor=10"},
		{string(ui.URL(ctx, ui.Path("/customers", "shop", "gid://1?"))), "/ops/customers/shop/gid:%2F%2F1%3F"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
