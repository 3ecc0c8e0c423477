package retention

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/search/packtest"
)

func TestADisputeSparesEveryEventOfItsCustomerAndNoOther(t *testing.T) {
	t.Parallel()
	packtest.EitherWay(t, func(t *testing.T, pack func(*pgxpool.Pool)) {
		f := newFixture(t, "")
		at := f.oldMonth(500 * day)
		about := func(id, eventType, members string) string {
			return stripeEvent("evt_"+id, eventType, fmt.Sprintf(`{"id":%q,"amount":3000,"currency":"usd",%s}`, id, members))
		}
		refund := func(id, chargeID string) string {
			return about(id, "refund.created", fmt.Sprintf(`"object":"refund","status":"succeeded","charge":%q`, chargeID))
		}
		theirs := []string{
			refund("re_1", "ch_Old"), charge("ch_Old", "cus_1"), charge("ch_Disputed", "cus_1"),
			about("cus_1", "customer.created", `"object":"customer"`),
			about("sub_1", "customer.subscription.created", `"object":"subscription","customer":"cus_1"`),
			about("in_1", "invoice.paid", `"object":"invoice","customer":"cus_1"`),
			about("inpay_1", "invoice_payment.paid", `"object":"invoice_payment","invoice":"in_1"`),
			about("ch_guest", "charge.succeeded", `"object":"charge","payment_intent":"pi_1","receipt_email":"a@example.com"`),
			about("cs_1", "checkout.session.completed", `"object":"checkout.session","payment_intent":"pi_1","customer":"cus_1"`),
		}
		others := []string{
			charge("ch_other", "cus_2"), refund("re_2", "ch_other"), refund("re_3", "ch_unknown"), plain("evt_plain"),
			strings.Replace(charge("ch_test", "cus_1"), `"livemode":true`, `"livemode":false`, 1),
		}
		spared, pruned := f.claimAll(at, theirs...), f.claimAll(at, others...)
		f.store(time.Time{}, about("dp_1", "charge.dispute.created", `"object":"dispute","status":"needs_response","charge":"ch_Disputed"`))
		pack(f.pool)

		if report := f.prune(Request{}); report.Spared != (Spared{Disputes: int64(len(theirs))}) {
			t.Errorf("report: %+v", report)
		}
		for i, event := range spared {
			if !f.hasBody(event.ID) {
				t.Errorf("pruned %s", theirs[i])
			}
		}
		for i, event := range pruned {
			if f.hasBody(event.ID) {
				t.Errorf("spared %s", others[i])
			}
		}
	})
}
