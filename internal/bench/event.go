package bench

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

// Secret signs the load.
const Secret = "whsec_benchmark"

const customers = 50_000

// charge is about 2 KB and indented, as Stripe sends it. Every id in it is fresh but the customer's, so each event is a
// new entity with a full set of search terms: the most work that an event can be.
const charge = `{
  "id": "evt_%[1]s",
  "object": "event",
  "api_version": "2025-03-31.basil",
  "created": %[2]d,
  "data": {
    "object": {
      "id": "ch_%[3]s",
      "object": "charge",
      "amount": %[4]d,
      "amount_captured": %[4]d,
      "amount_refunded": 0,
      "balance_transaction": "txn_%[3]s",
      "billing_details": {
        "address": {
          "city": "Leeds",
          "country": "GB",
          "line1": "%[5]d Mill Road",
          "postal_code": "LS1 4AP"
        },
        "email": "customer%[5]d@example.com",
        "name": "Customer %[5]d",
        "phone": null
      },
      "calculated_statement_descriptor": "EXAMPLE SHOP",
      "captured": true,
      "created": %[2]d,
      "currency": "usd",
      "customer": "cus_%[5]d",
      "description": "Order %[6]d",
      "disputed": false,
      "failure_code": null,
      "failure_message": null,
      "livemode": true,
      "metadata": {
        "order_id": "%[6]d"
      },
      "outcome": {
        "network_status": "approved_by_network",
        "risk_level": "normal",
        "seller_message": "Payment complete.",
        "type": "authorized"
      },
      "paid": true,
      "payment_intent": "pi_%[3]s",
      "payment_method": "pm_%[7]s",
      "payment_method_details": {
        "card": {
          "brand": "visa",
          "country": "GB",
          "exp_month": 4,
          "exp_year": 2031,
          "funding": "credit",
          "last4": "%04[8]d",
          "network": "visa"
        },
        "type": "card"
      },
      "receipt_email": null,
      "receipt_url": "https://pay.example.com/receipts/%[7]s%[1]s%[9]s",
      "refunded": false,
      "status": "succeeded"
    }
  },
  "livemode": true,
  "pending_webhooks": 1,
  "request": {
    "id": "req_%.14[7]s",
    "idempotency_key": "%[9]s"
  },
  "type": "charge.succeeded"
}`

// appendEvent appends a new event.
func appendEvent(to []byte, random *rand.Rand, age time.Duration) []byte {
	return appendVersion(to, random, freshID(random), time.Now().Add(-age).Unix())
}

// appendVersion adds an event about the charge with this id, as of a time in Unix seconds.
func appendVersion(to []byte, random *rand.Rand, id string, at int64) []byte {
	customer := random.IntN(customers)
	return fmt.Appendf(to, charge, freshID(random), at, id, 500+random.IntN(20_000), customer,
		random.Int64N(1e12), freshID(random), customer%10_000, freshID(random))
}

func freshID(random *rand.Rand) string {
	return strconv.FormatUint(random.Uint64(), 36) + strconv.FormatUint(random.Uint64(), 36)
}

// Signature returns Stripe's v1 signature of a body at a time in Unix seconds.
func Signature(timestamp string, body []byte) []byte {
	mac := hmac.New(sha256.New, []byte(Secret))
	mac.Write([]byte(timestamp + "."))
	mac.Write(body)
	return mac.Sum(nil)
}
