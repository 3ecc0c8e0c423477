package delivery_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

// load claims count charges without going through HTTP.
func load(t *testing.T, p *apptest.Program, prefix string, count int) {
	t.Helper()
	source := p.Settings.Load().Sources["in"]
	arrivals := make([]intake.Arrival, count)
	for i := range arrivals {
		body := apptest.Charge(fmt.Sprint(prefix, i))
		arrivals[i] = intake.Arrival{Source: source, Origin: ledger.OriginImport, Body: body, Identity: source.Sender.Identify(nil, body)}
	}
	_, err := p.Intake.ClaimAll(t.Context(), arrivals)
	must(t, err)
}

func health(t *testing.T, p *apptest.Program) delivery.Health {
	t.Helper()
	all, err := p.Deliveries.Destinations(t.Context())
	must(t, err)
	return all[0]
}

func TestConcurrencyHoldsOverTwoProcesses(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{Destination: "concurrency = 3"})
	replica := p.Replica()
	var inFlight gauge
	application.Answer(func(http.ResponseWriter, apptest.Call) {
		defer inFlight.enter()()
		time.Sleep(20 * time.Millisecond) // Long enough for a wrong fourth call to overlap.
	})
	load(t, p, "a", 30)
	load(t, replica, "b", 30)
	p.AwaitIdle()
	if most := inFlight.most.Load(); most < 2 || most > 3 {
		t.Errorf("%d calls were in flight at once, with a limit of 3", most)
	}
}

func TestTheRateHoldsOverTwoProcesses(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Destination: "rate = 20"})
	replica := p.Replica()
	load(t, p, "a", 25)
	load(t, replica, "b", 25)
	p.AwaitIdle()
	// By the database's own record, so a slow machine can only lower the count.
	most := apptest.Query[int](p, `SELECT max(n) FROM (
		SELECT count(*) OVER (ORDER BY started_at RANGE interval '1 second' PRECEDING) AS n FROM hookledger.all_attempts) windows`)
	if most > 23 {
		t.Errorf("%d calls began within a second, at a rate of 20 with a tenth of a second's slack", most)
	}
}

func TestAHangingDestinationWithABacklogStarvesNoOther(t *testing.T) {
	t.Parallel()
	healthy := apptest.NewApplication(t)
	p, hanging := apptest.Serve(t, apptest.Settings{Destination: `timeout = "5m"`, Route: `types = ["charge.*"]`, More: fmt.Sprintf(
		"[destinations.ok]\nurl = %q\n[routes.ok]\nsource = \"in\"\ntypes = [\"customer.*\"]\nsteps = [\"ok\"]", healthy.URL)})
	hang(hanging, everyCall)
	load(t, p, "", 5000)
	hanging.Await(64)
	for n := range 10 {
		p.Accept(update(fmt.Sprint("sub_", n, ":1"), 100))
	}
	healthy.Await(10)
	if calls := len(hanging.Calls()); calls != 64 {
		t.Errorf("the hanging destination has %d calls, want its concurrency", calls)
	}
}

func TestAPausedStepCostsNoAttemptsAndHoldsUpNoEarlierStep(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{Route: `steps = ["credit", "app"]`, More: creditStep})
	createCredit(p, "")
	must(t, p.Deliveries.Pause(t.Context(), "app", operator, "deploying"))
	for n := range 5 {
		id := p.Accept(update(fmt.Sprint(n), int64(100+n)))
		want(t, "attempts", trail(awaitReason(t, p, id, delivery.Paused)), "credit:ok")
	}
	want(t, "calls while paused", application.EventIDs())
	must(t, p.Deliveries.Resume(t.Context(), "app", operator, ""))
	p.AwaitIdle()
	want(t, "calls", application.EventIDs(), "0", "1", "2", "3", "4")
}

func TestAnOpenBreakerProbesWithoutUsingRetriesAndASuccessClosesIt(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{Destination: "breaker = 3\nconcurrency = 1", Route: "retries = []"})
	application.AnswerWith(http.StatusBadGateway)
	load(t, p, "", 20)
	pgtest.Eventually(t, "two probes have failed", func() bool {
		return apptest.Query[int](p, "SELECT count(DISTINCT event_id) FROM hookledger.all_attempts WHERE probe") >= 2
	})
	if h := health(t, p); h.OpenedAt == nil || h.Cause != "HTTP 502 Bad Gateway" {
		t.Errorf("the destination is %+v", h)
	}
	application.AnswerWith(http.StatusOK)
	p.AwaitIdle()
	backlogs, err := p.Deliveries.Backlogs(t.Context())
	must(t, err)
	if dead, outages := backlogs.Total.Dead, apptest.Query[int](p, "SELECT count(*) FROM hookledger.outages"); dead != 3 || outages != 1 || health(t, p).OpenedAt != nil {
		t.Errorf("%d are dead, want only the 3 that opened it; %d outages are on record", dead, outages)
	}

	if sent, err := p.Deliveries.SendWaiting(t.Context(), "app", operator, "it is back"); err != nil || sent.Changed != 3 {
		t.Errorf("sent %+v: %v", sent, err)
	}
	pgtest.Eventually(t, "all 20 have settled", func() bool { return apptest.Query[int](p, "SELECT count(*) FROM hookledger.settled") == 20 })
}

func TestOneLiveEventThatAlwaysFailsIsNotEveryProbe(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{Destination: "breaker = 2", Route: `retries = ["1ms", "1ms", "1ms"]`})
	application.Answer(func(w http.ResponseWriter, call apptest.Call) {
		if call.EventID() == "poison" {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	p.Accept(apptest.Charge("poison"))
	pgtest.Eventually(t, "the breaker is open", func() bool { return health(t, p).OpenedAt != nil })
	must(t, p.Deliveries.Pause(t.Context(), "app", operator, ""))
	replayed := p.Accept(apptest.Charge("replayed"))
	p.Exec("UPDATE hookledger.queue SET replay_id = 1 WHERE event_id = $1", replayed)
	must(t, p.Deliveries.Resume(t.Context(), "app", operator, ""))
	p.Await(replayed, ledger.Settled)
}

func TestRefusalsOfSingleEventsDoNotOpenTheBreaker(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{Destination: "breaker = 2\nconcurrency = 1", Route: "retries = []"})
	application.Answer(func(w http.ResponseWriter, call apptest.Call) {
		w.WriteHeader([]int{http.StatusInternalServerError, http.StatusUnprocessableEntity}[call.Number%2])
	})
	load(t, p, "", 10)
	p.AwaitIdle()
	groups, err := p.Deliveries.FailureGroups(t.Context(), 0)
	if must(t, err); len(groups) != 2 || groups[0].Dead != 5 || groups[1].Dead != 5 || health(t, p).OpenedAt != nil {
		t.Errorf("the failures are %+v", groups)
	}
}

func TestLiveEventsGoBeforeAReplaysOwn(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{Destination: "concurrency = 1"})
	must(t, p.Deliveries.Pause(t.Context(), "app", operator, ""))
	load(t, p, "replayed", 2)
	p.Exec("UPDATE hookledger.queue SET replay_id = 1")
	p.Accept(apptest.Charge("live"))
	must(t, p.Deliveries.Resume(t.Context(), "app", operator, ""))
	p.AwaitIdle()
	want(t, "order", application.EventIDs(), "live", "replayed0", "replayed1")
}
