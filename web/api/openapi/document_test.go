package openapi_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/hookledger/hookledger/internal/demo"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
	"github.com/hookledger/hookledger/web/api"
)

func TestEveryRouteIsDescribedWithItsRoleAndNoOther(t *testing.T) {
	t.Parallel()
	program, _ := apptest.Serve(t, apptest.Settings{Server: `base_url = "https://ops.example.com/hooks"`})
	c := newChecker(t, program)
	manual, err := os.ReadFile("../../../docs/api.md")
	if err != nil {
		t.Fatal(err)
	}
	served := map[string]staff.Role{"POST /webhooks/:source": "", "GET /healthz": "", "GET /readyz": "", "GET /metrics": staff.Support}
	for _, route := range api.Routes() {
		served[route.Method+" "+api.Root+route.Path] = route.Role()
	}
	for id, described := range c.operations {
		name := described.Method + " " + pathParameter.ReplaceAllString(described.Path, ":$1")
		role, exists := served[name]
		delete(served, name)
		if said, _ := described.Operation.Extensions["x-role"].(string); !exists || staff.Role(said) != role {
			t.Errorf("%s is described for the role %q; it exists: %t, for %q", name, said, exists, role)
			continue
		}
		if short := described.Method + " " + strings.TrimPrefix(described.Path, api.Root); !strings.Contains(string(manual), "`"+short+"`") {
			t.Errorf("docs/api.md leaves out %s", short)
		}
		if open := described.Operation.Security != nil; open != (role == "") {
			t.Errorf("%s is described as needing no token: %t", name, open)
		} else if !open {
			c.expect(http.StatusUnauthorized, call{id: id, header: http.Header{}})
		}
		if role == staff.Operator || role == staff.Admin {
			c.expect(http.StatusForbidden, call{id: id, header: c.bearer(staff.Support)})
		}
	}
	for name := range served {
		t.Errorf("%s is not described", name)
	}
}

func TestEveryOperationAnswersAsDescribed(t *testing.T) {
	t.Parallel()
	c := newChecker(t, apptest.StartDemo(t).Program)
	for _, id := range []string{"checkAlive", "getMetrics", "getOpenAPI", "listReindexing"} {
		c.expect(http.StatusOK, call{id: id})
	}
	pgtest.Eventually(t, "an alert stands", func() bool { return c.expect(200, call{id: "listAlerts"}).Get("alerts.0").Exists() })
	c.expect(http.StatusOK, call{id: "checkReady"})
	c.events()
	c.conflicts()
	c.customers()
	c.cases()
	c.deliveries()
	c.replays()
	c.settings()
	for id := range c.operations {
		if !c.succeeded[id] {
			t.Errorf("%s has not been called", id)
		}
	}
}

const why = `{"reason":"a test"}`

func one(value gjson.Result) []string { return []string{value.String()} }

// send gives the demo's Stripe source an event, and returns its ledger id as a path.
func (c *checker) send(event apptest.StripeEvent) []string {
	body := event.Body()
	return one(c.expect(200, call{id: "receive", path: []string{"billing"}, body: string(body), header: c.program.Signed("billing", body, nil)}).Get("id"))
}

func (c *checker) events() {
	c.expect(401, call{id: "receive", path: []string{"billing"}, body: "{}"})
	c.expect(404, call{id: "receive", path: []string{"nowhere"}, body: "{}"})
	c.expect(400, call{id: "listEvents", query: "limit=0"})
	c.expect(404, call{id: "getEvent", path: []string{"999999999"}})
	for _, query := range []string{"limit=20", "status=dead", "conflict=true", "duplicated=true&from=30d&to=now&limit=3", "status=processing"} {
		for _, id := range c.some(call{id: "listEvents", query: query}, "events.#.id") {
			c.expect(200, call{id: "getEvent", path: one(id)})
			c.expect(200, call{id: "downloadBody", path: one(id)})
		}
	}
	c.expect(200, call{id: "getTraffic", query: "from=7d&source=billing"})
	for _, figure := range []string{"received", "duplicates", "conflicts", "delivered", "failed"} {
		c.some(call{id: "listTraffic", path: []string{figure}, query: "from=7d&limit=3"}, "rows")
	}
	c.expect(404, call{id: "listTraffic", path: []string{"refused"}})
	c.expect(200, call{id: "exportEvents", query: "format=csv&status=dead"})
	c.expect(200, call{id: "exportEvents", query: "format=jsonl&source=store"})
}

func (c *checker) conflicts() {
	for n, id := range []string{"acceptConflict", "dismissConflict"} {
		event := apptest.StripeEvent{ID: fmt.Sprint("evt_conflict_", n), Object: `{"id":"ch_1","amount":1}`}
		path := c.send(event)
		event.Object = `{"id":"ch_1","amount":2,"added":true}`
		c.send(event)
		path = append(path, c.some(call{id: "listConflicts", query: "source=billing"}, "conflicts.#.body_sha256")[0].String())
		c.some(call{id: "compareCopies", query: "a=" + path[0] + "&b=" + path[0] + ":" + path[1]}, "changes")
		c.expect(200, call{id: id, path: path, body: why})
		c.expect(409, call{id: id, path: path})
	}
	c.some(call{id: "listConflicts", query: "decided=true"}, "conflicts")
}

func (c *checker) customers() {
	c.send(apptest.StripeEvent{ID: "evt_guest", Object: `{"id":"ch_guest","object":"charge","amount":500,"currency":"eur","status":"succeeded","captured":true,"created":1790000000}`})
	guest := call{id: "findCustomers", query: "q=ch_guest"}
	pgtest.Eventually(c.t, "the guest's payment is indexed", func() bool { return c.expect(200, guest).Get("payments.0").Exists() })
	visit := func(thing string, match gjson.Result) {
		path, query := []string{match.Get("source").String(), match.Get("id").String()}, "tenant="+url.QueryEscape(match.Get("tenant").String())
		c.expect(201, call{id: "add" + thing + "Note", path: path, query: query, body: `{"text":"Called them."}`})
		c.some(call{id: "get" + thing, path: path, query: query}, "notes")
		c.expect(200, call{id: "download" + thing + "Evidence", path: path, query: query})
	}
	visit("Payment", c.some(guest, "payments")[0])
	for _, email := range []string{
		demo.PossibleDoubleCharge, demo.DoubleChargeRefunded, demo.SeparatePurchases, demo.FailedThenPaid,
		demo.NotifiedTwice, demo.ChargedOnce, demo.NotEnoughData, demo.Disputed,
	} {
		visit("Customer", c.some(call{id: "findCustomers", query: "q=" + url.QueryEscape(email)}, "customers")[0])
	}
	c.expect(404, call{id: "getCustomer", path: []string{"billing", "cus_nobody"}})
}

func (c *checker) cases() {
	doubles := call{id: "listCases", query: "kind=double_charge&limit=1"}
	pgtest.Eventually(c.t, "a case is open", func() bool { return c.expect(200, doubles).Get("cases.0").Exists() })
	id := one(c.some(doubles, "cases.#.id")[0])
	c.expect(200, call{id: "assignCase", path: id, body: `{"owner":"sam@example.com"}`})
	c.expect(409, call{id: "reopenCase", path: id, body: why})
	c.expect(200, call{id: "closeCase", path: id, body: `{"resolution":"harmless","reason":"Two gifts."}`})
	c.some(call{id: "listCases", query: "state=closed&owner=sam@example.com"}, "cases")
	c.expect(200, call{id: "reopenCase", path: id, body: why})
	c.expect(404, call{id: "reopenCase", path: []string{"999999"}, body: why})
	c.expect(400, call{id: "listCases", query: "cursor=x"})
}

func (c *checker) deliveries() {
	// Paused, deliveries stay as each action leaves them.
	destinations := c.some(call{id: "listDestinations"}, "destinations.#.name")
	for _, name := range destinations {
		c.expect(200, call{id: "pauseDestination", path: one(name), body: why})
	}
	c.some(call{id: "groupDeliveries"}, "groups")
	c.some(call{id: "groupFailures", query: "status=dead"}, "groups")
	c.some(call{id: "listDeliveries", query: "limit=1"}, "next_cursor")
	dead := c.some(call{id: "listDeliveries", query: "status=dead&source=store"}, "deliveries")
	c.expect(202, call{id: "releaseEvent", path: one(c.some(call{id: "listDeliveries", query: "reason=in_flight"}, "deliveries.#.event")[0]), body: why})
	for _, id := range []string{"retryEvent", "dismissEvent"} {
		c.expect(202, call{id: id, path: one(dead[0].Get("event")), body: why})
	}
	c.expect(409, call{id: "retryEvent", path: one(dead[0].Get("event"))})
	row := fmt.Sprintf(`{"rows":[%q],"reason":"a test"}`, dead[1].Get("row"))
	c.expect(202, call{id: "retryDeliveries", body: row})
	c.expect(409, call{id: "retryDeliveries", body: row})
	c.program.Exec("UPDATE hookledger.queue SET status = 'processing', active = true, behind = false, lease_until = now() + interval '1 hour' WHERE event_id = $1",
		dead[2].Get("event").Int())
	c.expect(202, call{id: "releaseDeliveries", body: `{"reason":"a test","filter":{}}`})
	for i, id := range []string{"releaseDeliveries", "dismissDeliveries"} {
		c.expect([]int{409, 202}[i], call{id: id, body: `{"reason":"a test","filter":{"source":"store","route":"","destination":"","worker":"",
			"reason":"paused","cause":"","statuses":["pending"],"stuck":false}}`})
	}
	c.expect(404, call{id: "resumeDestination", path: []string{"nowhere"}})
	c.expect(200, call{id: "resumeDestination", path: one(destinations[0])})
	c.expect(202, call{id: "sendWaiting", path: one(destinations[0]), body: why})
}

func (c *checker) settings() {
	for _, entry := range [][3]string{
		{"sources", "shop", `{"provider":"github","secrets":["s3cret"]}`}, {"destinations", "erp", `{"url":"` + c.program.URL() + `/none"}`},
		{"routes", "orders-to-erp", `{"source":"shop","steps":["erp"],"retries":[]}`},
	} {
		c.expect(200, call{id: "saveSetting", path: entry[:2], body: entry[2]})
		c.expect(200, call{id: "getSetting", path: entry[:2]})
	}
	c.expect(400, call{id: "saveSetting", path: []string{"sources", "other"}, body: `{}`})
	c.expect(409, call{id: "removeSetting", path: []string{"sources", "shop"}})
	removed := c.expect(200, call{id: "removeSetting", path: []string{"routes", "orders-to-erp"}})
	c.expect(200, call{id: "undoSettingChange", path: one(removed.Get("version")), body: why})
	c.some(call{id: "listSettingChanges"}, "changes")
	c.some(call{id: "listSettings"}, "in_file")

	c.some(call{id: "listAudit", query: "limit=2"}, "next_cursor")
	c.expect(200, call{id: "listAudit", query: "format=csv"})
	c.some(call{id: "exportPerson", body: `{"email":"` + demo.ChargedOnce + `"}`}, "events")
	c.expect(200, call{id: "erasePerson", body: `{"email":"` + demo.ChargedOnce + `","dry_run":true}`})
	c.expect(409, call{id: "erasePerson", body: `{"email":"` + demo.Disputed + `"}`})

	c.program.Exec("UPDATE hookledger.destinations SET paused_at = coalesce(paused_at, now())") // Or it may move while it is dismissed.
	id := c.send(apptest.StripeEvent{ID: "evt_resent"})
	c.expect(200, call{id: "copyEvent", path: []string{"billing"}, body: `{"event":"` + id[0] + `","secret":"local"}`})
	c.expect(202, call{id: "dismissEvent", path: id, body: why})
	c.expect(202, call{id: "resendEvent", path: id, body: `{"new_key":true}`})
}

func (c *checker) replays() {
	c.expect(400, call{id: "startReplay", body: `{"kind":"ledger"}`})
	slow := one(c.expect(202, call{id: "startReplay", body: `{"kind":"ledger","source":"store","from":"7d","to":"now","types":["*"],
		"statuses":["settled"],"route":"","rate":0.01,"dry_run":false,"record_only":false,"new_key":true,"reason":"a test"}`}).Get("id"))
	preview := one(c.expect(202, call{id: "startReplay", body: `{"kind":"provider","source":"billing","from":"90m","dry_run":true}`}).Get("id"))
	for _, replay := range [][]string{slow, preview} {
		pgtest.Eventually(c.t, "the replay has found events", func() bool {
			return c.expect(200, call{id: "getReplay", path: replay}).Get("by_type.0").Exists()
		})
		c.some(call{id: "listReplayEvents", path: replay, query: "count=found"}, "events")
	}
	for _, id := range []string{"pauseReplay", "resumeReplay", "cancelReplay"} {
		c.expect(200, call{id: id, path: slow, body: why})
	}
	c.expect(409, call{id: "pauseReplay", path: slow})
	c.some(call{id: "listReplays"}, "replays")
}
