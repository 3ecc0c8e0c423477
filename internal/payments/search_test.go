package payments

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/ledger"
)

func (d desk) subjects(query string) []string {
	var subjects []string
	for _, m := range must(d.Search(d.t.Context(), query)).Matches {
		subjects = append(subjects, m.Subject())
	}
	return subjects
}

func TestSearchTakesWhateverIsPasted(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	hers := paid("a", 0, fields{
		"amount": 123000, "invoice": "in_1", "receipt_email": "Émile@Example.com", "metadata": fields{"order_id": "#AB 1042", "seat": "Row 9"},
	})
	ids := d.receive(hers, paid("z", 0, fields{"customer": "cus_2", "billing_details": nil}))
	hash := fmt.Sprintf("%X", sha256.Sum256(hers.bytes()))
	for _, query := range []string{
		" dana@example.COM\n", "Dana Reyes <dana@example.com>", "mailto:dana@example.com", "\u200bdana@example.com\u00a0", "ÉMILE@example.com",
		"cus_1", `"cus_1",`, "ch_a", "ch_ a", "pi_a", "in_1", fmt.Sprint(hers.body["id"]), hash, "sha256:" + hash,
		"AB1042", "#ab 1042", "Order #AB 1042", "order no. ab1042",
		"4242 1230.00", "4242 1230", "•••• 4242, $1,230.00", "1.230,00 € card 4242",
		"row9", "t-" + hers.id(),
	} {
		if got := d.subjects(query); !slices.Equal(got, []string{"cus_1"}) {
			t.Errorf("%q finds the customers %q", query, got)
		}
		page := must(d.ledger.List(t.Context(), ledger.Filter{Terms: Terms(query)}))
		if len(page.Events) != 1 || page.Events[0].ID != ids[0] {
			t.Errorf("%q finds %d events", query, len(page.Events))
		}
	}
	for _, query := range []string{"%", "#", "cus_", "4242", "4242 12.30", "1111 1230.00", "\x00\xff", strings.Repeat("9", 9000)} {
		if got := d.subjects(query); len(got) > 0 || len(Terms(query)) == 0 {
			t.Errorf("%q finds the customers %q by %d terms", query, got, len(Terms(query)))
		}
	}
}

func TestAnEventThatNamesNoCustomerLeadsToOneThroughItsPayment(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.receive(paid("a", 0), order(1, "paid", 5), paddle("customer.created", 0, fields{"id": "ctm_1", "email": "Lee@example.com"}))
	for want, w := range map[string]webhook{
		"/customers/stripe/cus_1?payment=ch_a dana@example.com":                     dispute("a", "needs_response", 9000),
		"/customers/shopify/7001?payment=11&tenant=a.myshopify.com kim@example.com": shopTransaction(11, "sale", "success", "80.00", 0),
		"/customers/paddle/ctm_1?payment=txn_a lee@example.com":                     transaction("a", "paid", 9, try("captured", 5)),
		"/payments/stripe/ch_n Payment ch_n":                                        paid("n", 0, fields{"customer": nil, "billing_details": nil}),
	} {
		m, found, err := d.CustomerOf(t.Context(), d.receive(w)[0])
		if got := m.Path() + " " + m.Label(); err != nil || !found || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if m, found, err := d.CustomerOf(t.Context(), d.receive(stripe("ping", 0, nil))[0]); found || err != nil {
		t.Errorf("an event about nobody leads to %+v, %v", m, err)
	}
}

func TestPayloadSearchComparesExactValuesAtAPath(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	lines := func(sku string, id int64) fields {
		return fields{"lines": []fields{{"sku": "x"}, {"sku": sku, "id": id}}}
	}
	d.claim("", paid("a", 0, lines("Blue", 9007199254740993)), paid("b", 0, lines("red", 9007199254740992)))
	for query, want := range map[string]int{
		"data.object.lines.sku = blue": 1, `data.object.lines[1].sku="red"`: 1, "data.object.lines.0.sku=red": 0,
		"data.object.lines.id=9007199254740993": 1, "livemode=true": 2, "data.object=charge": 0,
	} {
		got := must(d.Scan(t.Context(), Scan{Query: query, Source: "stripe", To: time.Now().Add(time.Hour), Limit: time.Hour}))
		if len(got.Hits) != want || got.Looked != 2 || got.Next != "" || !got.Reached.Equal(got.From) {
			t.Errorf("%s: %+v, want %d hits", query, got, want)
		}
	}
	for _, scan := range []Scan{{Query: "@pretty=1"}, {Query: "a=1", Cursor: "x"}, {Query: "a=1", From: time.Now().Add(time.Hour)}} {
		if _, err := d.Scan(t.Context(), scan); fault.CodeOf(err) != fault.CodeInvalid {
			t.Errorf("%+v: %v", scan, err)
		}
	}
}

func TestPayloadSearchStopsAtItsTimeLimitAndGoesOnFromThere(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ids := d.claim("", paid("a", 0), paid("b", 0), paid("c", 0))
	d.exec(fmt.Sprint("DELETE FROM hookledger.bodies WHERE event_id = ", ids[1]))
	scan := Scan{Query: "type=charge.succeeded", To: time.Now().Add(time.Hour), Limit: -1}
	var hits []int64
	searches, unread := 0, 0
	for more := true; more; searches++ {
		got := must(d.Scan(t.Context(), scan))
		for _, hit := range got.Hits {
			hits = append(hits, hit.ID)
		}
		scan.Cursor, more, unread = got.Next, got.Next != "", unread+got.Unread
	}
	if searches != 3 || unread != 1 || !slices.Equal(sorted(hits), sorted([]int64{ids[0], ids[2]})) {
		t.Errorf("%d searches found %v of %v, with %d unread", searches, hits, ids, unread)
	}
}
