package payments

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/search"
)

// trackDisputes keeps the newest known state of each dispute.
func trackDisputes(ctx context.Context, q *db.Queries, changes []search.FactChange) error {
	var states []db.AdvanceDisputeParams
	for _, c := range changes {
		if c.New != nil && c.New.Kind == money.Dispute {
			states = append(states, disputeState(c.SourceID, c.Tenant, c.EventID, c.New))
		}
		if c.Old != nil && c.Old.Kind == money.Dispute {
			remaining, err := forgetDispute(ctx, q, c)
			if err != nil {
				return err
			}
			states = append(states, remaining...)
		}
	}
	// In the order of their key, so that two processes that meet on the same disputes do not deadlock.
	slices.SortFunc(states, func(a, b db.AdvanceDisputeParams) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.ID, b.ID))
	})
	for _, state := range states {
		if err := q.AdvanceDispute(ctx, state); err != nil {
			return err
		}
	}
	return nil
}

// forgetDispute drops a dispute's state if it came from the fact that was replaced, and gives what its events say now.
func forgetDispute(ctx context.Context, q *db.Queries, c search.FactChange) (states []db.AdvanceDisputeParams, err error) {
	dropped, err := q.ForgetDispute(ctx, db.ForgetDisputeParams{Source: c.SourceID, Tenant: c.Tenant, ID: c.Old.ID, EventID: c.EventID})
	if err != nil || dropped == 0 {
		return nil, err
	}
	ids, err := q.EventsByTerms(ctx, db.EventsByTermsParams{Terms: []int64{search.Term(c.Old.ID)}, PerTerm: eventsPerHop})
	if err != nil {
		return nil, err
	}
	rows, err := q.FactsOfEvents(ctx, ids)
	for _, row := range rows {
		f, err := search.ReadFact(row.ID, row.Fact)
		if err != nil {
			return nil, fmt.Errorf("reading the fact of event %d: %w", row.ID, err)
		}
		if f.Kind == money.Dispute && f.ID == c.Old.ID && row.Source == c.SourceID && row.Tenant == c.Tenant {
			states = append(states, disputeState(row.Source, row.Tenant, row.ID, &f))
		}
	}
	return states, err
}

func disputeState(sourceID, tenant string, eventID int64, f *money.Fact) db.AdvanceDisputeParams {
	return db.AdvanceDisputeParams{
		Source: sourceID, Tenant: tenant, ID: f.ID, EventID: eventID,
		AsOf: f.AsOf, Stage: stage(f.State), DueBy: f.DueBy, Lapses: f.Lapses, Open: isOpenDispute(f.State), Inquiry: f.Inquiry,
		PaymentTerm: search.Term(f.Payment), PurchaseTerm: search.Term(f.Purchase),
	}
}
