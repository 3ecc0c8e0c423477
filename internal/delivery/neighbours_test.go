package delivery_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/retention"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

func TestRoutesTakeTurnsAtASharedDestination(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{
		Destination: "concurrency = 1", Route: `types = ["charge.*"]`,
		More: "[routes.quiet]\nsource = 'in'\ntypes = ['customer.*']\nsteps = ['app']",
	})
	must(t, p.Deliveries.Pause(t.Context(), "app", operator, ""))
	load(t, p, "busy", 50)
	p.Accept(update("a:1", 100))
	p.Accept(update("b:1", 100))
	must(t, p.Deliveries.Resume(t.Context(), "app", operator, ""))
	application.Await(6)
	want(t, "calls", application.EventIDs()[:6], "busy0", "a:1", "busy1", "b:1", "busy2", "busy3")
}

func TestEventsThatFailByThemselvesHoldNoGoodOne(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{Destination: "breaker = 3", Route: `retries = ["1ms", "1ms", "1ms", "1ms"]`})
	application.Answer(func(w http.ResponseWriter, call apptest.Call) {
		if call.EventID() != "good" {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	load(t, p, "poison", 30)
	pgtest.Eventually(t, "the breaker is open", func() bool { return health(t, p).OpenedAt != nil })
	p.Exec("UPDATE hookledger.destinations SET probes = 10, probe_at = now() + interval '1 hour'")
	p.Await(p.Accept(apptest.Charge("good")), ledger.Settled)

	p.AwaitIdle() // Under an open breaker they would never use up their retries.
	if outages := apptest.Query[int](p, "SELECT count(*) FROM hookledger.outages"); outages != 1 || health(t, p).OpenedAt != nil {
		t.Errorf("their retries opened the breaker again: %d outages, and now %+v", outages, health(t, p))
	}
}

func TestAResultThatTheDatabaseRefusesDropsNoNeighbour(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{Server: `lease = "1h"`, Destination: `timeout = "5m"`, Route: "retries = []"})
	refused := p.Accept(apptest.Charge("first")) + 1
	p.AwaitIdle()
	p.Exec(fmt.Sprintf("ALTER TABLE hookledger.settled ADD CHECK (event_id <> %d)", refused))
	p.Exec("ALTER TABLE hookledger.attempts ADD CHECK (reply IS DISTINCT FROM 'unstorable')")
	answer := make(chan struct{})
	application.Answer(func(w http.ResponseWriter, call apptest.Call) {
		select {
		case <-answer:
		case <-call.Gone:
		}
		if call.EventID() == "5" {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = w.Write([]byte("unstorable"))
		}
	})
	load(t, p, "", 40)
	application.Await(41)
	close(answer)
	pgtest.Eventually(t, "the others have settled", func() bool { return apptest.Query[int](p, "SELECT count(*) FROM hookledger.settled") == 39 })
	if cause := p.Await(refused+5, ledger.Dead)[0].Cause; cause != "an answer that cannot be stored" || len(application.Calls()) != 41 {
		t.Errorf("%d calls, and the one whose reply was refused has the cause %q", len(application.Calls()), cause)
	}
}

func TestSlowFunctionsShareOnePoolAndStarveNoOther(t *testing.T) {
	t.Parallel()
	var slow strings.Builder
	for n := range 6 {
		fmt.Fprintf(&slow, "[destinations.f%d]\nfunction = 'public.slow'\ntimeout = '5m'\n[routes.f%[1]d]\nsource = 'in'\ntypes = ['charge.*']\nsteps = ['f%[1]d']\n", n)
	}
	p, _ := apptest.Serve(t, apptest.Settings{Route: "steps = ['credit']\ntypes = ['customer.*']", More: creditStep + slow.String()})
	createCredit(p, "")
	p.Exec("CREATE FUNCTION public.slow(e jsonb) RETURNS void LANGUAGE sql AS $$ SELECT pg_sleep(300) $$")
	load(t, p, "", 30)
	pgtest.Eventually(t, "every slow function runs", func() bool {
		return apptest.Query[int](p, "SELECT count(DISTINCT destination) FROM hookledger.queue WHERE status = 'processing'") == 6
	})
	p.Await(p.Accept(update("quick", 100)), ledger.Settled)
	if calls := apptest.Query[int](p, "SELECT count(*) FROM hookledger.queue WHERE status = 'processing'"); calls >= delivery.FunctionConns {
		t.Errorf("the slow functions have %d calls in flight", calls)
	}
}

func TestLargeArchivedBodiesStayWithinTheBudget(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{Destination: `timeout = "5m"`, More: fmt.Sprintf("[retention]\narchive = %q", t.TempDir())})
	var ids []int64
	for n := range 3 { // Two fit in the budget.
		ids = append(ids, p.Accept(apptest.StripeEvent{ID: fmt.Sprint(n), Envelope: `"padding":"` + strings.Repeat("x", 22<<20) + `"`}.Body()))
	}
	p.AwaitIdle()
	pgtest.Eventually(t, "the bodies are in the archive", func() bool {
		_, err := p.Retention.Prune(t.Context(), retention.Request{OlderThan: new(time.Duration)})
		must(t, err)
		return apptest.Query[int](p, "SELECT count(*) FROM hookledger.archived_bodies") == 3
	})
	var (
		inFlight gauge
		calls    atomic.Int32
	)
	application.Answer(func(http.ResponseWriter, apptest.Call) {
		defer inFlight.enter()()
		if calls.Add(1) < 3 {
			time.Sleep(2 * time.Second) // Long enough for a wrong third call to overlap.
		}
	})
	requeue(t, p, delivery.Requeue{EventIDs: ids, Statuses: []ledger.Status{ledger.Settled}})
	all := application.Await(6)
	if most := inFlight.most.Load(); most > 2 || slices.ContainsFunc(all, func(c apptest.Call) bool { return len(c.Body) < 22<<20 }) {
		t.Errorf("%d bodies of 22 MiB were in flight at once, or one was cut short", most)
	}
}
