package app_test

import (
	"testing"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/payments"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
)

func TestRowsKeepTheirOldFormsWhileAnOlderReleaseRuns(t *testing.T) {
	t.Parallel()
	databaseURL, application := pgtest.URL(t), apptest.NewApplication(t)
	must(pgtest.Connect(t, databaseURL).Exec(t.Context(),
		"INSERT INTO hookledger.processes (name, up_since, seen_at, version, settings_hash) VALUES ('older', now(), now(), 'v1', '')"))
	p := apptest.StartOn(t, databaseURL, apptest.Settings{}.For(application))
	compactRows := func(name string) (count int) {
		body := dumpedCharge(name, 100)
		id := p.Accept(body)
		if attempts := p.Await(id, ledger.Settled)[0].Attempts; len(attempts) != 1 || attempts[0].HTTPStatus != 200 || attempts[0].Step != "app" || attempts[0].Worker == "" {
			t.Errorf("the attempts of %s: %+v", name, attempts)
		}
		pgtest.Eventually(t, "it is indexed", func() bool { return apptest.Query[int](p, "SELECT count(*) FROM hookledger.index_queue") == 0 })
		if got := must(p.Ledger.Body(t.Context(), id, nil)); string(got.Bytes) != string(body) || got.Header.Get("Content-Type") != "application/json" {
			t.Errorf("the body of %s: %+v", name, got)
		}
		if customer := must(p.Payments.Open(t.Context(), payments.Ref{Source: "in", ID: "cus_" + name}, audit.CommandLine)); len(customer.Events()) != 1 {
			t.Errorf("the customer of %s: %+v", name, customer)
		}
		for _, rows := range []string{
			"bodies WHERE body IS NULL", "payment_facts WHERE fact = ''", "settled WHERE token IS NOT NULL", "entity_marks WHERE succeeded = '{}'",
		} {
			count += apptest.Query[int](p, "SELECT count(*) FROM hookledger."+rows)
		}
		return count
	}
	if rows := compactRows("beside"); rows != 0 {
		t.Errorf("%d rows are in a form that the older release cannot read", rows)
	}
	p.Exec("UPDATE hookledger.processes SET stopped = true WHERE name = 'older'")
	pgtest.Eventually(t, "its end is noticed", p.Intake.Compact)
	if rows := compactRows("after"); rows != 4 {
		t.Errorf("%d of the event's 4 rows are compact", rows)
	}
}
