package search_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

// The rows in testdata are what the first release wrote. Events whose bodies are gone keep them for ever, so later
// releases may add to them and must change none.
func TestTermsAndFactsAreStoredAsTheyAlwaysWere(t *testing.T) {
	t.Parallel()
	p := newProcess(t, shop+`search = ["body:data.object.metadata.seat", "header:X-Ticket"]
		order_keys = ["cart"]
		[sources.paddle]
		provider = "paddle"
		secrets = ["s3cret"]
		[sources.shopify]
		provider = "shopify"
		secrets = ["s3cret"]`)
	// Beside an older release, hashes are terms too, as in all that it stored.
	p.exec("INSERT INTO hookledger.processes (name, up_since, seen_at, version, settings_hash) VALUES ('older', now(), now(), 'v1', '')")
	if err := p.intake.LookForOlderReleases(t.Context()); err != nil {
		t.Fatal(err)
	}
	p.claimFrom("shop", http.Header{"X-Ticket": {"T-1"}}, charge("a", `"payment_intent":"pi_a","invoice":"in_1","receipt_email":"Émile@Example.com",
		"billing_details":{"email":"Dana@Example.com","name":"Dana"},"metadata":{"cart":"#AB 1042","seat":"Row 9"},
		"payment_method_details":{"card":{"brand":"visa","last4":"4242"}},`), dispute("needs_response", 9))
	p.claimFrom("paddle", nil, `{"event_id":"evt_p","event_type":"transaction.paid","occurred_at":"2026-09-21T14:13:20Z","data":{"id":"txn_a","status":"paid",
		"customer_id":"ctm_1","currency_code":"EUR","updated_at":"2026-09-21T14:13:20Z","details":{"totals":{"grand_total":"3000"}},
		"payments":[{"payment_attempt_id":"try-1","status":"error","method_details":{"card":{"type":"visa","last4":"3184"}}}]}}`)
	p.claimFrom("shopify", http.Header{"X-Shopify-Topic": {"order_transactions/create"}, "X-Shopify-Webhook-Id": {"w1"}, "X-Shopify-Shop-Domain": {"a.myshopify.com"}},
		`{"id":11,"order_id":1,"kind":"capture","status":"success","amount":"80.00","currency":"GBP","created_at":"2026-09-21T14:13:20Z"}`)
	p.receive()
	if got, want := strings.Join(p.stored(), "\n")+"\n", string(must(os.ReadFile("testdata/stored.txt"))); got != want {
		t.Errorf("stored:\n%s\nwant:\n%s", got, want)
	}
}
