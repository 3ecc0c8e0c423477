package search_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/retention"
	"github.com/hookledger/hookledger/internal/search"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

const (
	bySeat = shop + "search = ['body:data.object.metadata.seat']\n"
	seated = `"metadata":{"seat":"Row 9","cart":"C-7"},`
)

func (p process) expectFound(query string, want ...int64) {
	p.t.Helper()
	if got := p.find(query); !slices.Equal(got, want) {
		p.t.Errorf("%q finds %v, want %v", query, got, want)
	}
}

func (p process) run() search.Run { return must(p.Runs(p.t.Context()))[0] }

func (p process) prune() {
	must(retention.New(p.pool, p.settings, loop.NewRunner(discard), discard).Prune(p.t.Context(), retention.Request{Actor: audit.System, OlderThan: new(time.Duration(0))}))
}

func TestAChangedRuleLeavesTheIndexAsIfItHadAlwaysStood(t *testing.T) {
	t.Parallel()
	bodies := []string{charge("a", seated), dispute("needs_response", 9), charge("large", seated+`"description":"`+strings.Repeat("x", 100_000)+`",`)}
	p := newProcess(t, shop)
	p.settle()
	p.receive(bodies...)
	for _, settings := range []string{
		bySeat, bySeat + "order_keys = ['cart']",
		shop + "search = ['body:data.object.customer']\norder_keys = ['seat']", // Both are terms for another reason too.
		shop,
	} {
		fresh := newProcess(t, settings)
		fresh.receive(bodies...)
		if slices.Equal(p.stored(), fresh.stored()) {
			t.Fatalf("%q changes nothing", settings)
		}
		p.reload(settings)
		if p.settle(); !slices.Equal(p.stored(), fresh.stored()) {
			t.Errorf("with %q, stored:\n%s\nwant:\n%s", settings, strings.Join(p.stored(), "\n"), strings.Join(fresh.stored(), "\n"))
		}
	}
}

func TestEventsFromBeforeRulesWereRecordedAreIndexedAgainOnceAndNotRewritten(t *testing.T) {
	t.Parallel()
	p := newProcess(t, bySeat)
	p.receive(charge("a", seated), dispute("needs_response", 9))
	const versions = "SELECT xmin::text FROM hookledger.payment_facts UNION ALL SELECT xmin::text FROM hookledger.search_terms ORDER BY 1"
	before := column[string](p, versions)
	p.settle()
	first := p.run()
	processOn(t, p.pool, bySeat).settle()
	if first.Done != 2 || first.Total != 2 || first.FinishedAt == nil || !p.run().StartedAt.Equal(first.StartedAt) {
		t.Errorf("the run is %+v, and after a restart %+v", first, p.run())
	}
	if after := column[string](p, versions); !slices.Equal(after, before) {
		t.Errorf("rows were rewritten: %v, then %v", before, after)
	}
}

func TestWhatWasIndexedIsKeptWhenTheBodyIsGone(t *testing.T) {
	t.Parallel()
	p := newProcess(t, bySeat)
	p.settle()
	p.receive(charge("a", seated))
	p.prune()
	before := p.stored()
	p.reload(shop + "order_keys = ['cart']")
	if p.settle(); !slices.Equal(p.stored(), before) || p.run().Unread != 1 {
		t.Errorf("the run is %+v; stored %v, want %v", p.run(), p.stored(), before)
	}
}

func TestFactsAreKeptWhenTheSourceChangesProvider(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	p.settle()
	p.receive(charge("a", ""))
	before := p.stored()
	p.reload(strings.Replace(shop, "stripe", "github", 1))
	if p.settle(); !slices.Equal(p.stored(), before) || p.run().Done != 1 {
		t.Errorf("the run is %+v; stored %v, want %v", p.run(), p.stored(), before)
	}
}

func TestArchivedBodiesAreReadAndAnArchiveThatFailsIsWaitedFor(t *testing.T) {
	t.Parallel()
	folder := t.TempDir() + "/archive"
	archived := fmt.Sprintf("[retention]\narchive = %q\n", folder)
	p := newProcess(t, shop+archived)
	p.settle()
	ids := p.receive(charge("a", seated))
	p.prune()
	if err := errors.Join(os.Rename(folder, folder+".away"), os.WriteFile(folder, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	p.reload(bySeat + archived)
	p.recordRules()
	if err := p.round("indexing again"); err == nil || p.run().Done != 0 || !strings.Contains(p.run().Problem, "archive") {
		t.Fatalf("the run is %+v after %v", p.run(), err)
	}
	if err := errors.Join(os.Remove(folder), os.Rename(folder+".away", folder)); err != nil {
		t.Fatal(err)
	}
	p.exec("UPDATE hookledger.index_rules SET lease_until = now()")
	p.settle()
	p.expectFound("row 9", ids...)
	if run := p.run(); run.Unread != 0 || run.Problem != "" {
		t.Errorf("the run is %+v", run)
	}
}

func TestAReplicaWithOutdatedSettingsIndexesByTheNewRule(t *testing.T) {
	t.Parallel()
	updated := newProcess(t, shop)
	updated.settle()
	old := updated.receive(charge("a", seated))[0]
	updated.reload(bySeat)
	updated.recordRules()

	outdated := processOn(t, updated.pool, shop)
	outdated.settle()
	outdated.expectFound("row 9", outdated.receive(charge("b", seated))[0], old)

	// Once no process has the new settings, the change counts as taken back.
	outdated.exec("UPDATE hookledger.index_rules SET held_at = now() - interval '1 minute'")
	processOn(t, updated.pool, shop).settle()
	outdated.expectFound("row 9")
}

func TestAnOlderReleaseLeavesEventsAndTheRunToTheNewerOne(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	p.claim(charge("a", ""))
	p.exec(`INSERT INTO hookledger.index_rules (source, rule, version, held_at) VALUES ('shop', '{"search":7}', 1000, now() + interval '1 hour')`)
	p.receive()
	p.settle()
	_, err := p.Reindex(t.Context(), "shop", audit.System, nil)
	if len(p.stored()) > 0 || p.run().FinishedAt != nil || len(column[int64](p, "SELECT id FROM hookledger.index_queue")) != 1 ||
		!strings.Contains(fmt.Sprint(err), "newer release") {
		t.Errorf("stored %v; the run is %+v; asking for one: %v", p.stored(), p.run(), err)
	}
}

func TestARuleDoesNotChangeUnderAPassThatHasReadIt(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	p.settle()
	ids := p.claim(charge("a", seated))
	gate := must(p.pool.Begin(t.Context()))
	must(gate.Exec(t.Context(), "LOCK hookledger.payment_facts"))
	waiting := func(event string) func() bool {
		return func() bool {
			return len(column[int32](p, "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = '"+event+"'")) > 0
		}
	}
	var running sync.WaitGroup
	running.Go(func() { p.receive() })
	pgtest.Eventually(t, "the pass is writing", waiting("relation"))
	p.reload(bySeat)
	running.Go(func() {
		for p.round("recording index rules") != nil && t.Context().Err() == nil {
			continue
		}
	})
	pgtest.Eventually(t, "the change waits for the pass", waiting("advisory"))
	if err := gate.Commit(t.Context()); err != nil {
		t.Error(err)
	}
	running.Wait()
	p.settle()
	p.expectFound("row 9", ids...)
}

func TestARunGoesOnAfterAKillAndIsSharedWithoutCountingTwice(t *testing.T) {
	t.Parallel()
	const events = 4500
	p := newProcess(t, shop)
	p.settle()
	bodies := make([]string, events)
	for i := range bodies {
		bodies[i] = charge(fmt.Sprint(i), seated)
	}
	p.claim(bodies...) // The run meets events that are still in the queue.
	p.reload(bySeat)
	p.recordRules()
	if err := p.round("indexing again"); err != nil {
		t.Fatalf("while new events pile up, a batch asks for no pause: %v", err)
	}
	first := p.run()
	if first.Done == 0 || first.Total != events || first.FinishedAt != nil {
		t.Fatalf("after one batch the run is %+v", first)
	}
	// With leases that never hold, processes race for every batch.
	p.exec(`CREATE FUNCTION lapse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.lease_until = ''epoch''; RETURN NEW; END';
		CREATE TRIGGER lapse BEFORE UPDATE ON hookledger.index_rules FOR EACH ROW EXECUTE FUNCTION lapse()`)
	var running sync.WaitGroup
	for range 2 {
		running.Go(func() {
			for other := processOn(t, p.pool, bySeat); other.run().FinishedAt == nil; {
				if err := other.round("indexing again"); err != nil && !errors.Is(err, loop.ErrMore) {
					t.Error(err)
					return
				}
			}
		})
	}
	running.Wait()
	p.receive()
	found := column[int64](p, fmt.Sprint("SELECT event_id FROM hookledger.search_terms WHERE term = ", search.Term("row 9")))
	if run := p.run(); run.Done != events || !run.StartedAt.Equal(first.StartedAt) || len(found) != events || len(p.facts()) != events {
		t.Errorf("the run is %+v, with %d events found and %d facts", run, len(found), len(p.facts()))
	}
}

func TestEventsIndexedWhileTheirSourceWasOutGetTheirFactsWhenItIsBack(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	ids := p.claim(charge("a", ""))
	pgtest.Backdate(t, p.pool, time.Now().Add(-time.Hour), ids...)
	without := processOn(t, p.pool, strings.Replace(shop, "shop", "other", 1))
	if indexed := must(without.Index(t.Context())); indexed != 1 || len(p.facts()) > 0 {
		t.Fatalf("without the source, %d events were indexed, with the facts %v", indexed, p.facts())
	}
	if p.settle(); !slices.Equal(p.facts(), ids) {
		t.Errorf("of %v, these have facts: %v", ids, p.facts())
	}
	// From now on its rule is recorded, and serves any process.
	ids = append(ids, p.claim(charge("b", ""))...)
	if without.receive(); !slices.Equal(p.facts(), ids) {
		t.Errorf("of %v, these have facts: %v", ids, p.facts())
	}
}

func TestAnEventThatIsQueuedAgainHasItsFactReplaced(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop)
	ids := p.receive(charge("a", `"invoice":"in_1",`), dispute("needs_response", 1), dispute("won", 2))
	rewrite := func(id int64, body string) {
		p.exec("UPDATE hookledger.bodies SET body = $2 WHERE event_id = $1", id, []byte(body))
		p.exec("INSERT INTO hookledger.index_queue (event_ids) VALUES ($1), ($1)", []int64{id})
	}
	rewrite(ids[0], charge("a", `"invoice":"in_2",`))
	rewrite(ids[2], "{}")
	added := p.receive(charge("b", ""))
	p.expectFound("in_1")
	p.expectFound("in_2", ids[0])
	if want := []int64{ids[0], ids[1], added[0]}; !slices.Equal(p.facts(), want) {
		t.Errorf("these have facts: %v, want %v", p.facts(), want)
	}
	if open := column[int64](p, "SELECT event_id FROM hookledger.open_disputes"); !slices.Equal(open, ids[1:2]) {
		t.Errorf("the dispute stands at the events %v, want %v", open, ids[1:2])
	}
}
