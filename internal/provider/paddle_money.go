package provider

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// paddleDisputeLife is how long a chargeback counts as open. Paddle contests it by itself and
// reports a win as a reversal, but no event says that it was lost.
const paddleDisputeLife = 120 * 24 * time.Hour

func paddlePlaces(currencyCode string) int {
	switch currencyCode {
	case "JPY", "KRW", "CLP", "VND":
		return 0
	}
	return 2
}

// paddleObject gathers, in one pass, the members of a transaction, an adjustment or a customer.
type paddleObject struct {
	fact                      Fact
	status, action, origin    string
	updated, billed           int64
	totals, tries, customData gjson.Result
}

func paddleMoney(e moneyEvent) Fact {
	var o paddleObject
	f := &o.fact
	moneyFields(e.payload, func(key string, value gjson.Result) {
		switch key {
		case "occurred_at":
			f.AsOf = moneyTime(value)
		case "data":
			moneyFields(value, o.read)
		}
	})
	// A later event can hold an older picture, and updated_at can lie in the future: the earlier is safe.
	if o.updated != 0 && (f.AsOf == 0 || o.updated < f.AsOf) {
		f.AsOf = o.updated
	}
	switch subject, _, _ := strings.Cut(e.eventType, "."); subject {
	case "transaction":
		o.asTransaction(e.orderKeys)
	case "adjustment":
		o.asAdjustment()
	case "customer":
		return Fact{Kind: FactCustomer, ID: f.ID, Customer: f.ID, AsOf: f.AsOf, Email: f.Email, Name: f.Name}
	}
	return *f
}

func (o *paddleObject) read(key string, value gjson.Result) {
	f := &o.fact
	switch key {
	case "id":
		f.ID = moneyText(value)
	case "status":
		o.status = value.Str
	case "action":
		o.action = value.Str
	case "origin":
		o.origin = value.Str
	case "reason":
		f.Reason = moneyText(value)
	case "created_at":
		f.At = moneyTime(value)
	case "updated_at":
		o.updated = moneyTime(value)
	case "billed_at":
		o.billed = moneyTime(value)
	case "customer_id":
		f.Customer = moneyText(value)
	case "email":
		f.addEmail(value)
	case "name":
		f.Name = moneyText(value)
	case "transaction_id":
		f.Payment = moneyText(value)
	case "invoice_id":
		f.Invoice = moneyText(value)
	case "invoice_number":
		f.InvoiceNumber = moneyText(value)
	case "currency_code":
		f.Currency = moneyCurrency(value)
	case "details":
		o.totals = value.Get("totals")
	case "totals":
		o.totals = value
	case "payments":
		o.tries = value
	case "custom_data":
		o.customData = value
	}
}

func (o *paddleObject) units(value gjson.Result) Amount {
	return moneyMinor(value, paddlePlaces(o.fact.Currency))
}

func (o *paddleObject) asTransaction(orderKeys []string) {
	f := &o.fact
	f.Kind, f.At = FactTransaction, cmp.Or(o.billed, f.At)
	due := o.totals.Get("grand_total") // the total less any credit
	if !due.Exists() {
		due = o.totals.Get("total")
	}
	f.Amount = o.units(due)
	f.readOrder(o.customData, orderKeys)
	if strings.HasPrefix(o.origin, "subscription_") {
		// A subscription hands its custom data to every renewal, and those are not one order paid twice.
		f.addAlias(f.Order)
		f.Order = ""
	}

	var deciding Fact // the try that took the money, or else the latest
	moneyItems(o.tries, func(item gjson.Result) {
		try := o.readTry(item)
		if try.State == MoneyFailed {
			f.addPart(try)
		}
		if try.State != "" && deciding.State != MoneyPaid && (try.State == MoneyPaid || try.At >= deciding.At) {
			deciding = try
		}
	})
	f.State, f.Reason, f.Brand, f.Last4 = deciding.State, deciding.Reason, deciding.Brand, deciding.Last4
	f.At = cmp.Or(deciding.At, f.At)
	switch {
	case o.status == "paid" || o.status == "completed":
		f.State, f.Reason = MoneyPaid, ""
	case o.status == "canceled" && f.State == MoneyHeld:
		f.State = MoneyReleased
	case o.status == "canceled" && f.State == MoneyPending:
		f.State = ""
	case f.State == "" && (o.status == "billed" || o.status == "past_due"):
		f.State = MoneyPending
	}
}

func (o *paddleObject) readTry(item gjson.Result) Fact {
	try := Fact{Kind: FactCharge}
	moneyFields(item, func(key string, value gjson.Result) {
		switch key {
		case "payment_attempt_id":
			try.ID = moneyText(value)
		case "status":
			try.State = paddleTryState(value.Str)
		case "created_at":
			try.At = moneyTime(value)
		case "error_code":
			try.Reason = moneyText(value)
		case "method_details":
			try.Brand, try.Last4 = moneyText(value.Get("card.type")), moneyLast4(value.Get("card.last4"))
		}
	})
	try.ID = cmp.Or(try.ID, moneyText(item.Get("created_at")))
	return try
}

func paddleTryState(status string) MoneyState {
	switch status {
	case "captured":
		return MoneyPaid
	case "authorized", "authorized_flagged":
		return MoneyHeld
	case "error":
		return MoneyFailed
	case "created", "action_required", "pending_no_action_required":
		return MoneyPending
	}
	return ""
}

// asAdjustment leaves credits as mentions: they lower what is due and send nothing back.
func (o *paddleObject) asAdjustment() {
	f := &o.fact
	f.Amount = o.units(o.totals.Get("total"))
	undone := o.status == "rejected" || o.status == "reversed"
	switch o.action {
	case "refund":
		f.Kind, f.State = FactRefund, MoneyPending
		if o.status == "approved" {
			f.State = MoneyPaid
		} else if undone {
			f.State = MoneyFailed
		}
	case "chargeback", "chargeback_warning", "chargeback_reverse", "chargeback_warning_reverse":
		// A warning, its chargeback and the reversal are separate adjustments of one dispute.
		f.Kind, f.ID, f.State = FactDispute, cmp.Or(f.Payment, f.ID), DisputeUnderReview
		f.Lapses = cmp.Or(f.At, f.AsOf) + paddleDisputeLife.Microseconds()
		if strings.HasSuffix(o.action, "_reverse") != undone {
			f.State = DisputeWon
		}
	}
}
