package provider

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// shopifyObject gathers, in one pass, the members of an order, a transaction, a refund, a dispute or a customer.
type shopifyObject struct {
	fact                               Fact
	kind, status, firstName, lastName  string
	processed, updated, finalized      int64
	buyersTotal, refunds, transactions gjson.Result
}

func shopifyMoney(e moneyEvent) Fact {
	o := readShopifyObject(e.payload)
	f := &o.fact
	switch subject, _, _ := strings.Cut(e.eventType, "/"); subject {
	case "orders":
		o.asOrder(e.eventType)
	case "order_transactions":
		o.asTransaction()
	case "refunds":
		// A refund has no total of its own: the money is in its transactions, if there are any.
		f.Kind = FactRefund
		f.addShopifyRefunds(o.transactions)
	case "disputes":
		f.Kind, f.State, f.AsOf = FactDispute, shopifyDisputeState(o.status), o.finalized
	case "customers":
		return Fact{Kind: FactCustomer, ID: f.ID, Customer: f.ID, AsOf: f.AsOf, Email: f.Email, Name: f.Name}
	}
	return *f
}

func readShopifyObject(object gjson.Result) *shopifyObject {
	o := &shopifyObject{}
	moneyFields(object, o.read)
	f := &o.fact
	f.At = cmp.Or(o.processed, f.At)
	f.AsOf = cmp.Or(o.updated, f.At)
	f.Name = strings.TrimSpace(o.firstName + " " + o.lastName)
	return o
}

func (o *shopifyObject) read(key string, value gjson.Result) {
	f := &o.fact
	switch key {
	case "id":
		f.ID = moneyText(value)
	case "order_id":
		f.Purchase = moneyText(value)
	case "order_edit":
		f.Purchase = moneyText(value.Get("order_id"))
	case "parent_id":
		f.Payment = moneyText(value)
	case "kind":
		o.kind = value.Str
	case "status", "financial_status":
		o.status = value.Str
	case "test":
		f.Test = value.Type == gjson.True
	case "created_at", "initiated_at":
		f.At = moneyTime(value)
	case "processed_at":
		o.processed = moneyTime(value)
	case "updated_at":
		o.updated = moneyTime(value)
	case "finalized_on":
		o.finalized = moneyTime(value)
	case "evidence_due_by":
		f.DueBy = moneyTime(value)
	case "name":
		f.Order = moneyText(value)
	case "order_number", "confirmation_number":
		f.addAlias(moneyText(value))
	case "email", "contact_email":
		f.addEmail(value)
	case "first_name":
		o.firstName = moneyText(value)
	case "last_name":
		o.lastName = moneyText(value)
	case "customer":
		f.Customer = moneyID(value)
		f.addEmail(value.Get("email"))
		o.firstName, o.lastName = moneyText(value.Get("first_name")), moneyText(value.Get("last_name"))
	case "amount", "total_price":
		f.Amount = moneyMajor(value)
	case "currency":
		f.Currency = moneyCurrency(value)
	case "total_price_set":
		o.buyersTotal = value.Get("presentment_money")
	case "payment_details":
		f.Brand, f.Last4 = moneyText(value.Get("credit_card_company")), moneyLast4(value.Get("credit_card_number"))
	case "error_code", "reason":
		f.Reason = moneyText(value)
	case "refunds":
		o.refunds = value
	case "transactions":
		o.transactions = value
	}
}

func (o *shopifyObject) asOrder(topic string) {
	f := &o.fact
	f.Kind, f.Purchase = FactOrder, cmp.Or(f.Purchase, f.ID)
	// The buyer's statement, like the order's transactions, is in the buyer's currency and not the shop's.
	if code := moneyCurrency(o.buyersTotal.Get("currency_code")); code != "" {
		f.Currency, f.Amount = code, moneyMajor(o.buyersTotal.Get("amount"))
	}
	switch {
	case o.status == "refunded":
		f.State, f.Refunded = MoneyPaid, f.Amount
	case o.status == "paid" || o.status == "partially_refunded" || topic == "orders/paid":
		f.State = MoneyPaid
	case o.status == "authorized":
		f.State = MoneyHeld
	case o.status == "voided" || o.status == "expired":
		f.State = MoneyReleased
	case o.status == "pending":
		f.State = MoneyPending
	}
	moneyItems(o.refunds, func(refund gjson.Result) { f.addShopifyRefunds(refund.Get("transactions")) })
}

func (o *shopifyObject) asTransaction() {
	f := &o.fact
	switch o.status {
	case "success":
		f.State = MoneyPaid
	case "failure", "error":
		f.State = MoneyFailed
	case "pending", "awaiting_response":
		f.State = MoneyPending
	}
	switch o.kind {
	case "sale":
		f.Kind = FactCharge
	case "authorization", "emv_authorization":
		f.Kind = FactCharge
		if f.State == MoneyPaid {
			f.State = MoneyHeld
		}
	case "capture":
		f.Kind = FactCapture
	case "void":
		f.Kind = FactVoid
	case "refund":
		f.Kind = FactRefund
	}
}

func (f *Fact) addShopifyRefunds(transactions gjson.Result) {
	moneyItems(transactions, func(item gjson.Result) {
		o := readShopifyObject(item)
		if o.asTransaction(); o.fact.Kind == FactRefund || o.fact.Kind == FactVoid {
			o.fact.Purchase = cmp.Or(o.fact.Purchase, f.Purchase)
			f.addPart(o.fact)
		}
	})
}

func shopifyDisputeState(status string) MoneyState {
	switch status {
	case "won":
		return DisputeWon
	case "lost", "accepted":
		return DisputeLost
	case "charge_refunded", "prevented":
		return DisputeClosed
	case "under_review":
		return DisputeUnderReview
	}
	return DisputeNeedsResponse
}
