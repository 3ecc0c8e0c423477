package payments

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/search/packtest"
	"github.com/hookledger/hookledger/internal/testkit/shop"
)

var (
	shopCustomers = flag.Int("shop.customers", 200, "simulated customers of each provider")
	shopSeed      = flag.Uint64("shop.seed", 1, "seed of the simulated shop")

	amountInReply = regexp.MustCompile(`\d+\.\d\d`)
	dateInReply   = regexp.MustCompile(`\d+ [A-Z][a-z]+ \d{4}`)
)

func TestEveryAccountOfASimulatedShopIsTrue(t *testing.T) {
	t.Parallel()
	for i, teller := range slices.Repeat(shop.Tellers, 2) {
		packed := i >= len(shop.Tellers)
		t.Run(fmt.Sprint(teller.Provider, ", packed ", packed), func(t *testing.T) {
			t.Parallel()
			d, random := newFixture(t), rand.New(rand.NewPCG(*shopSeed, 0))
			customers := shop.Customers(random, teller, *shopCustomers, time.Now().UTC().Truncate(24*time.Hour))
			var webhooks []webhook
			for _, c := range customers {
				for _, e := range teller.Tell(c) {
					webhooks = append(webhooks, slices.Repeat([]webhook{{teller.Provider, e.Type, e.Body}}, 1+random.IntN(5)/4)...)
				}
			}
			random.Shuffle(len(webhooks), func(i, j int) { webhooks[i], webhooks[j] = webhooks[j], webhooks[i] })
			// In several lots, so that cases open on half a story and have to close themselves.
			// The first is packed, so that most stories are told partly by each form.
			for i, lot := range slices.Collect(slices.Chunk(webhooks, len(webhooks)/3+1)) {
				if d.receive(lot...); i == 0 && packed {
					packtest.All(t, d.pool)
				}
			}
			cases := d.openCasesByCustomer()
			for _, c := range customers {
				id, truth := fmt.Sprint(teller.CustomerPrefix, c.ID), c.Truth()
				page := d.open(Ref{Source: teller.Provider, ID: id})
				if got := sumsOf(page); got != truth.Sums {
					t.Errorf("%s: sums %+v, want %+v", id, got, truth.Sums)
				}
				if got := slices.Sorted(slices.Values(cases[id])); !slices.Equal(got, truth.Cases) {
					t.Errorf("%s: open cases %v, want %v", id, got, truth.Cases)
				}
				for _, answer := range page.Answers(time.UTC) {
					if untrue := untruths(answer.Reply, truth); len(untrue) > 0 {
						t.Errorf("%s: %q is untrue in %q", id, untrue, answer.Reply)
					}
				}
			}
			t.Logf("%d customers, %d with open cases, %d webhooks", len(customers), len(cases), len(webhooks))
		})
	}
}

func TestMissingEventsInventNoMoneyAndNoDate(t *testing.T) {
	t.Parallel()
	for _, teller := range shop.Tellers {
		t.Run(teller.Provider, func(t *testing.T) {
			t.Parallel()
			d, random := newFixture(t), rand.New(rand.NewPCG(*shopSeed, 1))
			if teller.Provider == "adyen" { // An authorisation counts as paid, so a cancellation that is missing cannot be known.
				teller.Stories = []shop.Story{shop.Single, shop.Retried, shop.Doubled}
			}
			customers := shop.Customers(random, teller, *shopCustomers/4, time.Now().UTC().Truncate(24*time.Hour))
			var webhooks []webhook
			for _, c := range customers {
				for i, e := range teller.Tell(c) {
					if i == 0 || random.IntN(4) > 0 { // The first names the customer.
						webhooks = append(webhooks, webhook{teller.Provider, e.Type, e.Body})
					}
				}
			}
			d.receive(webhooks...)
			for _, c := range customers {
				id, truth := fmt.Sprint(teller.CustomerPrefix, c.ID), c.Truth()
				page := d.open(Ref{Source: teller.Provider, ID: id})
				if got := sumsOf(page); got.Taken > truth.Taken {
					t.Errorf("%s: %d taken, of only %d", id, got.Taken, truth.Taken)
					for _, p := range page.Payments {
						t.Logf("%s: %s %s, known from %q by %d events", p.ID, p.Amount.Format(p.Currency), p.State, p.KnownFrom, len(p.Events))
					}
				}
				for _, answer := range page.Answers(time.UTC) {
					if untrue := slices.DeleteFunc(untruths(answer.Reply, truth), amountInReply.MatchString); len(untrue) > 0 {
						t.Errorf("%s: %q is untrue in %q", id, untrue, answer.Reply)
					}
				}
			}
		})
	}
}

func (d fixture) openCasesByCustomer() map[string][]string {
	kinds := map[string][]string{}
	for filter := (CaseFilter{State: "open"}); ; {
		page := must(d.Cases(d.t.Context(), filter))
		for _, c := range page.Cases {
			kinds[c.Who.ID] = append(kinds[c.Who.ID], string(c.Kind))
		}
		if filter.Cursor = page.NextCursor; filter.Cursor == "" {
			return kinds
		}
	}
}

func sumsOf(c *Customer) (sums shop.Sums) {
	const cent = 100 // An Amount counts ten-thousandths.
	for _, p := range c.Payments {
		sums.Taken += int64(p.Collected()) / cent
		sums.Returned += int64(p.Returned()) / cent
		sums.Returning += int64(p.Returning) / cent
		sums.Kept += int64(p.Kept()) / cent
	}
	for _, f := range c.Findings {
		sums.Owed += int64(f.Owed) / cent
	}
	return sums
}

// untruths gives the amounts and dates in a reply that are none of the customer's.
func untruths(reply string, truth shop.Truth) (untrue []string) {
	for _, amount := range amountInReply.FindAllString(reply, -1) {
		if !slices.ContainsFunc(truth.Amounts, func(cents int64) bool { return shop.Dollars(cents) == amount }) {
			untrue = append(untrue, amount)
		}
	}
	for _, date := range dateInReply.FindAllString(reply, -1) {
		if !slices.ContainsFunc(truth.Times, func(at time.Time) bool { return at.Format("2 January 2006") == date }) {
			untrue = append(untrue, date)
		}
	}
	return untrue
}

func TestARefundThatFailedOpensItsCaseWhenTheCaptureArrivesLast(t *testing.T) {
	t.Parallel()
	d, at := newFixture(t), time.Date(2026, 3, 14, 12, 0, 0, 0, time.UTC)
	refund := shop.Claim{ID: 4, Amount: 4900, At: at.Add(time.Hour), Resolved: at.Add(2 * time.Hour), State: shop.Failed}
	payment := shop.Payment{Claim: shop.Claim{ID: 3, Amount: 4900, At: at}, Refunds: []shop.Claim{refund}}
	events := shop.Square.Tell(shop.Customer{ID: 1, Purchases: []shop.Purchase{{ID: 2, Total: 4900, At: at, Payments: []shop.Payment{payment}}}})
	const hold, capture, refundMade, refundFailed = 0, 1, 2, 3
	for _, i := range []int{hold, refundMade, refundFailed, capture} {
		d.receive(webhook{"square", events[i].Type, events[i].Body})
	}
	if got := d.openCasesByCustomer()["CUST1"]; !slices.Equal(got, []string{"refund_failed"}) {
		t.Errorf("the open cases are %v", got)
	}
}
