package intake_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/payload"
	"github.com/hookledger/hookledger/internal/registry"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
	"github.com/hookledger/hookledger/internal/traffic"
)

func TestAnyMixOfCopiesInAnyOrderGivesOneEventPerKey(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random, pool := rand.New(rand.NewPCG(seed, 1)), pgtest.Pool(t)
			processes := []fixture{fixtureOn(t, pool, ""), fixtureOn(t, pool, ""), fixtureOn(t, pool, "")}
			type key struct{ tenant, id string }
			var (
				mu       sync.Mutex
				results  = map[key][]intake.Claimed{}
				senders  sync.WaitGroup
				distinct = 1 + random.IntN(60)
				total    int
			)
			for range 2 + random.IntN(24) {
				f, inBulk := processes[random.IntN(len(processes))], random.IntN(4) == 0
				arrivals := make([]intake.Arrival, 1+random.IntN(30))
				for i := range arrivals {
					envelope := []string{"", " ", `"pending_webhooks":2,`, `"account":"acct_1",`}[random.IntN(4)]
					arrivals[i] = f.arrival("in", charge(fmt.Sprint(random.IntN(distinct)), 100+random.IntN(8)/7, envelope))
				}
				total += len(arrivals)
				senders.Go(func() {
					for i, claimed := range f.claimEach(arrivals, inBulk) {
						k := key{arrivals[i].Identity.Tenant, arrivals[i].Identity.EventID}
						mu.Lock()
						results[k] = append(results[k], claimed)
						mu.Unlock()
					}
				})
			}
			senders.Wait()

			f := processes[0]
			for k, claims := range results {
				event, err := f.Event(t.Context(), claims[0].ID)
				accepted := slices.DeleteFunc(slices.Clone(claims), func(c intake.Claimed) bool { return c.Verdict != intake.Accepted })
				oneID := !slices.ContainsFunc(claims, func(c intake.Claimed) bool { return c.ID != event.ID })
				if err != nil || len(accepted) != 1 || !oneID || (key{event.Tenant, event.EventID}) != k || int(event.Copies) != len(claims) {
					t.Errorf("%v was answered %v, and has %d receipts (%v)", k, claims, event.Copies, err)
				}
			}
			if events, queued, copies := f.count("events"), f.count("queue"), f.count("receipts"); events != len(results) || queued != events || events+copies != total {
				t.Errorf("%d arrivals of %d keys left %d events, %d later receipts and %d deliveries", total, len(results), events, copies, queued)
			}
		})
	}
}

func (f fixture) claimEach(arrivals []intake.Arrival, inBulk bool) (all []intake.Claimed) {
	if inBulk {
		all, err := f.ClaimAll(f.t.Context(), arrivals)
		if err != nil {
			f.t.Error(err)
		}
		return all
	}
	for _, arrival := range arrivals {
		claimed, err := f.Claim(f.t.Context(), arrival)
		if err != nil {
			f.t.Error(err)
		}
		all = append(all, claimed)
	}
	return all
}

func TestAnEventThatTheDatabaseRefusesDoesNotFailItsNeighbours(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	f.exec("ALTER TABLE hookledger.events ADD CHECK (event_id <> '7')")
	arrivals := make([]intake.Arrival, 20)
	for i := range arrivals {
		arrivals[i] = f.arrival("in", charge(fmt.Sprint(i), 1, ""))
	}
	if _, err := f.ClaimAll(t.Context(), arrivals); !db.IsDataError(err) {
		t.Errorf("the refusal was reported as %v", err)
	}
	if events, bodies := f.count("events"), f.count("bodies"); events != 19 || bodies != 19 {
		t.Errorf("%d events and %d bodies of the 19 good ones are stored", events, bodies)
	}
}

func TestCopiesAreToldApartBeforeAndAfterPruning(t *testing.T) {
	t.Parallel()
	for _, pruned := range []bool{false, true} {
		f := newFixture(t, "")
		first := charge("1", 100, `"pending_webhooks":1,`)
		id := f.claim(f.arrival("in", first), intake.Accepted)
		if pruned {
			f.exec("DELETE FROM hookledger.bodies")
		}
		f.claim(f.arrival("in", first), intake.Duplicate)
		f.claim(f.arrival("in", strings.Replace(first, `"amount":100`, `"amount": 100.0`, 1)), intake.Duplicate)
		f.claim(f.arrival("in", charge("1", 100, `"pending_webhooks":0,`)), intake.Duplicate)
		for range 2 {
			f.claim(f.arrival("in", charge("1", 900, "")), intake.Conflict)
		}

		receipts, err := f.Receipts(t.Context(), id)
		var got []payload.Difference
		for _, receipt := range receipts {
			got = append(got, receipt.Difference)
		}
		if want := []payload.Difference{"first", "identical", "formatting", "volatile", "content", "content"}; err != nil || !slices.Equal(got, want) {
			t.Fatalf("pruned %v: the receipts are %v (%v)", pruned, got, err)
		}
		if other, err := f.Body(t.Context(), id, receipts[4].BodySHA256); err != nil || string(other.Bytes) != charge("1", 900, "") {
			t.Errorf("the conflicting body is %q (%v)", other.Bytes, err)
		}
		body, err := f.Body(t.Context(), id, nil)
		if pruned != (fault.CodeOf(err) == fault.CodeGone) || (!pruned && string(body.Bytes) != first) {
			t.Errorf("pruned %v: the first body is %q (%v)", pruned, body.Bytes, err)
		}
		if _, err := f.Body(t.Context(), id, []byte("no such hash")); fault.CodeOf(err) != fault.CodeNotFound {
			t.Errorf("an unknown hash gave %v", err)
		}
		if conflicts, bodies, queued := f.count("conflicts"), f.count("bodies"), f.count("queue"); conflicts != 1 || queued != 1 || (!pruned && bodies != 4) {
			t.Errorf("%d conflicts, %d bodies and %d deliveries", conflicts, bodies, queued)
		}
	}
}

func TestAFieldDeclaredVolatileLaterRaisesNoConflict(t *testing.T) {
	t.Parallel()
	before := newFixture(t, "")
	before.claim(before.arrival("in", charge("1", 1, `"try":1,`)), intake.Accepted)
	after := fixtureOn(t, before.pool, `volatile = ["try"]`)
	after.claim(after.arrival("in", charge("1", 1, `"try":2,`)), intake.Duplicate)
}

func TestTheSameBytesAreANewEventOnlyAfterTheirWindow(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	age := func(by time.Duration) {
		f.exec("UPDATE hookledger.events SET received_at = received_at - $1::interval", by)
	}
	for round := range 3 {
		var accepted int
		claims, err := f.ClaimAll(t.Context(), slices.Repeat([]intake.Arrival{f.arrival("hashed", "ping")}, 3))
		for _, claimed := range claims {
			if claimed.Verdict == intake.Accepted {
				accepted++
			}
		}
		if err != nil || accepted != 1 {
			t.Fatalf("round %d: %v, %v", round, claims, err)
		}
		// Whatever edge of a ten-minute bucket lies in these nine minutes, the copy is a duplicate.
		for range 9 {
			age(time.Minute)
			if id := f.claim(f.arrival("hashed", "ping"), intake.Duplicate); id != claims[0].ID {
				t.Fatalf("a copy went to event %d, not to the latest, %d", id, claims[0].ID)
			}
		}
		age(61 * time.Second)
	}
}

func TestTheModeAndTheRoutesDecideWhatIsQueued(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		source, eventType string
		routing           ledger.Routing
		queued            int
	}{
		{``, "charge.succeeded", ledger.Routed, 1},
		{``, "invoice.paid", ledger.Unrouted, 0},
		{`mode = "observe"`, "charge.succeeded", ledger.Routed, 2},
		{`mode = "record"`, "charge.succeeded", ledger.Recorded, 0},
	} {
		f := newFixture(t, c.source)
		arrival := f.arrival("in", strings.Replace(charge("1", 1, ""), "charge.succeeded", c.eventType, 1))
		event, err := f.Event(t.Context(), f.claim(arrival, intake.Accepted))
		f.claim(arrival, intake.Duplicate)
		arrival.Origin = ledger.OriginPull
		f.claim(arrival, intake.Duplicate)
		if queued := f.count("queue"); err != nil || event.Routing != c.routing || queued != c.queued || (event.Status == ledger.Settled) != (queued == 0) {
			t.Errorf("%+v: %s and %s, with %d deliveries (%v)", c, event.Routing, event.Status, queued, err)
		}
	}
}

func TestChangingHowASourceIsKeyedNeedsRekey(t *testing.T) {
	t.Parallel()
	old := newFixture(t, "")
	changed := fixtureOn(t, old.pool, `event_id = "body:data.object.id"`)
	for _, f := range []fixture{old, changed, old} {
		if err := registry.Adopt(t.Context(), f.pool, f.settings, registry.Options{}); err != nil {
			t.Fatalf("a source without events may change freely: %v", err)
		}
	}
	old.claim(old.arrival("in", charge("1", 1, "")), intake.Accepted)
	for _, rekey := range [][]string{nil, {"hashed"}} {
		if err := registry.Adopt(t.Context(), changed.pool, changed.settings, registry.Options{Rekey: rekey}); err == nil || !strings.Contains(err.Error(), "--rekey in") {
			t.Errorf("with --rekey %v: %v", rekey, err)
		}
	}
	for _, rekey := range [][]string{{"in"}, nil} {
		if err := registry.Adopt(t.Context(), changed.pool, changed.settings, registry.Options{Rekey: rekey}); err != nil {
			t.Errorf("with --rekey %v: %v", rekey, err)
		}
	}
}

func TestRollupsAddUpOverProcessesAndSurviveAFailedFlush(t *testing.T) {
	t.Parallel()
	a := newFixture(t, "")
	b := fixtureOn(t, a.pool, "")
	a.claim(a.arrival("in", charge("1", 1, "")), intake.Accepted)
	b.claim(b.arrival("in", charge("1", 1, "")), intake.Duplicate)
	b.claim(b.arrival("in", charge("1", 2, "")), intake.Conflict)
	b.claim(b.arrival("in", `{"id":"2","type":"ping"}`), intake.Accepted)
	b.Refuse(traffic.Refusal{At: time.Now(), Source: "in", Status: 401, Reason: "wrong signature"})

	a.exec("ALTER TABLE hookledger.traffic RENAME TO away")
	if b.Flush(t.Context()) == nil {
		t.Fatal("the flush did not fail")
	}
	a.exec("ALTER TABLE hookledger.away RENAME TO traffic")
	for _, f := range []fixture{a, b, b} {
		if err := f.Flush(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	buckets, err := a.Buckets(t.Context(), time.Now().Add(-time.Hour), time.Now().Add(time.Hour), 2*time.Hour)
	want := traffic.Counts{Received: 2, Unrouted: 1, Duplicates: 1, Conflicts: 1, Refused: 1, BadSignatures: 1}
	if err != nil || len(buckets) != 1 || buckets[0].Counts != want || a.count("refusals") != 1 {
		t.Errorf("the rollups are %+v (%v), want %+v", buckets, err, want)
	}
}

func TestAnOrdinaryBodyIsStoredInItsOwnRow(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	f.claim(f.arrival("in", charge("evt_1", 1, `"note":"`+strings.Repeat("compressible ", 300)+`",`)), intake.Accepted)
	var outside int64
	err := f.pool.QueryRow(t.Context(),
		"SELECT sum(pg_relation_size(c.reltoastrelid)) FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid WHERE inhparent = 'hookledger.bodies'::regclass").Scan(&outside)
	if err != nil || outside != 0 {
		t.Errorf("%d bytes are in the TOAST table: %v", outside, err)
	}
}

func TestABatchThatHangsHoldsUpNoLaterClaimForLong(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	f.exec(`CREATE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(7); RETURN NEW; END';
		CREATE TRIGGER hang BEFORE INSERT ON hookledger.events FOR EACH ROW WHEN (NEW.event_id = 'hangs') EXECUTE FUNCTION hang()`)
	lock, err := f.pool.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := lock.Exec(t.Context(), "SELECT pg_advisory_xact_lock(7)"); err != nil {
		t.Fatal(err)
	}
	hung := make(chan error)
	go func() { _, err := f.Claim(t.Context(), f.arrival("in", charge("hangs", 1, ""))); hung <- err }()
	pgtest.Eventually(t, "its batch has hung for a while", func() bool {
		var waiting bool
		err := f.pool.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event = 'advisory' AND query_start < now() - interval '100 ms')`).Scan(&waiting)
		return err == nil && waiting
	})
	f.claim(f.arrival("in", charge("later", 1, "")), intake.Accepted)
	if err := errors.Join(lock.Rollback(t.Context()), <-hung); err != nil {
		t.Error(err)
	}
}

func TestAnEventIsStoredTheSameAloneAndInABatch(t *testing.T) {
	t.Parallel()
	const second = "[routes.second]\nsource = 'in'\ntypes = ['charge.*']\nsteps = ['app']\nwait_for_create = '1m'"
	var stored [2]string
	for i, inBulk := range []bool{false, true} {
		f := newFixture(t, second)
		var arrivals []intake.Arrival
		for _, body := range []string{
			charge("usual", 1, `"account":"acct_1","api_version":"2025-03-31",`), charge("replayed", 1, ""), charge("backfilled", 1, ""), charge("recorded", 1, ""),
			charge("large", 1, `"padding":"`+strings.Repeat("x", 70<<10)+`",`), `{"id":"unrouted","type":"ping"}`, "unreadable", "",
			`{"id":"changed","type":"charge.updated","created":7,"data":{"object":{"id":"ch_1","paid":true},"previous_attributes":{"paid":false}}}`,
		} {
			arrivals = append(arrivals, f.arrival("in", body))
		}
		arrivals[1].ReplayID, arrivals[1].IncludeStale, arrivals[2].Origin, arrivals[3].RecordOnly = 7, true, ledger.OriginBackfill, true
		f.claimEach(arrivals, inBulk)
		err := f.pool.QueryRow(t.Context(), `SELECT concat_ws(E'\n',
			(SELECT string_agg((to_jsonb(e) - 'received_at')::text, E'\n' ORDER BY id) FROM hookledger.events e),
			(SELECT string_agg((to_jsonb(q) - '{queued_at,due_at,moved_at,create_by}'::text[])::text || coalesce((create_by - queued_at)::text, ''), E'\n' ORDER BY id)
			 FROM hookledger.queue q),
			(SELECT array_agg(event ORDER BY event) FROM hookledger.index_queue, unnest(event_ids) event),
			(SELECT (sum(received), sum(unrouted))::text FROM hookledger.traffic_log))`).Scan(&stored[i])
		var bodies string
		err = errors.Join(err, f.pool.QueryRow(t.Context(), `SELECT string_agg(concat_ws(' ', event_id, sha256, headers, md5(body), unpacked_size, md5(packed)), E'\n' ORDER BY event_id)
			FROM hookledger.bodies`).Scan(&bodies))
		if stored[i] += bodies; err != nil || f.count("events") != len(arrivals) {
			t.Fatal(f.count("events"), err)
		}
	}
	if stored[0] != stored[1] {
		t.Errorf("alone:\n%s\nin a batch:\n%s", stored[0], stored[1])
	}
}
