package payments

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func verdicts(findings []Finding) string {
	var lines []string
	for _, f := range findings {
		line := string(f.Kind)
		for _, p := range f.Payments {
			line += " " + p.ID
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestEachPaymentIsInTheFirstFindingThatFits(t *testing.T) {
	t.Parallel()
	const day = 86_400
	renewal := func(id string, at int) webhook {
		return paddle("transaction.completed", at, transactionData(id, "completed", at, try("captured", at)).
			with(fields{"origin": "subscription_recurring", "custom_data": fields{"order_id": "7"}}))
	}
	for _, s := range []story{
		tell("one charge", "charged_once ch_a", paid("a", 0), intent("a", "succeeded", 0)),
		tell("one charge, refunded", "charged_once ch_a", paid("a", 0), refunded("a", 0, 4900)),
		tell("ten minutes apart", "possible_double_charge ch_a ch_b", paid("a", 0), paid("b", 600)),
		tell("a second more", "charged_once ch_b; charged_once ch_a", paid("a", 0), paid("b", 601)),
		tell("one order, days apart", "possible_double_charge ch_a ch_b", paid("a", 0, forOrder("#A-1")), paid("b", 3*day, forOrder("a-1"))),
		tell("one invoice, days apart", "possible_double_charge ch_a ch_b", paid("a", 0, fields{"invoice": "in_1"}), paid("b", 3*day, fields{"invoice": "in_1"})),
		tell("different invoices prove nothing", "possible_double_charge ch_a ch_b", paid("a", 0, fields{"invoice": "in_1"}), paid("b", 40, fields{"invoice": "in_2"})),
		tell("one order reference tells nothing apart", "possible_double_charge ch_a ch_b", paid("a", 0, forOrder("1")), paid("b", 40)),
		tell("different orders", "separate_purchases ch_a ch_b", paid("a", 0, forOrder("1")), paid("b", 40, forOrder("2"))),
		tell("a deposit and a balance", "charged_once ch_b; charged_once ch_a", paid("a", 0, forOrder("1"), fields{"amount": 1000}), paid("b", 40, forOrder("1"))),
		tell("different currencies", "charged_once ch_b; charged_once ch_a", paid("a", 0), paid("b", 40, fields{"currency": "eur"})),
		tell("one of two refunded", "double_charge_refunded ch_a ch_b", paid("a", 0), paid("b", 40), refunded("b", 40, 4900)),
		tell("one of two partly refunded", "possible_double_charge ch_a ch_b", paid("a", 0), paid("b", 40), refunded("b", 40, 4800)),
		tell("one of three refunded", "possible_double_charge ch_a ch_b ch_c", paid("a", 0), refunded("b", 40, 4900), paid("c", 80)),
		tell("one of two disputed", "possible_double_charge ch_a ch_b", paid("a", 0), paid("b", 40), dispute("b", "needs_response", 9000)),
		tell("failed tries", "failed_then_paid ch_a ch_b ch_c", declined("a", 0), declined("b", 20), paid("c", day)),
		tell("a failed try over a day before", "charged_once ch_b", declined("a", 0), paid("b", day+1)),
		tell("a failed try of another amount", "charged_once ch_b", declined("a", 0, fields{"amount": 100}), paid("b", 40)),
		tell("a hold", "failed_then_paid ch_a ch_b", paid("a", 0, fields{"captured": false}), paid("b", 40)),
		tell("a failed try before a double charge", "possible_double_charge ch_b ch_c", declined("a", 0), paid("b", 40), paid("c", 80)),
		tell("nothing but failed tries", "", declined("a", 0), declined("b", 20)),
		tell("kinds in their order", "possible_double_charge ch_a ch_b; failed_then_paid ch_d ch_e; charged_once ch_c",
			paid("a", 0), paid("b", 40), paid("c", 5*day), declined("d", 9*day), paid("e", 9*day+5)),
		tell("two intents whose charges were never sent", "possible_double_charge pi_a pi_b", intent("a", "succeeded", 0), intent("b", "succeeded", 40)),
		tell("Paddle's two transactions", "possible_double_charge txn_a txn_b",
			transaction("a", "paid", 11, try("captured", 10)), transaction("b", "paid", 61, try("captured", 60))),
		tell("Paddle's try inside a transaction", "failed_then_paid txn_a", transaction("a", "paid", 61, try("captured", 60), try("error", 10))),
		tell("Paddle's renewals with one order's custom data", "charged_once txn_b; charged_once txn_a", renewal("a", 0), renewal("b", 30*day)),
		tell("Shopify's two sales for one order", "possible_double_charge 11 12",
			shopTransaction(11, "sale", "success", "80.00", 0), shopTransaction(12, "sale", "success", "80.0", 2*day)),
		tell("Shopify's two orders", "separate_purchases 1 2", order(1, "paid", 5), order(2, "paid", 9)),
	} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			inEveryOrder(s.webhooks, func(arrived []webhook) {
				if got := verdicts(judge(fold(eventsOf(t, arrived), testNow))); got != s.want {
					t.Fatalf("got  %s\nwant %s", got, s.want)
				}
			})
		})
	}
}

func TestARepeatedEventNeverHidesADoubleCharge(t *testing.T) {
	t.Parallel()
	events := eventsOf(t, []webhook{paid("a", 0), paid("b", 40)})
	events[0].Copies = 3
	if got := verdicts(judge(fold(events, testNow))); got != "possible_double_charge ch_a ch_b" {
		t.Error(got)
	}
}

func TestNotifiedTwiceSaysHowOftenOurSideActed(t *testing.T) {
	t.Parallel()
	events := eventsOf(t, []webhook{paid("a", 0)})
	events[0].Copies, events[0].Steps = 3, []Step{{"books", 1, 0}, {"app", 2, 1}}
	findings := judge(fold(events, testNow))
	const want = "The event charge.succeeded arrived three times. Our side acted on it once in books and twice in app. It was also sent once without an answer."
	if verdicts(findings) != "notified_twice ch_a" || !slices.Contains(findings[0].Reasons, want) {
		t.Errorf("%+v", findings)
	}
}

func TestFindingsAndRepliesGiveTheirReasonsInPlainWords(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		webhooks       []webhook
		finding, reply string
	}{
		{[]webhook{paid("a", 0), paid("b", 40)}, "49.00 USD was charged twice within 40 seconds.", "two payments of 49.00 USD on 22 September 2026"},
		{[]webhook{paid("a", 0), refunded("b", 40, 900)}, "If only one purchase was meant, 40.00 USD is owed.", "may have been charged more than once"},
		{[]webhook{paid("a", 0), paid("b", 40), paid("c", 900_000)}, "The same card, ending 4242", "two payments"},
		{[]webhook{paid("a", 0), refunded("b", 40, 4900)}, "Payment ch_b has been refunded in full.", "one payment has been refunded in full"},
		{[]webhook{paid("a", 0, forOrder("1")), paid("b", 40, forOrder("2"))}, "The orders are 1 and 2", "separate orders: 1 and 2"},
		{[]webhook{declined("a", 0), paid("b", 300)}, "A try 5 minutes earlier failed (Your card was declined) and took no money.", "took no money"},
		{[]webhook{paid("a", 0, forOrder("7"))}, "49.00 USD was charged once.", "for order 7, with the card ending 4242"},
		{[]webhook{paid("a", 0), paid("b", 40, fields{"status": "pending"})}, "ch_b of the same amount is still pending", "second payment of the same amount is still"},
		{[]webhook{declined("x", 0), paid("a", 9), paid("b", 40, fields{"status": "pending"})}, "ch_b of the same amount is still pending", "is still being"},
		{[]webhook{paid("a", 0), paid("b", 9000, fields{"status": "pending"})}, "has no other", "no second charge"},
		{[]webhook{paid("a", 0), paid("b", 40), paid("c", 80), dispute("c", "lost", 9000)}, "meant, 49.00 USD is owed", "three payments"},
		{[]webhook{declined("a", 0)}, "", "no money was taken"},
		{[]webhook{paid("a", 0, fields{"captured": false})}, "", "reserved on your card"},
	} {
		customer := &Customer{Name: "Dana", Payments: fold(eventsOf(t, c.webhooks), testNow)}
		customer.Findings = judge(customer.Payments)
		var told string
		if lead := customer.Lead(); lead != nil {
			told = lead.Summary + " " + strings.Join(lead.Reasons, " ")
		}
		if !strings.Contains(told, c.finding) {
			t.Errorf("the finding lacks %q: %s", c.finding, told)
		}
		// Twelve hours east of UTC it is already the next day.
		if reply := customer.Reply(time.FixedZone("", 12*3600)); !strings.Contains(reply, c.reply) || !strings.HasPrefix(reply, "Hello Dana,") {
			t.Errorf("the reply lacks %q: %s", c.reply, reply)
		}
	}
}
