package payments

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkIndexingACharge times the indexer and its share of PostgreSQL, for charges of about 2 KB with every reference.
func BenchmarkIndexingACharge(b *testing.B) {
	settings, _, _ := strings.Cut(testSettings, "search =")
	d := newDesk(b)
	d = deskOn(b, d.pool, settings)
	webhooks := make([]webhook, b.N)
	for i := range webhooks {
		webhooks[i] = paid(fmt.Sprint(i), i, forOrder(fmt.Sprint(i)), fields{
			"customer": fmt.Sprint("cus_", i), "amount": 100 + i, "description": strings.Repeat("x", 1500),
			"billing_details": fields{"email": fmt.Sprint(i, "@example.com")},
		})
	}
	d.claim("", webhooks...)
	b.ReportAllocs()
	b.ResetTimer()
	d.receive()
}
