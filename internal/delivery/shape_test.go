package delivery_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

func chargeFor(id, kind, amount string) []byte {
	return apptest.StripeEvent{ID: id, Type: kind, Object: fmt.Sprintf(`{"id":"ch_%s","amount":%s}`, id, amount)}.Body()
}

func outcomeOf(t *testing.T, p *apptest.Program, id int64) ledger.Outcome {
	t.Helper()
	p.Await(id, ledger.Settled)
	event, err := p.Ledger.Event(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	return event.Outcome
}

func TestAFilterDecidesForArrivalsReplaysAndResendsAlike(t *testing.T) {
	t.Parallel()
	p, app := apptest.Serve(t, apptest.Settings{Route: "except = ['*.failed']\nwhen = '.data.object.amount >= 5000'"})
	small, large := p.Accept(chargeFor("small", "charge.succeeded", "4999")), p.Accept(chargeFor("large", "charge.succeeded", "5000"))
	failed := p.Accept(chargeFor("failed", "charge.failed", "9000"))
	for id, want := range map[int64]ledger.Outcome{small: ledger.NoRouteTook, large: ledger.Delivered, failed: ledger.NoRouteTook} {
		if got := outcomeOf(t, p, id); got != want {
			t.Errorf("event %d ended as %s, want %s", id, got, want)
		}
	}
	if reply := p.API("POST", fmt.Sprintf("/events/%d/resend", small), ""); reply.Status != http.StatusConflict {
		t.Errorf("resending a filtered event: %d %s", reply.Status, reply.Body)
	}
	type counts struct {
		State                      string
		Found, Delivered, Unrouted int
	}
	for dryRun, want := range map[bool]counts{true: {"done", 3, 0, 2}, false: {"done", 3, 1, 2}} {
		started := p.API("POST", "/replays", fmt.Sprintf(`{"kind":"ledger","source":"in","from":"1h","statuses":["settled"],"dry_run":%t}`, dryRun))
		var got counts
		pgtest.Eventually(t, "the replay is done", func() bool {
			got = apptest.Decode[counts](t, p.API("GET", fmt.Sprint("/replays/", apptest.Decode[apptest.Ack](t, started).ID), ""))
			return got.State == "done"
		})
		if got != want {
			t.Errorf("with dry_run %t, the replay says %+v, want %+v", dryRun, got, want)
		}
	}
	if got := app.EventIDs(); !slices.Equal(got, []string{"large", "large"}) {
		t.Errorf("the application got %v", got)
	}
}

func TestAnExpressionThatFailsLeavesADeadDeliveryAndARetryUsesTheMendedOne(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings     apptest.Settings
		bad, good    string
		says         string
		wantOutcome  ledger.Outcome
		wantReceived string
	}{
		"filter, then true":  {apptest.Settings{Route: "when = '.id + 1'"}, ".id + 1", "true", "filter failed: cannot add", ledger.Delivered, `"evt_1"`},
		"filter, then false": {apptest.Settings{Route: "when = 'last(repeat(1))'"}, "last(repeat(1))", "false", "more than 100ms", ledger.Dismissed, ""},
		"body":               {apptest.Settings{Server: "max_body = 2000", Destination: `body = '"x" * 3000'`}, `"x" * 3000`, "{id}", "more than max_body", ledger.Delivered, `{"id":"evt_1"}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, app := apptest.Serve(t, c.settings)
			id := p.Accept(apptest.Charge("evt_1"))
			dead := p.Await(id, ledger.Dead)[0]
			if len(dead.Attempts) != 1 || !strings.Contains(dead.Attempts[0].Error, c.says) || dead.Title() != "An expression failed" || len(app.Calls()) > 0 {
				t.Fatalf("the dead delivery is %+v, after %d calls", dead, len(app.Calls()))
			}
			p.Edit(c.bad, c.good)
			p.API("POST", fmt.Sprintf("/events/%d/retry", id), "")
			if got := outcomeOf(t, p, id); got != c.wantOutcome || p.History(id)[0].Filtered != (got == ledger.Dismissed) {
				t.Errorf("it ended as %s: %+v", got, p.History(id))
			}
			if calls := app.Calls(); (len(calls) == 0) != (c.wantReceived == "") || len(calls) > 0 && !strings.Contains(string(calls[0].Body), c.wantReceived) {
				t.Errorf("the application got %+v", calls)
			}
		})
	}
}

func TestASlowFilterDoesNotHoldUpABatch(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Source: "batch = 'body:items'", Route: "when = 'last(repeat(1))'"})
	p.API("POST", "/destinations/app/pause", "")
	items := make([]string, 500)
	for i := range items {
		items[i] = string(apptest.Charge(fmt.Sprint("evt_", i)))
	}
	p.Expect(p.Send("in", []byte(`{"items":[`+strings.Join(items, ",")+`]}`), nil), intake.Accepted)
	if queued := apptest.Query[int](p, "SELECT count(*) FROM hookledger.queue"); queued != len(items) {
		t.Errorf("%d wait for a worker to decide", queued)
	}
}

func TestWhatIsSentIsShapedAndWhatIsStoredIsNot(t *testing.T) {
	t.Parallel()
	app := apptest.NewApplication(t)
	settings := apptest.Settings{Destination: `body = '"n=\(.data.object.amount)"'
		headers = { Content-Type = "application/x-www-form-urlencoded", X-Shop-Fixed = "ours" }
		forward_query = true
		forward_headers = ["x-shop-*", "H*"]`}.For(app)
	p := apptest.Start(t, strings.Replace(settings, app.URL, app.URL+"?team=ops", 1))
	body := chargeFor("evt_1", "charge.succeeded", "9007199254740993")
	header := http.Header{"X-Shop-Region": {"eu"}, "X-Shop-Token": {"t"}, "X-Shop-Fixed": {"theirs"}, "X-Other": {"1"}, "Hookledger-Stale": {"true"}}
	id := p.Expect(p.Post("in?shop=a%20b&team=theirs&token=t", p.Signed("in", body, header), body), intake.Accepted)
	call := app.Await(1)[0]
	got := fmt.Sprint(call.Query, " ", string(call.Body))
	for _, name := range []string{"X-Shop-Region", "X-Shop-Token", "X-Shop-Fixed", "X-Other", "Hookledger-Stale", "Hookledger-Query"} {
		got += "|" + call.Header.Get(name)
	}
	if want := "team=ops&shop=a%20b n=9007199254740993|eu||ours|||"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if stored := p.API("GET", fmt.Sprintf("/events/%d/body", id), ""); string(stored.Body) != string(body) {
		t.Errorf("the ledger holds %s", stored.Body)
	}
}

func TestResendingSaysWhatItQueued(t *testing.T) {
	t.Parallel()
	p, app := apptest.Serve(t, apptest.Settings{Route: "retries = []\nstale = 'skip'"})
	version := func(id string, created int64) []byte {
		return apptest.StripeEvent{ID: id, Type: "charge.updated", Created: created, Object: `{"id":"ch_1","object":"charge"}`}.Body()
	}
	resend := func(id int64, body string, status int, says string) {
		t.Helper()
		if reply := p.API("POST", fmt.Sprintf("/events/%d/resend", id), body); reply.Status != status || !strings.Contains(string(reply.Body), says) {
			t.Fatalf("resending with %s: %d %s", body, reply.Status, reply.Body)
		}
	}
	app.AnswerWith(http.StatusBadRequest)
	old := p.Accept(version("old", 1790000000))
	p.Await(old, ledger.Dead)
	app.AnswerWith(http.StatusOK)
	resend(old, `{"route":"other"}`, 400, "no route named")
	resend(old, `{}`, 202, `"main"`)
	p.Await(old, ledger.Settled)
	p.Await(p.Accept(version("new", 1790000009)), ledger.Settled)
	resend(old, `{}`, 409, "a newer version")

	p.API("POST", "/destinations/app/pause", "")
	resend(old, `{"include_stale":true,"new_key":true}`, 202, `"main"`)
	resend(old, `{"include_stale":true}`, 409, "on its way")
	p.API("POST", "/destinations/app/resume", "")
	p.AwaitIdle()
	calls := app.Calls()
	key := func(i int) string { return calls[i].Header.Get("Idempotency-Key") }
	if !slices.Equal(app.EventIDs(), []string{"old", "old", "new", "old"}) || key(0) != key(1) || key(3) == key(0) || calls[3].Header.Get("Hookledger-Stale") != "true" {
		t.Errorf("the application got %+v", calls)
	}
}

func TestAFilterThatChangesJustAfterAnArrivalIsAskedAgain(t *testing.T) {
	t.Parallel()
	p, app := apptest.Serve(t, apptest.Settings{Route: "when = '.data.object.amount >= 5000'"})
	must(t, p.Deliveries.Pause(t.Context(), "app", operator, ""))
	id := p.Accept(chargeFor("large", "charge.succeeded", "5000"))
	p.Edit(">= 5000", ">= 6000")
	must(t, p.Deliveries.Resume(t.Context(), "app", operator, ""))
	if p.Await(id, ledger.Settled); len(app.Calls()) > 0 {
		t.Errorf("the application got %v", app.EventIDs())
	}
}
