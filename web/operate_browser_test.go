package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/cmd/hookledger/app/apptest"
	"github.com/hookledger/hookledger/internal/browsertest"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/staff"
)

// confirm answers the dialog that asks for a reason.
func confirm(b *browsertest.Browser, reason string) { b.Fill("Reason", reason+"\r") }

func TestAnEngineerClearsTheDemosTroubles(t *testing.T) {
	t.Parallel()
	b := browsertest.Open(t)
	d := apptest.StartDemo(t)
	hanging := apptest.Query[int64](d.Program, "SELECT min(event_id) FROM hookledger.queue WHERE destination = 'warehouse'")
	conflicting := apptest.Query[int64](d.Program, "SELECT event_id FROM hookledger.conflicts")

	b.Visit(d.SignInURL(staff.Operator))
	b.WaitText("stuck at warehouse")
	b.WaitText("3 deliveries are dead at app")
	b.Inspect("dashboard")
	b.Click("Week")
	b.WaitText("Over the last 7 days")
	b.Inspect("dashboard-week")
	b.Click("Stuck")
	b.WaitText("A call to warehouse has been in flight for")
	b.Inspect("stuck")
	b.Click("A call is in flight")
	b.WaitNoText("Out of retries")
	b.Click("Release")
	confirm(b, "the warehouse restarted")
	b.WaitText("Released 1 delivery.")
	d.Await(hanging, ledger.Settled)
	b.Visit(fmt.Sprint(d.URL(), "/events/", hanging))
	b.WaitText("the warehouse restarted")
	b.WaitText("Route shipping settled")

	b.Click("Destinations")
	b.WaitText("billing.apply_subscription")
	b.Inspect("destinations")
	b.Click("Failures")
	b.WaitText("HTTP 422")
	b.Inspect("failures")
	b.Click("HTTP 500")
	b.WaitNoText("HTTP 422")
	b.Click("Retry group")
	confirm(b, "the pricing fix is deployed")
	b.WaitText("Retrying 3 deliveries.")
	b.WaitText("Nothing here is failing")

	b.Click("Conflicts")
	b.WaitText("orders/create")
	b.Inspect("conflicts")
	b.Click("Compare")
	b.WaitText("The content differs")
	b.WaitText(`"Porto"`)
	b.Inspect("compare")
	b.Click("Accept")
	b.WaitText("under a new idempotency key")
	confirm(b, "the customer did change the order")
	b.WaitText("Accepted. That copy now stands")
	if history := d.Await(conflicting, ledger.Settled); history[len(history)-1].Generation != 1 {
		t.Errorf("the accepted copy was not delivered under a new key: %+v", history)
	}

	b.Click("Dashboard")
	b.WaitText("By source")
	for _, mended := range []string{"stuck at warehouse", "3 deliveries are dead", "needs a decision"} {
		b.WaitNoText(mended)
	}
	b.ClickOn("#chart-arrivals .plot-steps a:nth-last-child(2)")
	b.WaitText("Everything received")
	if path := b.Path(); !strings.HasPrefix(path, "/events?from=") || !strings.Contains(path, "&to=") {
		t.Errorf("a bar led to %s, want its events", path)
	}
}
