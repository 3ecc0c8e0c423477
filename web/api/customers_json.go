package api

import (
	"strconv"
	"time"

	"github.com/hookledger/hookledger/internal/payments"
)

type customerSearchJSON struct {
	Customers []customerRefJSON `json:"customers"`
	// Payments are those that match and have no customer.
	Payments []customerRefJSON `json:"payments"`
	Capped   bool              `json:"capped"`
}

type customerRefJSON struct {
	Source string `json:"source"`
	Tenant string `json:"tenant"`
	ID     string `json:"id"`
	Email  string `json:"email"`
	Name   string `json:"name"`
}

type customerJSON struct {
	customerRefJSON
	Payments []paymentJSON     `json:"payments"`
	Findings []findingJSON     `json:"findings"`
	Reply    string            `json:"reply"`
	Notes    []noteJSON        `json:"notes"`
	Related  []customerRefJSON `json:"related"`
	Trust    trustJSON         `json:"trust"`
}

type paymentJSON struct {
	ID       string          `json:"id"`
	Amount   string          `json:"amount"`
	Refunded string          `json:"refunded"`
	Currency string          `json:"currency"`
	Status   payments.Status `json:"status"`
	// Released tells a hold that was let go from other failed payments.
	Released  bool         `json:"released"`
	At        time.Time    `json:"at"`
	CardLast4 string       `json:"card_last4"`
	Order     string       `json:"order"`
	Invoice   string       `json:"invoice"`
	Dispute   *disputeJSON `json:"dispute"`
	Events    []string     `json:"events"`
}

type disputeJSON struct {
	ID     string     `json:"id"`
	State  string     `json:"state"`
	Open   bool       `json:"open"`
	Reason string     `json:"reason"`
	DueBy  *time.Time `json:"due_by"`
}

type findingJSON struct {
	Kind     payments.FindingKind `json:"kind"`
	Summary  string               `json:"summary"`
	Reasons  []string             `json:"reasons"`
	Payments []string             `json:"payments"`
}

type noteJSON struct {
	ID        string    `json:"id"`
	Author    string    `json:"author"`
	Text      string    `json:"text"`
	WrittenAt time.Time `json:"written_at"`
}

type trustJSON struct {
	CompleteUpTo *time.Time `json:"complete_up_to"`
	RecordsBegin time.Time  `json:"records_begin"`
	NeverSent    []string   `json:"never_sent"`
	Pruned       int        `json:"pruned"`
	Capped       bool       `json:"capped"`
}

func customerRefOf(m payments.Match) customerRefJSON {
	return customerRefJSON{Source: m.Source, Tenant: m.Tenant, ID: m.Subject(), Email: m.Email, Name: m.Name}
}

func customerOf(c *payments.Customer, compared time.Time) customerJSON {
	return customerJSON{
		customerRefJSON: customerRefOf(payments.Match{Ref: c.Ref, Email: c.Email, Name: c.Name}),
		Payments:        eachAs(c.Payments, paymentOf),
		Findings:        eachAs(c.Findings, findingOf),
		Reply:           c.Reply(time.UTC),
		Notes:           eachAs(c.Notes, noteOf),
		Related:         eachAs(c.Related, customerRefOf),
		Trust: trustJSON{
			CompleteUpTo: timeOrNull(compared), RecordsBegin: c.Trust.RecordsBegin.UTC(),
			NeverSent: c.Trust.NeverSent, Pruned: c.Trust.Pruned, Capped: c.Trust.Capped,
		},
	}
}

func paymentOf(p *payments.Payment) paymentJSON {
	answer := paymentJSON{
		ID: p.ID, Amount: p.Amount.Decimal(p.Currency), Refunded: p.Refunded.Decimal(p.Currency), Currency: p.Currency,
		Status: p.Status(), Released: p.Released(), At: p.At.UTC(), CardLast4: p.Last4, Order: p.Order, Invoice: p.Invoice,
		Events: eachAs(p.Events, func(e *payments.Event) string { return strconv.FormatInt(e.ID, 10) }),
	}
	if d := p.Dispute; d != nil {
		answer.Dispute = &disputeJSON{ID: d.ID, State: string(d.State), Open: d.Open, Reason: d.Reason, DueBy: timeOrNull(d.DueBy)}
	}
	return answer
}

func findingOf(f payments.Finding) findingJSON {
	return findingJSON{Kind: f.Kind, Summary: f.Summary, Reasons: f.Reasons, Payments: eachAs(f.Payments, func(p *payments.Payment) string { return p.ID })}
}

func noteOf(note payments.Note) noteJSON {
	return noteJSON{ID: strconv.FormatInt(note.ID, 10), Author: note.Author, Text: note.Text, WrittenAt: note.WrittenAt.UTC()}
}

// eachAs converts a list, and never gives nil, which would be written as null.
func eachAs[T, J any](items []T, convert func(T) J) []J {
	converted := make([]J, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}
