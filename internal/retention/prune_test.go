package retention

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

func TestOldBodiesGoAndTheirEventsAreStillKnown(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	old, young := f.store(ago(91*day), plain("evt_old")), f.store(ago(89*day), plain("evt_young"))
	f.claimAll(time.Time{}, " "+plain("evt_old"))

	if report := f.prune(Request{Reason: "tidy"}); report.Bodies != 2 || report.Bytes == 0 {
		t.Errorf("report: %+v", report)
	}
	if f.hasBody(old) || !f.hasBody(young) || f.count("bodies") != 1 {
		t.Error("the old event's two bodies should be gone, and no other")
	}
	if again := f.claimAll(time.Time{}, plain("evt_old"))[0]; again.Verdict != intake.Duplicate || again.ID != old {
		t.Errorf("a copy of the pruned event: %+v", again)
	}
	if f.count("audit_log WHERE action = 'retention.prune' AND actor = 'command line' AND reason = 'tidy' AND detail LIKE 'pruned 2 bodies%'") != 1 {
		t.Error("the prune was not audited")
	}
}

// Each hold is tried in a month of its own, where it must stop the drop as well as the batch.
func TestEachHoldSparesItsEventUntilItEnds(t *testing.T) {
	t.Parallel()
	dispute := func(id, eventType, status string, created int) string {
		body := stripeEvent(id, eventType, fmt.Sprintf(`{"id":"dp_1","object":"dispute","charge":"ch_new","amount":3000,"currency":"usd","status":%q}`, status))
		return strings.Replace(body, "1700000000", fmt.Sprint(created), 1)
	}
	for name, c := range map[string]struct {
		age   time.Duration
		begin func(f *fixture, at time.Time) int64
		end   func(f *fixture) Request
		want  Spared
	}{
		"unfinished delivery": {
			500 * day,
			func(f *fixture, at time.Time) int64 { return f.store(at, work("evt_1")) },
			func(f *fixture) Request { f.exec("DELETE FROM hookledger.queue"); return Request{} },
			Spared{Unfinished: 1},
		},
		"open conflict": {
			500 * day,
			func(f *fixture, at time.Time) int64 {
				f.store(at, plain("evt_1"))
				return f.store(time.Time{}, strings.Replace(plain("evt_1"), `"product"`, `"changed"`, 1))
			},
			func(f *fixture) Request {
				f.exec("UPDATE hookledger.conflicts SET state = 'dismissed', resolved_at = now()")
				return Request{}
			},
			Spared{Conflicts: 2},
		},
		"dispute over another payment of the customer": {
			500 * day,
			func(f *fixture, at time.Time) int64 {
				f.store(time.Time{}, charge("ch_new", "cus_1"))
				f.store(time.Time{}, charge("ch_other", "cus_2"))
				f.store(time.Time{}, dispute("evt_opened", "charge.dispute.created", "needs_response", 1700000001))
				return f.store(at, charge("ch_old", "cus_1"))
			},
			func(f *fixture) Request {
				f.store(time.Time{}, dispute("evt_closed", "charge.dispute.closed", "won", 1700000002))
				return Request{}
			},
			Spared{Disputes: 1},
		},
		"not indexed": {
			500 * day,
			func(f *fixture, at time.Time) int64 { return f.claimAll(at, plain("evt_1"))[0].ID },
			func(f *fixture) Request { f.index(); return Request{} },
			Spared{Unindexed: 1},
		},
		"payment's longer age": {
			200 * day,
			func(f *fixture, at time.Time) int64 { return f.store(at, charge("ch_1", "cus_1")) },
			func(*fixture) Request { return Request{OlderThan: new(90 * day)} },
			Spared{Payments: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "")
			at := f.oldMonth(c.age)
			free := f.store(at, plain("evt_free"))
			held := c.begin(f, at)
			if report := f.prune(Request{}); report.Spared != c.want || report.Bodies != 1 {
				t.Errorf("report: %+v", report)
			}
			if !f.hasBody(held) || f.hasBody(free) {
				t.Fatal("the held body should stay, and its neighbour go")
			}
			if f.prune(c.end(f)); f.hasBody(held) {
				t.Error("the body outlived its hold")
			}
		})
	}
}

func TestPaymentsMayHaveTheShorterAge(t *testing.T) {
	t.Parallel()
	f := newFixture(t, `payments = "10d"`)
	payment, other := f.store(ago(11*day), charge("ch_1", "cus_1")), f.store(ago(11*day), plain("evt_1"))
	if report := f.prune(Request{}); f.hasBody(payment) || !f.hasBody(other) || report.Spared.Total() != 0 {
		t.Errorf("only the payment should go: %+v", report)
	}
}

func TestDryRunChangesNothingAndCountsWhatThePruneThenRemoves(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	f.store(f.oldMonth(500*day), plain("evt_month"))
	f.storeMany(ago(100*day), 2*batchEvents+7)
	f.store(ago(100*day), work("evt_work"))
	before := f.count("bodies")

	dry := f.prune(Request{DryRun: true})
	if f.count("bodies") != before || f.count("prunes") != 0 || f.count("audit_log") != 0 {
		t.Fatal("the dry run changed something")
	}
	var steps []Progress
	actual := f.prune(Request{AsOf: dry.AsOf, Progress: func(p Progress) { steps = append(steps, p) }})
	if actual.Bodies != before-1 || dry.Bodies != actual.Bodies || dry.Spared != actual.Spared || !actual.BodiesBefore.Equal(dry.BodiesBefore) {
		t.Errorf("dry run: %+v\nprune: %+v", dry, actual)
	}
	var done int64
	for _, step := range steps {
		if step.Done < done || step.Done-done > batchEvents {
			t.Errorf("a step went from %d to %d", done, step.Done)
		}
		done = step.Done
	}
	if last := steps[len(steps)-1]; last.Done != before || last.Total != before {
		t.Errorf("progress ended at %+v of %d", last, before)
	}
}

func TestEventQueuedDuringItsBatchKeepsItsBody(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	queued, free := f.store(ago(100*day), plain("evt_1")), f.store(ago(100*day), plain("evt_2"))
	// The row lock stops the batch between choosing its events and deleting them.
	commit := f.hold(fmt.Sprintf(`DO $$ BEGIN
		PERFORM FROM hookledger.bodies WHERE event_id = %d FOR KEY SHARE;
		INSERT INTO hookledger.queue (event_id, version, phase, versioned, source, route, destination) VALUES (%[1]d, 0, 0, false, 'billing', 'work', 'app');
		END $$`, queued))
	done := make(chan error)
	go func() {
		_, err := f.Prune(t.Context(), Request{})
		done <- err
	}()
	pgtest.Eventually(t, "the batch waits for the row", func() (waiting bool) {
		f.check(f.pool.QueryRow(t.Context(),
			`SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND query LIKE '%DeleteBodies%'
			AND wait_event IN ('transactionid', 'ClientRead') AND state = 'active' AND pid <> pg_backend_pid()`).Scan(&waiting)) // The second is a wait for a worker.
		return waiting
	})
	commit()
	f.check(<-done)
	if !f.hasBody(queued) || f.hasBody(free) {
		t.Error("the queued event's body should stay, and its neighbour go")
	}
}

func TestOldRepliesAreClearedAndTheirAttemptsStay(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	attempts := func(id int64, age time.Duration, n int) {
		f.exec(`
			INSERT INTO hookledger.attempts (event_id, delivery_id, token, started_at, finished_at, number, stale, probe, step, result, worker, error, reply)
			SELECT $1, nextval('hookledger.delivery_ids'), 1, $2, $2, 1, false, false, 'app', 'error', 'w', 'answered 500', 'oops'
			FROM generate_series(1, $3::integer)`, id, ago(age), n)
	}
	settled, unfinished, payment := f.store(ago(500*day), plain("evt_1")), f.store(ago(500*day), work("evt_2")), f.store(ago(500*day), charge("ch_1", "cus_1"))
	attempts(settled, 100*day, batchEvents+3)
	attempts(settled, day, 1)
	attempts(unfinished, 100*day, 1)
	attempts(payment, 450*day, 1)
	attempts(payment, 200*day, 1)

	const want = batchEvents + 4
	if dry, actual := f.prune(Request{DryRun: true}), f.prune(Request{}); dry.Replies != want || actual.Replies != want {
		t.Errorf("%d replies were announced and %d cleared, not %d", dry.Replies, actual.Replies, want)
	}
	for _, id := range []int64{settled, unfinished, payment} {
		if kept := f.count(fmt.Sprint("attempts WHERE reply IS NOT NULL AND event_id = ", id)); kept != 1 {
			t.Errorf("event %d keeps %d replies, not 1", id, kept)
		}
	}
	if f.count("attempts WHERE error <> ''") != want+3 {
		t.Error("attempts were lost")
	}
}

func TestInterruptedPruneRecordsWhatItDidAndTheNextOneFinishes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "")
	f.storeMany(ago(100*day), batchEvents+1)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	report, err := f.Prune(ctx, Request{Progress: func(Progress) { interrupt() }})
	if !errors.Is(err, context.Canceled) || report.Bodies != batchEvents {
		t.Fatalf("Prune = %+v, %v", report, err)
	}
	if f.count(fmt.Sprintf("audit_log WHERE detail LIKE 'pruned %d bodies%%stopped%%'", batchEvents)) != 1 {
		t.Error("the interrupted prune was not audited")
	}
	if f.prune(Request{}); f.count("bodies") != 0 {
		t.Error("the next prune did not finish the work")
	}
}
