package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

func TestEveryFilterPagesThroughExactlyItsEventsNewestFirst(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	const total = 60
	for n := range total {
		eventType, envelope := "charge.succeeded", ""
		if n%4 == 0 {
			eventType = "invoice_paid"
		}
		if n%5 == 0 {
			envelope = `"account":"acct_1",`
		}
		body := fmt.Sprintf(`{%s"id":"evt_%d","type":%q,"livemode":true,"data":{"object":{"id":"obj_%d"}}}`, envelope, n, eventType, n%3)
		id := f.claim(f.arrival("in", body), intake.Accepted)
		pgtest.Backdate(t, f.pool, start.Add(time.Duration(n/2)*time.Minute), id) // Pairs share an instant.
		if n%7 == 0 {
			f.claim(f.arrival("in", strings.Replace(body, "obj_", "other_", 1)), intake.Conflict)
		}
		if n%6 == 1 {
			f.exec("UPDATE hookledger.queue SET status = 'dead' WHERE event_id = $1", id)
		}
	}
	for name, c := range map[string]struct {
		filter ledger.Filter
		keeps  func(n int) bool
	}{
		"none":          {ledger.Filter{}, func(int) bool { return true }},
		"other source":  {ledger.Filter{Source: "hashed"}, func(int) bool { return false }},
		"tenant":        {ledger.Filter{Source: "in", Tenant: "acct_1"}, func(n int) bool { return n%5 == 0 }},
		"type":          {ledger.Filter{Type: "invoice_paid"}, func(n int) bool { return n%4 == 0 }},
		"type glob":     {ledger.Filter{Type: "charge.*"}, func(n int) bool { return n%4 != 0 }},
		"no wildcard":   {ledger.Filter{Type: "charge_%*"}, func(int) bool { return false }},
		"event id":      {ledger.Filter{EventID: "evt_7"}, func(n int) bool { return n == 7 }},
		"id's case":     {ledger.Filter{EventID: "EVT_7"}, func(int) bool { return false }},
		"entity":        {ledger.Filter{Entity: "obj_2"}, func(n int) bool { return n%3 == 2 }},
		"dead":          {ledger.Filter{Status: ledger.Dead}, func(n int) bool { return n%6 == 1 }},
		"pending":       {ledger.Filter{Status: ledger.Pending}, func(n int) bool { return n%4 != 0 && n%6 != 1 }},
		"settled":       {ledger.Filter{Status: ledger.Settled}, func(n int) bool { return n%4 == 0 }},
		"unrouted":      {ledger.Filter{Unrouted: true}, func(n int) bool { return n%4 == 0 }},
		"conflict":      {ledger.Filter{OpenConflict: true}, func(n int) bool { return n%7 == 0 }},
		"duplicated":    {ledger.Filter{Duplicated: true, Tenant: "acct_1"}, func(n int) bool { return n%35 == 0 }},
		"window":        {ledger.Filter{From: start.Add(5 * time.Minute), To: start.Add(9 * time.Minute)}, func(n int) bool { return n >= 10 && n < 18 }},
		"far future":    {ledger.Filter{From: time.Date(8999, 12, 31, 23, 0, 0, 0, time.FixedZone("", -12*3600))}, func(int) bool { return false }},
		"dead in":       {ledger.Filter{Status: ledger.Dead, To: start.Add(4 * time.Minute)}, func(n int) bool { return n == 1 || n == 7 }},
		"terms":         {ledger.Filter{Terms: []int64{ledger.Term("OBJ_1"), ledger.Term("evt_0"), ledger.Term("evt_1")}}, func(n int) bool { return n%3 == 1 || n == 0 }},
		"no term":       {ledger.Filter{Terms: []int64{}}, func(int) bool { return false }},
		"unstorable":    {ledger.Filter{Source: "\x00", Type: "\xff*"}, func(int) bool { return false }},
		"entity's type": {ledger.Filter{Entity: "obj_0", Type: "invoice*"}, func(n int) bool { return n%12 == 0 }},
	} {
		var got, want []string
		for n := total - 1; n >= 0; n-- {
			if c.keeps(n) {
				want = append(want, fmt.Sprint("evt_", n))
			}
		}
		for c.filter.Limit = 3; ; {
			page, err := f.List(t.Context(), c.filter)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			for _, event := range page.Events {
				got = append(got, event.EventID)
			}
			if c.filter.Cursor = page.NextCursor; page.NextCursor == "" {
				break
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gave %v, want %v", name, got, want)
		}
	}
}

func TestABadFilterIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	for words, filter := range map[string]ledger.Filter{
		"status":    {Status: "done"},
		"limit":     {Limit: ledger.MaxLimit + 1},
		"backwards": {From: time.Now(), To: time.Now().Add(-time.Hour)},
		"year 9000": {From: time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC)},
		"cursor":    {Cursor: "9000000000000000000_1"},
	} {
		if _, err := f.List(t.Context(), filter); fault.CodeOf(err) != fault.CodeInvalid || !strings.Contains(err.Error(), words) {
			t.Errorf("a bad %s gave %v", words, err)
		}
	}
}

func TestSettledEventsAreAllListedInOrderAroundABacklog(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	// Two events to a second. Every third of the first 1,800 is held, and all the later ones, but for one in a hundred.
	f.exec(`INSERT INTO hookledger.events (received_at, phase, version_is_time, key, source, tenant, event_id, type, entity, origin, routing,
			api_version, unreadable, body_sha256, fingerprint)
		SELECT now() - interval '1 hour' + n / 2 * interval '1 second', 1, false, int8send(n), 'in', '', n, 'a', '', 'webhook',
			CASE n % 200 WHEN 7 THEN 'unrouted' WHEN 8 THEN 'recorded' ELSE 'routed' END, '', '', '', '' FROM generate_series(1, 3000) n;
		INSERT INTO hookledger.queue (event_id, version, phase, versioned, source, route, destination)
		SELECT id, 0, 1, false, 'in', 'main', 'app' FROM hookledger.events WHERE routing = 'routed' AND (id % 3 = 0 OR id > 1800) AND id % 100 > 0;
		INSERT INTO hookledger.settled (event_id, id, queued_at, generation, route, outcome)
		SELECT id, 0, now(), 0, 'main', 'delivered' FROM hookledger.events WHERE routing = 'routed' AND id NOT IN (SELECT event_id FROM hookledger.queue)`)
	for wanted, filter := range map[string]ledger.Filter{"true": {Status: ledger.Settled}, "routing = 'routed'": {Outcome: ledger.Delivered}} {
		var got, want []int64
		for filter.Limit = 97; len(got) == 0 || filter.Cursor != ""; {
			page, err := f.List(t.Context(), filter)
			if err != nil || len(page.Events) == 0 {
				t.Fatalf("after %d events: %v", len(got), err)
			}
			for _, event := range page.Events {
				got = append(got, event.ID)
			}
			filter.Cursor = page.NextCursor
		}
		err := f.pool.QueryRow(t.Context(), "SELECT array_agg(id ORDER BY id DESC) FROM hookledger.events WHERE id NOT IN (SELECT event_id FROM hookledger.queue) AND "+wanted).Scan(&want)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("where %s, %d of %d were listed: %v", wanted, len(got), len(want), err)
		}
	}
}
