package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

var (
	drillSeed   = flag.Uint64("drill.seed", 1, "seeds the crash drill's events, and the order and victims of its faults")
	drillRounds = flag.Int("drill.rounds", 1, "how many times the crash drill goes through its faults")
)

type drill struct {
	*site
	cluster *pgtest.Cluster
	load    *load
	flaky   *flakyApplication
}

func TestCrashDrill(t *testing.T) {
	t.Parallel()
	d := drill{cluster: pgtest.Durable(t), flaky: &flakyApplication{
		random: rand.New(rand.NewPCG(*drillSeed, 2)), handled: map[string]bool{}, calls: map[string]int{},
	}}
	d.site = newSite(t, d.cluster.URL(), apptest.Settings{
		Server: "lease = '1s'", Destination: longTimeout, Route: creditSteps + retries(100, "100ms"), More: creditDestination,
	})
	d.exec(creditSchema)
	d.application.Answer(d.flaky.answer)
	replicas := []*replica{d.serve("a"), d.serve("b")}
	d.load = startLoad(d.site, *drillSeed, replicas...)

	random := rand.New(rand.NewPCG(*drillSeed, 3))
	faults := []func(*replica){d.kill, d.kill, d.freeze, d.crashDatabase, d.flap}
	for range *drillRounds {
		for _, i := range random.Perm(len(faults)) {
			d.awaitEvents(50 + random.IntN(100))
			faults[i](replicas[random.IntN(len(replicas))])
		}
	}
	d.awaitEvents(50)
	d.load.finish()
	d.awaitSettled()
	d.check()
}

func (d *drill) awaitEvents(more int) {
	d.t.Helper()
	goal := d.load.acknowledged() + more
	pgtest.Eventually(d.t, "events are being acknowledged", func() bool { return d.load.acknowledged() >= goal })
}

func (d *drill) awaitApplication(what string, condition func() bool) {
	d.t.Helper()
	pgtest.Eventually(d.t, what, func() bool { return locked(d.flaky, condition) })
}

// catch returns once the victim has calls in flight that will stay so.
func (d *drill) catch(victim *replica) *trap {
	// An open breaker allows one call at a time, and a trap that caught that one would get no more.
	pgtest.Eventually(d.t, "the breaker is closed", func() bool { return !d.breakerOpen() })
	trap := &trap{victim: victim.name, caught: map[string]bool{}, answerLate: make(chan struct{}), release: make(chan struct{})}
	d.flaky.set(false, trap)
	d.awaitApplication("the victim has calls in flight", func() bool { return len(trap.caught) >= 3 })
	return trap
}

func (d *drill) kill(victim *replica) {
	trap := d.catch(victim)
	victim.kill()
	d.flaky.set(false, nil)
	close(trap.release)
	victim.start()
}

func (d *drill) freeze(victim *replica) {
	trap := d.catch(victim)
	victim.freeze()
	d.awaitApplication("the other replica has taken over", func() bool { return trap.takenOver > 0 })
	close(trap.answerLate)
	before := locked(d.flaky, func() int { return d.flaky.calls[victim.name] })
	victim.thaw()
	// A worker records the results in hand before it leases more.
	d.awaitApplication("the victim is back at work", func() bool { return d.flaky.calls[victim.name] >= before+20 })
	d.flaky.set(false, nil)
	close(trap.release)
}

func (d *drill) crashDatabase(witness *replica) {
	d.cluster.Crash()
	witness.expectUnavailable("evt_while_away")
	d.cluster.Start()
}

func (d *drill) flap(*replica) {
	before := locked(d.flaky, func() int { return d.flaky.faults })
	d.flaky.set(true, nil)
	pgtest.Eventually(d.t, "the breaker has opened", func() bool {
		return locked(d.flaky, func() bool { return d.flaky.faults > before }) && d.breakerOpen()
	})
	d.flaky.set(false, nil)
}

func (d *drill) breakerOpen() bool {
	return query[bool](d.site, "SELECT EXISTS (SELECT FROM hookledger.destinations WHERE name = 'app' AND opened_at IS NOT NULL)")
}

func (d *drill) check() {
	d.load.checkLedger()
	d.flaky.check(d.t, d.application.Calls(), d.load.bodies)
	d.expectCredits(len(d.load.acks))
	for what, sql := range map[string]string{
		"entities that did not end on their newest state": fmt.Sprintf(
			"SELECT DISTINCT entity FROM hookledger.events EXCEPT SELECT entity FROM public.states WHERE version = %d", firstVersion+versions-1),
		"events that did not settle as delivered exactly once": `SELECT e.event_id FROM hookledger.events e
			LEFT JOIN hookledger.settled s ON s.event_id = e.id AND s.outcome = 'delivered' GROUP BY 1 HAVING count(s.id) <> 1`,
		"steps that did not end on their one success": `SELECT event_id || ' ' || step FROM hookledger.all_attempts GROUP BY event_id, step
			HAVING count(*) FILTER (WHERE result = 'ok') <> 1 OR max(token) <> max(token) FILTER (WHERE result = 'ok')`,
		"results recorded by a worker that had lost its lease": fmt.Sprintf(
			"SELECT event_id || ' ' || step FROM hookledger.all_attempts WHERE http_status = %d", lateAnswer),
	} {
		none(d.t, what, query[[]string](d.site, "SELECT ARRAY("+sql+")"))
	}

	results := query[map[string]int](d.site,
		"SELECT jsonb_object_agg(result, n) FROM (SELECT result, count(*) AS n FROM hookledger.all_attempts GROUP BY 1) counted")
	stale := query[int](d.site, "SELECT count(*) FROM hookledger.all_attempts WHERE stale")
	copies := query[int](d.site, "SELECT count(*) FROM hookledger.receipts")
	d.t.Logf("seed %d: %d events, %d copies, attempts %v, %d of them stale", *drillSeed, len(d.load.acks), copies, results, stale)
	if results["lost"] == 0 || results["error"] == 0 || stale == 0 || copies == 0 {
		d.t.Error("the drill proved too little: it needs lost and failed attempts, stale events and copies")
	}
}
