package delivery_test

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/delivery"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

const creditStep = "[destinations.credit]\nfunction = \"public.give_credit\"\n"

// createCredit makes a function that keeps its argument and then runs more PL/pgSQL.
func createCredit(p *apptest.Program, then string) {
	p.Exec(`CREATE TABLE public.credit (e jsonb); CREATE SEQUENCE calls;
		CREATE FUNCTION public.give_credit(e jsonb) RETURNS void LANGUAGE plpgsql AS $$
		DECLARE call bigint := nextval('calls');
		BEGIN INSERT INTO credit VALUES (e); ` + then + ` END $$`)
}

func credits(p *apptest.Program) int { return apptest.Query[int](p, "SELECT count(*) FROM credit") }

func requeue(t *testing.T, p *apptest.Program, ask delivery.Requeue) (requeued delivery.Requeued) {
	t.Helper()
	ask.ReplayID = 77
	must(t, pgx.BeginFunc(t.Context(), p.Pool, func(tx pgx.Tx) (err error) {
		requeued, err = p.Deliveries.Requeue(t.Context(), tx, ask)
		return err
	}))
	p.AwaitIdle()
	return requeued
}

func TestASQLStepRollsBackWhenItRaisesAndARetryResumesAfterIt(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{Route: "steps = [\"credit\", \"app\"]\nretries = [\"1ms\", \"1ms\"]", More: creditStep})
	createCredit(p, "IF call = 1 THEN RAISE 'not yet'; END IF;")
	application.Answer(func(w http.ResponseWriter, call apptest.Call) {
		if call.Number == 1 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	settled := p.Await(p.Accept(apptest.Charge("evt_1")), ledger.Settled)[0]
	want(t, "attempts", trail(settled), "credit:error", "credit:ok", "app:error", "app:ok")
	if said := settled.Attempts[0].Error; !strings.Contains(said, "not yet") || credits(p) != 1 {
		t.Errorf("%d credits, and the failure says %q", credits(p), said)
	}
}

func TestTheFunctionGetsTheEventWithAPayloadThatJSONBAccepts(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Route: `steps = ["credit"]`, More: creditStep})
	createCredit(p, "")
	p.Await(p.Accept(append([]byte("\xef\xbb\xbf"), apptest.StripeEvent{
		ID: "evt_1", Created: 5, Envelope: `"account":"acct_1"`,
		Object: `{"id":"ch_1","n":9007199254740993,"s":"\u0000|\ud83d|\ude00|\ud83d\ude00|\\u0000|\u00e9|` + "\xff" + `"}`,
	}.Body()...)), ledger.Settled)
	got := apptest.Query[string](p, `SELECT concat_ws(' ', e - 'key' - 'payload', left(e->>'key', 3), e #> '{payload,data,object}') FROM credit`)
	const wanted = `{"type": "charge.succeeded", "stale": false, "entity": "ch_1", "replay": null, "source": "in", "tenant": "acct_1", ` +
		`"attempt": 1, "version": 5000000000, "event_id": "evt_1"} hl_ {"n": 9007199254740993, "s": "�|�|�|😀|\\u0000|é|�", "id": "ch_1"}`
	if got != wanted {
		t.Errorf("the function got\n%s\nwant\n%s", got, wanted)
	}

	id := p.Accept([]byte("not json"))
	_, err := p.Deliveries.Do(t.Context(), delivery.Retry, delivery.Selection{Filter: delivery.Filter{EventID: id}}, operator, "as it is")
	must(t, err)
	p.Await(id, ledger.Settled)
	if apptest.Query[int](p, `SELECT count(*) FROM credit WHERE e->'payload' = 'null'`) != 1 {
		t.Error("a body that is not JSON did not give a null payload")
	}
}

func TestAMissingOrSlowFunctionFailsThatAttemptAndOthersGoOn(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Route: "steps = [\"credit\"]\nretries = []", More: creditStep + `timeout = "3s"`})
	if said := p.Await(p.Accept(apptest.Charge("early")), ledger.Dead)[0].Cause; !strings.Contains(said, "give_credit(jsonb) does not exist") {
		t.Errorf("the missing function is reported as %q", said)
	}
	createCredit(p, "IF e->>'event_id' = 'slow' THEN PERFORM pg_sleep(60); END IF;")
	slow := p.Accept(apptest.Charge("slow"))
	p.Await(p.Accept(apptest.Charge("quick")), ledger.Settled)
	if said := p.Await(slow, ledger.Dead)[0].Cause; !strings.Contains(said, "statement timeout") || credits(p) != 1 {
		t.Errorf("%d credits, and the slow call is reported as %q", credits(p), said)
	}
}

func TestASQLStepThatIsRefusedAConnectionSaysSoAndOpensTheBreaker(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Route: "steps = [\"credit\"]\nretries = []", More: creditStep + "breaker = 1"})
	createCredit(p, "")
	must(t, p.Deliveries.Pause(t.Context(), "credit", operator, ""))
	id := p.Accept(apptest.Charge("evt_1"))
	pgtest.Eventually(t, "the workers have a connection", func() bool { return p.Do(http.MethodGet, p.URL()+"/readyz", nil, nil).Status == http.StatusOK })
	owner, err := pgtest.Connect(t, p.DatabaseURL).Acquire(t.Context())
	must(t, err)
	defer owner.Release()
	limitConnections := func(limit int) {
		_, err := owner.Exec(t.Context(), fmt.Sprintf("ALTER DATABASE %s CONNECTION LIMIT %d", owner.Conn().Config().Database, limit))
		must(t, err)
	}

	limitConnections(1)
	_, err = owner.Exec(t.Context(), "UPDATE hookledger.destinations SET paused_at = NULL")
	must(t, err)
	var cause string
	pgtest.Eventually(t, "the breaker opens", func() bool {
		return owner.QueryRow(t.Context(), "SELECT cause FROM hookledger.destinations WHERE opened_at IS NOT NULL").Scan(&cause) == nil
	})
	limitConnections(-1)
	if p.Await(id, ledger.Settled); !strings.Contains(cause, "too many connections") || credits(p) != 1 {
		t.Errorf("%d credits, and the cause was %q", credits(p), cause)
	}
}

func TestASQLStepWhoseLeaseWasTakenAwayRollsBack(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Route: `steps = ["credit"]`, More: creditStep + `timeout = "1m"`})
	createCredit(p, "IF call = 1 THEN PERFORM pg_advisory_xact_lock(1); END IF;")
	gate, err := p.Pool.Begin(t.Context())
	must(t, err)
	defer gate.Rollback(t.Context())
	_, err = gate.Exec(t.Context(), "SELECT pg_advisory_xact_lock(1)")
	must(t, err)

	id := p.Accept(apptest.Charge("evt_1"))
	pgtest.Eventually(t, "the function runs", func() bool { return apptest.Query[bool](p, "SELECT is_called FROM calls") })
	_, err = p.Deliveries.Do(t.Context(), delivery.Release, delivery.Selection{Filter: delivery.Filter{EventID: id}}, operator, "stuck")
	must(t, err)
	must(t, gate.Rollback(t.Context()))

	want(t, "attempts", trail(p.Await(id, ledger.Settled)[0]), "credit:lost", "credit:ok")
	want(t, "the attempts that took effect", apptest.Query[[]string](p, "SELECT array_agg(e->>'attempt') FROM credit"), "2")
}

func TestOnlyANewKeyRepeatsASQLStep(t *testing.T) {
	t.Parallel()
	p, application := apptest.Serve(t, apptest.Settings{
		Source: `mode = "observe"`, More: creditStep + "[routes.money]\nsource = \"in\"\nsteps = [\"credit\"]",
	})
	createCredit(p, "")
	id := p.Accept(apptest.Charge("evt_1"))
	p.Expect(p.Send("in", apptest.Charge("evt_1"), nil), intake.Duplicate)
	p.AwaitIdle()
	settled := []ledger.Status{ledger.Settled}
	for i, c := range []struct {
		ask             delivery.Requeue
		queued, credits int
	}{
		{delivery.Requeue{Statuses: []ledger.Status{ledger.Failed, ledger.Dead}}, 0, 1},
		{delivery.Requeue{Statuses: settled}, 2, 1},
		{delivery.Requeue{Statuses: settled, Route: "main", NewKey: true}, 1, 1},
		{delivery.Requeue{Statuses: settled}, 2, 1}, // The other route's new key is not this one's.
		{delivery.Requeue{Statuses: settled, NewKey: true}, 2, 2},
		{delivery.Requeue{Statuses: settled}, 2, 2},
	} {
		c.ask.EventIDs = []int64{id}
		if queued := len(requeue(t, p, c.ask).Queued); queued != c.queued || credits(p) != c.credits {
			t.Errorf("replay %d queued %d and left %d credits, want %d and %d", i, queued, credits(p), c.queued, c.credits)
		}
	}
	generations := map[string]int{}
	var seen []string
	for _, call := range application.Calls() {
		key := call.Header.Get("Idempotency-Key")
		if _, known := generations[key]; !known {
			generations[key] = len(generations)
		}
		seen = append(seen, fmt.Sprint(generations[key], "/", call.Header.Get("Hookledger-Replay")))
	}
	want(t, "keys and replays", seen, "0/", "0/", "0/77", "1/77", "1/77", "2/77", "2/77")

	p.Exec("DELETE FROM hookledger.bodies")
	want(t, "gone", requeue(t, p, delivery.Requeue{EventIDs: []int64{id}, Statuses: settled}).Gone, id)
}

func TestABacklogOfSQLStepsGivesEachItsOwnEvent(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Route: `steps = ["note"]`, More: "[destinations.note]\nfunction = 'public.note'"})
	p.Exec(`CREATE TABLE public.noted (event_id text, entity text, body_id text);
		CREATE FUNCTION public.note(e jsonb) RETURNS void LANGUAGE sql AS $$ INSERT INTO public.noted VALUES (e->>'event_id', e->>'entity', e#>>'{payload,id}') $$`)
	must(t, p.Deliveries.Pause(t.Context(), "note", operator, ""))
	load(t, p, "evt_", 200)
	p.Exec("UPDATE hookledger.queue SET queued_at = queued_at - interval '1 minute'")
	must(t, p.Deliveries.Resume(t.Context(), "note", operator, ""))
	p.AwaitIdle()
	if got := apptest.Query[string](p, "SELECT count(*) || ' ' || count(DISTINCT event_id) FILTER (WHERE body_id = event_id AND entity = 'ch_' || event_id) FROM public.noted"); got != "200 200" {
		t.Errorf("calls, and distinct events with their own bodies: %s", got)
	}
}

func TestAFunctionThatTurnsSlowKeepsNoStepWaitingUnderALease(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Route: "steps = [\"credit\"]\nretries = []", More: creditStep + "timeout = '1m'\nconcurrency = 200"})
	createCredit(p, "IF call > 100 THEN PERFORM pg_advisory_xact_lock_shared(1); END IF;")
	gate, err := p.Pool.Begin(t.Context())
	must(t, err)
	defer gate.Rollback(t.Context())
	_, err = gate.Exec(t.Context(), "SELECT pg_advisory_xact_lock(1)")
	must(t, err)
	must(t, p.Deliveries.Pause(t.Context(), "credit", operator, ""))
	load(t, p, "evt_", 400)
	must(t, p.Deliveries.Resume(t.Context(), "credit", operator, ""))

	pgtest.Eventually(t, "what is in flight is what is running", func() bool {
		return apptest.Query[string](p, "SELECT last_value || ' ' || (SELECT count(*) FROM hookledger.queue WHERE status = 'processing') FROM calls") == "118 18"
	})
	must(t, gate.Rollback(t.Context()))
	p.AwaitIdle()
	if got := apptest.Query[string](p, "SELECT count(*) || ' ' || max(number) FROM hookledger.all_attempts"); got != "400 1" || credits(p) != 400 {
		t.Errorf("%d credits, with attempts and their highest number %s", credits(p), got)
	}
}

func TestAConnectionThatIsCutWhileTheFunctionRunsIsAnAttemptOfUnknownEnd(t *testing.T) {
	t.Parallel()
	cluster := pgtest.Durable(t, "fsync = off")
	p := apptest.StartOn(t, cluster.URL(), apptest.Settings{Route: "steps = [\"credit\"]\nretries = [\"1ms\"]", More: creditStep + "timeout = '1m'"}.For(apptest.NewApplication(t)))
	createCredit(p, "IF e->>'attempt' = '1' THEN PERFORM pg_sleep(60); END IF;")
	id := p.Accept(apptest.Charge("evt_1"))
	const running = "SELECT coalesce(max(pid), 0) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
	pgtest.Eventually(t, "the function runs", func() bool { return apptest.Query[int](p, running) != 0 })
	must(t, syscall.Kill(apptest.Query[int](p, running), syscall.SIGKILL)) // It says nothing more, and the server restarts.
	pgtest.Eventually(t, "it is delivered", func() bool {
		var settled bool
		return p.Pool.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM hookledger.settled)").Scan(&settled) == nil && settled
	})
	want(t, "attempts", trail(p.Await(id, ledger.Settled)[0]), "credit:unknown", "credit:ok")
}

func TestAStepWhoseKeyHasTakenEffectIsRecordedAsRepeated(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Route: "steps = [\"credit\"]\nretries = []", More: creditStep})
	createCredit(p, "")
	id := p.Accept(apptest.Charge("evt_1"))
	p.Await(id, ledger.Settled)
	p.Exec(`INSERT INTO hookledger.queue (event_id, version, phase, versioned, source, route, destination) VALUES ($1, 0, 1, false, 'in', 'main', 'credit')`, id)
	p.AwaitIdle()
	if got := apptest.Query[string](p, "SELECT string_agg(result || ' ' || repeated, ', ' ORDER BY delivery_id) FROM hookledger.all_attempts"); got != "ok false, ok true" || credits(p) != 1 {
		t.Errorf("%d credits, and the attempts are %s", credits(p), got)
	}
}
