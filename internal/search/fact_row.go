package search

import (
	"cmp"
	"strconv"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/money"
)

func (e entry) factRow() db.AddPaymentFactsParams {
	f := e.fact
	return db.AddPaymentFactsParams{
		EventID: e.eventID, OwnerTerm: Term(cmp.Or(f.Customer, f.Email)), LinkTerm: Term(cmp.Or(f.Purchase, f.Payment)),
		Twin: e.twin(), PaidAt: PaidAt(f), ObjectTerm: Term(f.ID), OrderTerm: Term(e.order()), InvoiceTerm: Term(f.Invoice),
		IsPayment: f.AboutPayment(), Packed: f.Pack(), CardTwin: e.cardTwin(),
	}
}

// PaidAt is the time by which payments are near each other, in Unix microseconds.
func PaidAt(f *money.Fact) int64 { return cmp.Or(f.At, f.AsOf) }

// order is the fact's order reference. Where a transaction names nothing but its order's id, that serves.
func (e entry) order() string {
	f := e.fact
	if f.Customer == "" && f.Email == "" && f.Invoice == "" {
		return cmp.Or(f.Order, f.Purchase)
	}
	return f.Order
}

// twin is equal for facts that could be one payer paying one amount twice. The kind is part of it, because the charge,
// the intent and the invoice of a single payment agree in everything else.
func (e entry) twin() int64 {
	f, kind := e.fact, e.fact.Kind
	payer := cmp.Or(f.Customer, f.Email, f.Invoice, e.order())
	if f.State != money.Paid || f.Amount == 0 || payer == "" || kind == money.Refund || kind == money.Void {
		return 0
	}
	if kind == money.Capture {
		kind = money.Charge
	}
	return ledger.Term(e.sourceID + "\n" + e.tenant + "\n" + string(kind) + "\n" + payer + "\n" + f.Currency + strconv.FormatInt(int64(f.Amount), 10))
}

// cardTwin is equal for charges of one amount to one card. Many cards end alike, so the ending alone serves only where
// nothing else says who paid.
func (e entry) cardTwin() int64 {
	f := e.fact
	tookMoney := f.State == money.Paid && (f.Kind == money.Charge || f.Kind == money.Transaction)
	if !tookMoney || f.Card == "" && (f.Last4 == "" || f.Customer != "" || f.Email != "") {
		return 0
	}
	return ledger.Term(e.sourceID + "\n" + e.tenant + "\n" + f.Card + "\n" + f.Last4 + "\n" + f.Currency + strconv.FormatInt(int64(f.Amount), 10))
}
