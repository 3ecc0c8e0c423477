package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hookledger/hookledger/internal/bench"
)

// recipe reads the load as the built-in provider does, but for its payments, which no recipe can read.
const recipe = `
title = "Bench"
volatile = ["pending_webhooks"]
[signature]
in = "header:Stripe-Signature"
separator = ","
prefix = "v1="
timestamp = "part:t"
signed = "{timestamp}.{body}"
[event]
id = "body:id"
type = "body:type"
tenant = "body:account"
entity = "body:data.object.id"
version = "body:created"
version_unit = "s"
[sample]
type = "charge.succeeded"
`

// searched gives the recipe's events as many search terms as a payment has.
const searched = `search = ["body:data.object.customer", "body:data.object.billing_details.email", "body:data.object.billing_details.name",
	"body:data.object.payment_intent", "body:data.object.metadata.order_id", "body:data.object.payment_method_details.card.last4"]`

// shaping measures what a recipe and a route's filter cost.
func (s *suite) shaping(ctx context.Context) error {
	file := filepath.Join(filepath.Dir(s.binary), "bench.toml")
	if err := os.WriteFile(file, []byte(recipe), 0o600); err != nil {
		return err
	}
	var byRecipe, filtered comparison
	for round := range s.Rounds {
		var rates [3]float64
		step := func(i int, live bench.Variant) func() error {
			return func() error {
				runs, err := s.fresh(ctx, s.hookledgerWith(live), s.load(bench.Live))
				if err == nil {
					rates[i] = runs[0].FinishedPerSecond()
				}
				return err
			}
		}
		err := alternating(round, step(0, bench.Variant{Source: fmt.Sprintf("provider = %q\n%s", "file:"+file, searched)}),
			step(1, bench.Variant{}), step(2, bench.Variant{Route: "when = '.data.object.amount >= 100'"}))
		if err != nil {
			return err
		}
		byRecipe.add(rates[0], rates[1])
		filtered.add(rates[2], rates[1])
	}
	s.report.compare("Delivered per second from a source with a recipe", "built in", "%.0f", byRecipe, atLeast(0.9))
	s.report.compare("Delivered per second by a route with a filter", "none", "%.0f", filtered, atLeast(0.9))
	return nil
}
