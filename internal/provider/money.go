package provider

import (
	"unsafe"

	"github.com/tidwall/gjson"
)

// FactKind says what sort of object a Fact describes, in words that all providers share.
type FactKind string

// The kinds of Fact.
const (
	FactCustomer       FactKind = "customer"
	FactMention        FactKind = "mention"     // names a customer or an order and moves no money, as a subscription does
	FactCharge         FactKind = "charge"      // one try to take money: a Stripe charge, a Shopify sale or authorization
	FactTransaction    FactKind = "transaction" // Paddle's: one payment that may be tried several times
	FactCapture        FactKind = "capture"
	FactVoid           FactKind = "void"
	FactIntent         FactKind = "intent"
	FactCheckout       FactKind = "checkout"
	FactInvoice        FactKind = "invoice"
	FactInvoicePayment FactKind = "invoice_payment"
	FactOrder          FactKind = "order"
	FactRefund         FactKind = "refund"
	FactDispute        FactKind = "dispute"
)

// MoneyState is where a payment, a refund or a dispute stood when its event was made.
// It is empty when nobody has tried to pay.
type MoneyState string

// The states of payments and refunds, then those of disputes.
const (
	MoneyPending  MoneyState = "pending"
	MoneyHeld     MoneyState = "held"
	MoneyReleased MoneyState = "released" // a hold that ended with nothing taken
	MoneyFailed   MoneyState = "failed"
	MoneyPaid     MoneyState = "paid"

	DisputeNeedsResponse MoneyState = "needs_response"
	DisputeUnderReview   MoneyState = "under_review"
	DisputeWon           MoneyState = "won"
	DisputeLost          MoneyState = "lost"
	DisputeClosed        MoneyState = "closed" // an inquiry that never became a chargeback
)

// Fact is what one event says about a customer's money. Its JSON form outlives the body, so the
// field names are a storage format: add to them and never rename one. Times are Unix microseconds.
type Fact struct {
	Kind  FactKind   `json:"kind"`
	ID    string     `json:"id,omitempty"`
	State MoneyState `json:"state,omitempty"`
	At    int64      `json:"at,omitempty"`    // when the money moved, or the object was made
	AsOf  int64      `json:"as_of,omitempty"` // how new this picture of the object is
	Test  bool       `json:"test,omitempty"`  // a Shopify test; Stripe's have a tenant of their own

	Customer string `json:"customer,omitempty"`
	Email    string `json:"email,omitempty"`
	Name     string `json:"name,omitempty"`

	Payment       string `json:"payment,omitempty"`  // the charge or transaction that the object points at
	Purchase      string `json:"purchase,omitempty"` // what joins the tries: a payment intent, a Shopify order's id
	Invoice       string `json:"invoice,omitempty"`
	InvoiceNumber string `json:"number,omitempty"`
	Order         string `json:"order,omitempty"` // the merchant's own reference

	Currency string `json:"currency,omitempty"`
	Amount   Amount `json:"amount,omitempty"`
	Refunded Amount `json:"refunded,omitempty"` // a running total
	// Uncaptured is the part of a hold that was let go, where the provider books that as a refund.
	Uncaptured Amount `json:"uncaptured,omitempty"`

	Brand  string `json:"brand,omitempty"`
	Last4  string `json:"last4,omitempty"`
	Reason string `json:"reason,omitempty"` // why it failed, or why it is disputed
	DueBy  int64  `json:"due_by,omitempty"`
	// Lapses is when a dispute stops counting as open, for a provider that never reports a loss.
	Lapses int64 `json:"lapses,omitempty"`

	// Parts are objects inside this one: an intent's charges, a transaction's failed tries, an order's refunds.
	Parts []Fact `json:"parts,omitempty"`
	// Aliases are further things that a customer might quote. They are searchable and not kept.
	Aliases []string `json:"-"`
}

// maxFactParts keeps a fact narrow whatever the payload holds.
const maxFactParts = 50

// moneyEvent is what a provider's reader is given.
type moneyEvent struct {
	eventType string
	payload   gjson.Result
	orderKeys []string
}

func moneyReader(providerName string) func(moneyEvent) Fact {
	switch providerName {
	case "stripe":
		return stripeMoney
	case "paddle":
		return paddleMoney
	case "shopify":
		return shopifyMoney
	}
	return nil
}

// HasMoney reports whether ReadFact understands a provider's payloads.
func HasMoney(providerName string) bool { return moneyReader(providerName) != nil }

// ReadFact reads the JSON payload of one event. orderKeys are the source's own metadata keys for an
// order reference. A missing or oddly typed field reads as empty; false means that nothing of use was found.
func ReadFact(providerName, eventType string, payload []byte, orderKeys []string) (Fact, bool) {
	read := moneyReader(providerName)
	if read == nil {
		return Fact{}, false
	}
	text := unsafe.String(unsafe.SliceData(payload), len(payload)) //nolint:gosec // only read, and moneyText copies what is kept
	f := read(moneyEvent{eventType: eventType, payload: gjson.Parse(text), orderKeys: orderKeys})
	if f.Kind == "" || f.ID == "" {
		f = Fact{Kind: FactMention, AsOf: f.AsOf, Customer: f.Customer, Email: f.Email, Purchase: f.Purchase, Aliases: f.Aliases}
	}
	if f.Kind == FactMention && f.Customer == "" && f.Purchase == "" && f.Email == "" {
		return Fact{}, false
	}
	return f, true
}

// MoneyTypes lists the event types from which a provider's payments are learned.
func MoneyTypes(providerName string) []string {
	switch providerName {
	case "stripe":
		return []string{"charge.succeeded", "charge.failed", "charge.refunded", "payment_intent.succeeded", "invoice.paid", "checkout.session.completed"}
	case "paddle":
		return []string{"transaction.completed", "transaction.paid", "transaction.payment_failed", "adjustment.created", "adjustment.updated"}
	case "shopify":
		return []string{"order_transactions/create", "orders/paid", "refunds/create"}
	}
	return nil
}

func (f *Fact) addPart(part Fact) {
	if part.ID != "" && len(f.Parts) < maxFactParts {
		f.Parts = append(f.Parts, part)
	}
}

// addEmail keeps the first address as the fact's own, and any other as an alias.
func (f *Fact) addEmail(value gjson.Result) {
	switch email := moneyEmail(value); {
	case f.Email == "":
		f.Email = email
	case email != f.Email:
		f.addAlias(email)
	}
}

func (f *Fact) addAlias(text string) {
	if text != "" && len(f.Aliases) < maxFactParts {
		f.Aliases = append(f.Aliases, text)
	}
}
