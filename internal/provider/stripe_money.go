package provider

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// stripeBasil is the API version since which letting go of a hold is no longer booked as a refund.
const stripeBasil = "2025-03-31"

// stripePlaces is Stripe's own table, not ISO 4217: ISK and UGX have no minor unit yet are sent with two places.
func stripePlaces(currencyCode string) int {
	switch currencyCode {
	case "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "JOD", "KWD", "OMR", "TND":
		return 3
	}
	return 2
}

// stripeObject gathers, in one pass, the members that any of Stripe's money objects may have.
type stripeObject struct {
	fact                                  Fact
	kind, status, paymentStatus           string
	amount, taken, due, refunded          gjson.Result
	captured, lastError, charges, dispute gjson.Result
	reference, metadata, paidAt           gjson.Result
}

func stripeMoney(e moneyEvent) Fact {
	var created int64
	var apiVersion string
	var object gjson.Result
	moneyFields(e.payload, func(key string, value gjson.Result) {
		switch key {
		case "created":
			created = moneyTime(value)
		case "api_version":
			apiVersion = value.Str
		case "data":
			object = value.Get("object")
		}
	})
	return stripeFact(e, object, created, apiVersion != "" && apiVersion < stripeBasil)
}

// stripeFact goes by the object's own kind: charge.dispute.* holds a dispute and charge.refund.updated a refund.
func stripeFact(e moneyEvent, object gjson.Result, asOf int64, beforeBasil bool) Fact {
	var o stripeObject
	moneyFields(object, o.read)
	f := &o.fact
	f.AsOf = asOf
	f.readOrder(o.metadata, e.orderKeys)
	switch o.kind {
	case "charge":
		o.asCharge(e.eventType, beforeBasil)
	case "payment_intent":
		o.asIntent()
		moneyItems(o.charges.Get("data"), func(charge gjson.Result) {
			if charge.Get("object").Str == "charge" {
				f.addPart(stripeFact(e, charge, asOf, beforeBasil))
			}
		})
	case "checkout.session":
		o.asCheckout(e.eventType)
	case "invoice":
		f.Invoice = f.ID
		o.asInvoice(FactInvoice, e.eventType)
	case "invoice_payment":
		o.asInvoice(FactInvoicePayment, e.eventType)
	case "refund":
		f.Kind, f.State, f.Amount = FactRefund, stripeRefundState(o.status), o.units(o.amount)
	case "dispute":
		f.Kind, f.State, f.Amount = FactDispute, stripeDisputeState(o.status), o.units(o.amount)
		f.DueBy = moneyTime(o.dispute.Get("due_by"))
	case "customer":
		return Fact{Kind: FactCustomer, ID: f.ID, Customer: f.ID, AsOf: asOf, Email: f.Email, Name: f.Name}
	}
	return *f
}

func (o *stripeObject) read(key string, value gjson.Result) {
	f := &o.fact
	switch key {
	case "object":
		o.kind = value.Str
	case "id":
		f.ID = moneyText(value)
	case "status":
		o.status = value.Str
	case "payment_status":
		o.paymentStatus = value.Str
	case "created":
		f.At = moneyTime(value)
	case "status_transitions":
		o.paidAt = value.Get("paid_at")
	case "customer":
		f.Customer = moneyID(value)
	case "email", "receipt_email", "customer_email":
		f.addEmail(value)
	case "name", "customer_name":
		f.Name = moneyText(value)
	case "billing_details", "customer_details":
		f.addEmail(value.Get("email"))
		f.Name = cmp.Or(f.Name, moneyText(value.Get("name")))
	case "charge", "latest_charge":
		f.Payment = moneyID(value)
	case "payment_intent":
		f.Purchase = moneyID(value)
	case "payment":
		f.Payment, f.Purchase = moneyID(value.Get("charge")), moneyID(value.Get("payment_intent"))
	case "invoice":
		f.Invoice = moneyID(value)
	case "number":
		f.InvoiceNumber = moneyText(value)
	case "receipt_number":
		f.addAlias(moneyText(value))
	case "currency":
		f.Currency = moneyCurrency(value)
	case "amount", "amount_total":
		o.amount = value
	case "amount_captured", "amount_received", "amount_paid":
		o.taken = value
	case "amount_due":
		o.due = value
	case "amount_refunded":
		o.refunded = value
	case "captured":
		o.captured = value
	case "payment_method_details":
		f.readStripeCard(value)
	case "failure_message", "reason":
		f.Reason = moneyText(value)
	case "last_payment_error":
		o.lastError = value
	case "charges":
		o.charges = value
	case "evidence_details":
		o.dispute = value
	case "evidence":
		f.addEmail(value.Get("customer_email_address"))
	case "client_reference_id":
		o.reference = value
	case "metadata":
		o.metadata = value
	}
}

func (o *stripeObject) units(value gjson.Result) Amount {
	return moneyMinor(value, stripePlaces(o.fact.Currency))
}

func (f *Fact) readStripeCard(method gjson.Result) {
	moneyFields(method, func(key string, card gjson.Result) {
		if key == "card" || key == "card_present" {
			f.Brand, f.Last4 = moneyText(card.Get("brand")), moneyLast4(card.Get("last4"))
		}
	})
}

func (o *stripeObject) asCharge(eventType string, beforeBasil bool) {
	f := &o.fact
	f.Kind, f.Amount, f.Refunded = FactCharge, o.units(o.amount), o.units(o.refunded)
	uncaptured := o.captured.Type == gjson.False
	switch {
	case o.status == "failed":
		f.State = MoneyFailed
	case o.status == "pending":
		f.State = MoneyPending
	case o.status != "succeeded":
	case uncaptured && (f.Refunded > 0 || eventType == "charge.expired"):
		f.State, f.Refunded = MoneyReleased, 0
	case uncaptured:
		f.State = MoneyHeld
	default:
		f.State = MoneyPaid
		if taken := o.units(o.taken); taken > 0 && taken < f.Amount {
			if beforeBasil {
				f.Uncaptured = f.Amount - taken
			}
			f.Amount = taken
		}
	}
}

func (o *stripeObject) asIntent() {
	f := &o.fact
	f.Kind, f.Purchase, f.Amount = FactIntent, f.ID, o.units(o.amount)
	switch o.status {
	case "succeeded":
		f.State, f.Amount = MoneyPaid, cmp.Or(o.units(o.taken), f.Amount)
	case "requires_capture":
		f.State = MoneyHeld
	case "processing":
		f.State = MoneyPending
	case "canceled":
		f.State = MoneyReleased
	case "requires_payment_method", "requires_source":
		if o.lastError.IsObject() {
			f.State, f.Reason = MoneyFailed, moneyText(o.lastError.Get("message"))
			f.Payment = cmp.Or(moneyID(o.lastError.Get("charge")), f.Payment)
			f.readStripeCard(o.lastError.Get("payment_method"))
		}
	}
}

func (o *stripeObject) asCheckout(eventType string) {
	f := &o.fact
	f.Kind, f.Amount, f.At = FactCheckout, o.units(o.amount), f.AsOf
	if reference := moneyText(o.reference); f.Order == "" {
		f.Order = reference
	} else {
		f.addAlias(reference)
	}
	if o.paymentStatus == "paid" {
		f.State = MoneyPaid
	} else if eventType == "checkout.session.async_payment_failed" {
		f.State = MoneyFailed
	}
}

func (o *stripeObject) asInvoice(kind FactKind, eventType string) {
	f := &o.fact
	f.Kind, f.Amount, f.At = kind, o.units(o.due), cmp.Or(moneyTime(o.paidAt), f.AsOf)
	if o.status == "paid" {
		f.State, f.Amount = MoneyPaid, o.units(o.taken)
	} else if eventType == "invoice.payment_failed" {
		f.State = MoneyFailed
	}
}

// stripeRefundState counts a pending refund as made, as the charge's own running total does.
func stripeRefundState(status string) MoneyState {
	switch status {
	case "succeeded", "pending":
		return MoneyPaid
	case "failed", "canceled":
		return MoneyFailed
	}
	return MoneyPending
}

// stripeDisputeState takes a status that it does not know as open: a missed deadline costs more than a look.
func stripeDisputeState(status string) MoneyState {
	switch status {
	case "won":
		return DisputeWon
	case "lost":
		return DisputeLost
	case "warning_closed", "prevented", "charge_refunded":
		return DisputeClosed
	case "under_review", "warning_under_review":
		return DisputeUnderReview
	}
	return DisputeNeedsResponse
}
