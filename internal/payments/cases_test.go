package payments

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/search/packtest"
)

func TestCasesAreTheSameInEveryOrderOfArrival(t *testing.T) {
	t.Parallel()
	all := fields{"amount": 4900}
	stranger := fields{"customer": "cus_2", "billing_details": fields{"email": "lee@example.com"}}
	nobody := fields{"customer": nil, "billing_details": nil}
	card := func(fingerprint string) fields {
		return fields{"payment_method_details": fields{"card": fields{"brand": "visa", "last4": "4242", "fingerprint": fingerprint}}}
	}
	record := func(id string) webhook {
		return paddle("customer.created", 0, fields{"id": id, "email": "lee@example.com"})
	}
	for _, s := range []story{
		tell("one payment", "", paid("a", 0), intent("a", "succeeded", 0), invoice("1", 1)),
		tell("a double charge", "double_charge ch_a ch_b", paid("a", 0), paid("b", 40), intent("b", "succeeded", 40)),
		tell("orders that arrive apart from their charges", "", paid("a", 0), paid("b", 40), session("a", 0, "1"), session("b", 40, "2")),
		tell("a refund that failed", "double_charge ch_a ch_b; refund_failed ch_a", paid("a", 0), paid("b", 40), refund("1", "succeeded", 100, all), refund("1", "failed", day, all)),
		tell("a refund", "", paid("a", 0), paid("b", 40), refund("1", "succeeded", 100, all)),
		tell("records that share an email", "double_charge ch_a ch_b", paid("a", 0), paid("b", 40, fields{"customer": "cus_2"})),
		tell("records that share an order", "double_charge ch_a ch_b", paid("a", 0, forOrder("7")), paid("b", day, stranger, forOrder("7"))),
		tell("records that share a card", "double_charge ch_a ch_b", paid("a", 0, card("f1")), paid("b", 40, stranger, card("f1"))),
		tell("strangers whose cards end alike", "", paid("a", 0, card("f1")), paid("b", 40, stranger, card("f2"))),
		tell("nothing but a card", "double_charge ch_a ch_b", paid("a", 0, nobody), paid("b", 40, nobody)),
		tell("an email that only customers' records hold", "double_charge txn_a txn_b", record("ctm_1"), record("ctm_2"),
			transaction("a", "paid", 11, try("captured", 10)),
			paddle("transaction.paid", 61, transactionData("b", "paid", 61, try("captured", 60)).with(fields{"customer_id": "ctm_2"}))),
		tell("a gift card and a card", "", order(1, "paid", 5), shopTransaction(11, "sale", "success", "40.00", 0), shopTransaction(12, "sale", "success", "40.00", 1)),
		tell("more than an order's total", "double_charge 11 12", order(1, "paid", 5), shopTransaction(11, "sale", "success", "30.00", 0), shopTransaction(12, "sale", "success", "80.00", 1)),
		tell("a dispute", "dispute ch_a", paid("a", 0), dispute("a", "needs_response", 9000)),
		tell("a dispute that is won", "", paid("a", 0), dispute("a", "needs_response", 9000), dispute("a", "won", 9900)),
		tell("billed after cancelling", "billed_after_cancel ch_a", subscription("canceled", 0), paid("a", day), cycle("a", day)),
	} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			packtest.EitherWay(t, func(t *testing.T, pack func(*pgxpool.Pool)) {
				d := newFixture(t)
				inEveryOrder(s.webhooks, func(arrived []webhook) {
					for _, table := range strings.Fields("events bodies search_terms payment_facts packed_terms packed_facts disputes cases case_terms watched_terms") {
						d.exec("DELETE FROM hookledger." + table)
					}
					d.exec("UPDATE hookledger.packed_until SET paid_at = 0")
					for _, w := range arrived {
						d.exec("SELECT setval('hookledger.events_id_seq', nextval('hookledger.events_id_seq') + 100)") // Or it would unpack the one before.
						d.receive(w)
						pack(d.pool)
					}
					d.wantCases(s.want)
				})
			})
		})
	}
}

func TestASecondRecordIsNoticedWhenItsEventsAreCheckedTogether(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	again := fields{"customer": "cus_2", "payment_method_details": nil}
	d.receive(paid("a", 0))
	d.receive(paid("b", 40, again), paid("c", 9*day, again))
	d.wantCases("double_charge ch_a ch_b")
}

func TestAPackedCustomerStillShowsADoubleChargeThatSharesOnlyACard(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	card := fields{"payment_method_details": fields{"card": fields{"brand": "visa", "last4": "4242", "fingerprint": "f1"}}}
	d.receive(paid("a", 0, card), paid("b", 40, card, fields{"customer": "cus_2", "billing_details": fields{"email": "lee@example.com"}}))
	d.exec("DELETE FROM hookledger.case_terms") // The case would lead there by itself.
	if packtest.All(t, d.pool); verdicts(d.open(dana).Findings) != "possible_double_charge ch_a ch_b" {
		t.Errorf("its findings: %+v", d.open(dana).Findings)
	}
}

func TestBothRecordsOfADoubleChargeGiveOneAnswer(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	again := fields{"customer": "cus_2"}
	d.receive(paid("a", 0), paid("b", 90, again))
	here, there := d.answer(dana, ChargedTwice), d.answer(Ref{Source: "stripe", ID: "cus_2"}, ChargedTwice)
	if !here.Attention || here.Reply != there.Reply || here.Case.ID != there.Case.ID {
		t.Fatalf("%+v\n%+v", here, there)
	}
	must(d.AddNote(t.Context(), Ref{Source: "stripe", ID: "cus_2"}, agent, "Signed up twice."))
	if notes := d.open(dana).Notes; len(notes) != 1 {
		t.Errorf("the case's notes on the other record: %+v", notes)
	}
	d.receive(refunded("b", 90, 4900, again))
	if c := d.open(dana); verdicts(c.Findings) != "double_charge_refunded ch_a ch_b" || len(c.Payments) != 1 || len(c.Related) != 1 {
		t.Errorf("after the refund: %+v", c)
	}
}

func TestACaseStaysUntilItIsMendedOrClosedAndReopensWhenTheMoneyChanges(t *testing.T) {
	t.Parallel()
	d, ctx := newFixture(t), t.Context()
	d.receive(paid("a", 0), paid("b", 40))
	must(d.AddNote(ctx, dana, agent, "Rang on Monday."))
	d.receive(intent("a", "succeeded", 0))
	d.wantCases("double_charge ch_a ch_b")
	id := d.answer(dana, ChargedTwice).Case.ID
	must(d.AssignCase(ctx, id, agent, "sam@example.com"))

	must(d.CloseCase(ctx, id, agent, Harmless, "Two gifts."))
	if a := d.answer(dana, ChargedTwice); a.Attention || a.Case.ClosedBy != agent.Name || strings.Contains(a.Reply, "owe") {
		t.Errorf("closed: %+v", a)
	}
	d.receive(intent("b", "succeeded", 40), paid("c", -9*day, fields{"amount": 700}))
	if d.wantCases(""); d.answer(dana, "").Kind != AnswerKind(ChargedOnce) {
		t.Error("a closed case leads its page")
	}
	d.receive(refund("1", "succeeded", 100))
	d.wantCases("double_charge ch_a ch_b")
	rest := fields{"amount": 3900}
	d.receive(refund("2", "succeeded", 200, rest))
	if _, err := d.ReopenCase(ctx, id, agent, ""); d.cases("closed") != "double_charge ch_a ch_b mended" || fault.CodeOf(err) != fault.CodeConflict {
		t.Errorf("closed %q; reopening it: %v", d.cases("closed"), err)
	}
	d.receive(refund("2", "failed", day, rest))
	if mine := must(d.Cases(ctx, CaseFilter{Owner: "sam@example.com"})).Cases; len(mine) != 1 || mine[0].ID != id {
		t.Errorf("after the refund failed: %+v", mine)
	}
	for _, resolution := range []Resolution{Mended, Handled} {
		if _, err := d.CloseCase(ctx, id, agent, resolution, map[Resolution]string{Mended: "why"}[resolution]); fault.CodeOf(err) != fault.CodeInvalid {
			t.Errorf("closing as %s: %v", resolution, err)
		}
	}
}

func TestADisputesCaseAndNoteFollowItsPaymentToItsCustomerAndOutcome(t *testing.T) {
	t.Parallel()
	d, ctx := newFixture(t), t.Context()
	d.receive(webhook{"shopify", "disputes/create", fields{"id": 5, "order_id": 1, "amount": "80.00", "currency": "GBP", "status": "needs_response"}})
	before := must(d.Cases(ctx, CaseFilter{})).Cases[0]
	must(d.AddNote(ctx, before.Who.Ref, agent, "Asked the warehouse."))
	d.receive(order(1, "paid", 5), shopTransaction(11, "sale", "success", "80.00", 0))
	d.receive(webhook{"shopify", "disputes/update", fields{"id": 5, "order_id": 1, "amount": "80.00", "currency": "GBP", "status": "lost"}})
	c := d.open(Ref{Source: "shopify", ID: "7001"})
	if len(c.Notes) != 1 || len(c.Cases) != 1 || c.Cases[0].ID != before.ID || c.Cases[0].Who.ID != "7001" || d.cases("closed") != "dispute 11 lost" {
		t.Errorf("notes %+v, cases %+v", c.Notes, c.Cases)
	}
}

func TestAPaymentThatWasNotDeliveredIsACaseUntilItIs(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	id := d.receive(paid("a", 0))[0]
	d.exec(fmt.Sprintf(`INSERT INTO hookledger.queue (event_id, version, phase, versioned, source, route, destination) VALUES (%d, 0, 0, false, 'stripe', 'main', 'app')`, id))
	var watch deliveryWatch
	for _, step := range []struct{ change, want, open string }{
		{"UPDATE hookledger.queue SET status = 'pending'", "not_delivered false", ""},
		{"UPDATE hookledger.queue SET status = 'dead'", "not_delivered true", "not_delivered ch_a"},
		{"UPDATE hookledger.queue SET status = 'pending'", "not_delivered true", "not_delivered ch_a"},
		{`WITH ended AS (DELETE FROM hookledger.queue RETURNING *) INSERT INTO hookledger.settled (event_id, id, queued_at, generation, route, outcome)
			SELECT event_id, id, queued_at, 0, route, 'dismissed' FROM ended`, "not_delivered true", "not_delivered ch_a"},
		{`INSERT INTO hookledger.settled (event_id, id, queued_at, generation, route, outcome) SELECT event_id, id + 1, now(), 1, route, 'delivered' FROM hookledger.settled`,
			"delivered false", ""},
	} {
		d.exec(step.change)
		must(0, watch.look(t.Context(), d.pool))
		d.findCases()
		if a := d.answer(dana, NoAccess); fmt.Sprint(a.Kind, " ", a.Attention) != step.want || a.Attention && a.Event.ID != id {
			t.Errorf("after %s: %+v", step.change, a)
		}
		d.wantCases(step.open)
	}
}

func TestOldFactsGetCasesAndAnOldNoteCountsAsHandled(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	other := fields{"customer": "cus_2", "billing_details": nil}
	d.receive(paid("a", 0), paid("b", 40), paid("c", 0, other), paid("d", 40, other))
	must(d.AddNote(t.Context(), dana, agent, "Refunded by cheque."))
	for _, table := range []string{"bodies", "cases", "case_terms", "watched_terms"} {
		d.exec("DELETE FROM hookledger." + table)
	}
	d.exec("UPDATE hookledger.case_backlog SET before_id = 1000, last_note_id = (SELECT max(id) FROM hookledger.notes)")
	must(d.AddNote(t.Context(), Ref{Source: "stripe", ID: "cus_2"}, agent, "A note of today closes nothing."))
	d.findCases()
	if d.wantCases("double_charge ch_c ch_d"); d.cases("closed") != "double_charge ch_a ch_b handled" {
		t.Errorf("closed: %s", d.cases("closed"))
	}
}

func TestAnOldHalfIsFoundAmongManyEventsAndOrdinaryPaymentsAreNotReviewed(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	history := []webhook{paid("old", 0)}
	for i := range CustomerEvents + 100 {
		history = append(history, paid(fmt.Sprint(i), (i+1)*1000), intent(fmt.Sprint(i), "succeeded", (i+1)*1000, fields{"created": epoch + (i+1)*1000}))
	}
	var todo checks
	for i, id := range d.receive(history...) {
		todo.add(id, &eventsOf(t, history[i:i+1])[0].Fact)
	}
	g := d.gather()
	if suspects := must(g.screen(t.Context(), todo)); len(suspects) > 0 || len(g.fetched) > 0 {
		t.Errorf("%d suspects, and %d facts read", len(suspects), len(g.fetched))
	}
	d.receive(paid("late", 30))
	d.wantCases("double_charge ch_old ch_late")
}

func TestCasesArePagedByUrgency(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	due := func(in time.Duration) fields {
		return fields{"evidence_details": fields{"due_by": time.Now().Add(in).Unix()}}
	}
	d.receive(paid("a", 0), paid("b", 40), dispute("later", "needs_response", 9000, due(99*time.Hour)), dispute("soon", "needs_response", 9000, due(time.Hour)),
		dispute("sent", "under_review", 9000), dispute("odd", "needs_response", 9000, fields{"amount": nil, "evidence_details": nil}))
	var got []string
	for filter := (CaseFilter{Limit: 2}); ; {
		page := must(d.Cases(t.Context(), filter))
		for _, c := range page.Cases {
			got = append(got, c.Who.Payment)
		}
		if filter.Cursor = page.NextCursor; filter.Cursor == "" {
			break
		}
	}
	if want := []string{"ch_soon", "ch_later", "ch_odd", "ch_b", "ch_sent"}; !slices.Equal(got, want) {
		t.Errorf("%q, want %q", got, want)
	}
	if soon := must(d.DisputesDue(t.Context(), 72*time.Hour)); len(soon) != 1 || soon[0].Who.Payment != "ch_soon" {
		t.Errorf("due: %+v", soon)
	}
}

func TestACaseWhoseFactIsReplacedClosesItself(t *testing.T) {
	t.Parallel()
	d := newFixture(t)
	id := d.receive(dispute("a", "needs_response", 9000))[0]
	d.wantCases("dispute ch_a")
	d.exec(`UPDATE hookledger.bodies SET body = '{}'`)
	d.exec(fmt.Sprintf(`INSERT INTO hookledger.index_queue (event_ids, queued_at) VALUES ('{%d}', now() - interval '1 hour')`, id))
	d.receive(paid("z", 0))
	d.wantCases("")
}
