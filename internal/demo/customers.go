package demo

import (
	"slices"
	"time"
)

// The emails of the customers who show each kind of finding, and of one with an open dispute.
const (
	PossibleDoubleCharge = "maya.lindqvist@example.com"
	DoubleChargeRefunded = "tomas.herrera@example.com"
	SeparatePurchases    = "priya.raman@example.com"
	FailedThenPaid       = "jonah.whitfield@example.com"
	NotifiedTwice        = "amara.nwosu@example.com"
	ChargedOnce          = "henrik.solberg@example.com"
	NotEnoughData        = "lena.brandt@example.com"
	Disputed             = "callum.reid@example.com"
)

// findings returns the stories of the customers above.
func (w *world) findings(start time.Time) []message {
	ago := func(age time.Duration) time.Time { return start.Add(-age - w.within(20*time.Minute)) }
	// twice pays for c's order again, as a second click on the button does.
	twice := func(c charge, after time.Duration) charge {
		again := w.newCharge(c.person, c.cents, c.at.Add(after))
		again.order = c.order
		return again
	}

	maya := personNamed("Maya", "Lindqvist")
	maya.brand, maya.last4 = "visa", "4242"
	clicked := w.newCharge(maya, 3000, ago(5*time.Hour))

	tomas := w.newCharge(personNamed("Tomas", "Herrera"), 8900, ago(2*day))
	extra := twice(tomas, 25*time.Second)

	priya := w.newCharge(personNamed("Priya", "Raman"), 2450, ago(26*time.Hour))
	jonah := w.newCharge(personNamed("Jonah", "Whitfield"), 6400, ago(9*time.Hour))
	amara := w.pay(w.newCharge(personNamed("Amara", "Nwosu"), 4900, ago(20*time.Hour)))
	trial := w.newSubscription(personNamed("Lena", "Brandt"), ago(3*day))

	return slices.Concat(
		w.pay(w.newCharge(maya, 1900, ago(6*day))), w.pay(clicked), w.pay(twice(clicked, 41*time.Second)),
		w.pay(tomas), w.pay(extra), []message{w.refund(extra, extra.cents, extra.at.Add(3*time.Hour))},
		w.pay(priya), w.pay(w.newCharge(priya.person, priya.cents, priya.at.Add(4*time.Minute))),
		[]message{w.decline(jonah, 3*time.Minute)}, w.pay(jonah),
		amara, []message{amara[0].again(62 * time.Second)},
		w.pay(w.newCharge(personNamed("Henrik", "Solberg"), 12900, ago(4*day))),
		[]message{w.signUp(trial.person, trial.began), w.change(trial, "created", trial.began, "trialing", "")},
	)
}

// disputes returns three open disputes, with deadlines near and far.
func (w *world) disputes(start time.Time) []message {
	callum := w.newCharge(personNamed("Callum", "Reid"), 12900, start.Add(-160*time.Hour))
	odette := w.newCharge(personNamed("Odette", "Marchand"), 4900, start.Add(-130*time.Hour))
	parcel := w.newOrder(personNamed("Bram", "Visser"), start.Add(-150*time.Hour))
	return slices.Concat(w.pay(callum), w.pay(odette), w.placeOrder(parcel), []message{
		w.dispute(callum, "duplicate", "needs_response", start.Add(-5*day), start.Add(44*time.Hour)),
		w.dispute(odette, "fraudulent", "under_review", start.Add(-3*day), start.Add(12*day)),
		w.disputeOrder(parcel, start.Add(-30*time.Hour), start.Add(6*day)),
	})
}
