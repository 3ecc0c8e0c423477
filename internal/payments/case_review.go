package payments

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/money"
	"github.com/hookledger/hookledger/internal/search"
)

// A review is one round of bringing stored cases into line with customers' accounts, which it reads as their pages do.
type review struct {
	*Service
	tx      pgx.Tx
	q       *db.Queries
	backlog db.HookledgerCaseBacklog
	seen    map[int64]bool // the events of the customers that it has reviewed
	more    bool
}

func (r *review) event(ctx context.Context, id int64) error {
	if r.seen[id] {
		return nil
	}
	g := r.gatherOn(r.tx)
	hits, err := g.fetch(ctx, []int64{id}, 1)
	if err != nil {
		return err
	}
	matches, err := g.matches(ctx, hits, nil)
	if err != nil || len(matches) == 0 {
		return err
	}
	_, err = r.customer(ctx, g, matches[0].Ref)
	return err
}

// dueCases reviews the cases that time has changed, or whose facts were replaced. One whose payments are gone is mended.
func (r *review) dueCases(ctx context.Context, staleTerms []int64) error {
	ids, err := r.q.TakeCaseReviews(ctx, staleTerms)
	if err != nil || len(ids) == 0 {
		return err
	}
	rows, err := r.q.LockCases(ctx, ids)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if r.seen[row.EventID] {
			continue
		}
		stored, found := caseFrom(row, r.names().Sources), false
		for i := 0; i < len(stored.Payments) && !found; i++ {
			ref := Ref{Source: stored.Who.Source, Tenant: row.Tenant, Payment: stored.Payments[i]}
			if found, err = r.customer(ctx, r.gatherOn(r.tx), ref); err != nil {
				return err
			}
		}
		if !found {
			if _, err := saveCase(ctx, r.q, mend(row, Mended)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *review) customer(ctx context.Context, g *gathering, ref Ref) (found bool, err error) {
	defer loop.Moved(ctx)
	c, err := g.account(ctx, ref)
	if fault.CodeOf(err) == fault.CodeNotFound {
		return false, nil
	} else if err != nil {
		return false, err
	}
	c.judge()
	for _, event := range c.Events() {
		r.seen[event.ID] = true
	}
	if terms := c.watched(); len(terms) > 0 {
		if err := r.q.WatchTerms(ctx, terms); err != nil {
			return true, err
		}
	}
	return true, r.store(ctx, g, c)
}

// watched are the terms under which any further event could open or close one of the customer's cases.
func (c *Customer) watched() []int64 {
	payments := slices.Clone(c.Elsewhere)
	for _, n := range c.needs {
		payments = append(payments, n.payments...)
	}
	for _, f := range c.Findings {
		if len(f.Payments) > 1 {
			payments = append(payments, f.Payments...)
		}
	}
	for _, p := range c.Payments {
		// The purchase's total may be still to come.
		shared := slices.ContainsFunc(c.Payments, func(other *Payment) bool {
			return other != p && other.stands() && (sameOrder(p, other) || sameInvoice(p, other))
		})
		// So may the capture, without which a refund or a dispute does not count yet.
		early := !p.Taken() && slices.ContainsFunc(p.Events, func(e *Event) bool { return e.Fact.Kind == money.Refund || e.Fact.Kind == money.Dispute })
		if shared && p.stands() || early || p.leastDelivered().Delivery.troubled() || slices.ContainsFunc(p.Refunds, Refund.undone) {
			payments = append(payments, p)
		}
	}
	terms := termsOf(payments)
	for _, p := range payments {
		terms = append(terms, search.Term(p.Owner()))
	}
	for _, id := range c.sameEmail {
		terms = append(terms, search.Term(id))
	}
	if len(terms) > 0 || slices.ContainsFunc(c.Subscriptions, (*Subscription).Cancelled) {
		terms = append(terms, search.Term(c.ID))
	}
	return where(terms, func(term int64) bool { return term != 0 })
}

// store reads the cases again under a lock, since staff may have closed one meanwhile.
func (r *review) store(ctx context.Context, g *gathering, c *Customer) error {
	var rows []db.HookledgerCase
	if len(c.Cases) > 0 {
		var ids []int64
		for _, stored := range c.Cases {
			ids = append(ids, stored.ID)
		}
		var err error
		if rows, err = r.q.LockCases(ctx, ids); err != nil {
			return err
		}
	}
	for i := range c.needs {
		n := &c.needs[i]
		var row db.HookledgerCase
		var err error
		if at := slices.IndexFunc(rows, func(row db.HookledgerCase) bool { return n.stored != nil && row.ID == n.stored.ID }); at >= 0 {
			row = rows[at]
			rows = slices.Delete(rows, at, at+1)
		} else if row, err = r.open(ctx, g, c, n); err != nil {
			return err
		}
		if _, err := saveCase(ctx, r.q, n.applyTo(row)); err != nil {
			return err
		}
		if err := r.q.AddCaseTerms(ctx, db.AddCaseTermsParams{CaseID: row.ID, Terms: termsOf(n.payments)}); err != nil {
			return err
		}
	}
	for _, row := range where(rows, func(row db.HookledgerCase) bool { return row.Figures != "" }) {
		hidden, err := r.hiddenByErasure(ctx, g, c, row)
		if err != nil {
			return err
		}
		if hidden {
			row.Summary = strings.TrimSuffix(row.Summary, erasedLink) + erasedLink
		} else {
			row = mend(row, Mended)
		}
		if _, err := saveCase(ctx, r.q, row); err != nil {
			return err
		}
	}
	return nil
}

const erasedLink = " An erasure has removed what linked these payments, so check them at the provider: this case will not close itself."

// hiddenByErasure reports whether a double charge may only have gone out of sight, with the card or the email that showed it.
func (r *review) hiddenByErasure(ctx context.Context, g *gathering, c *Customer, row db.HookledgerCase) (bool, error) {
	stored := caseFrom(row, r.names().Sources)
	if stored.Kind != DoubleChargeCase || slices.ContainsFunc(c.Findings, func(f Finding) bool {
		return len(f.Payments) > 1 && stored.concerns(f.Payments, (*Payment).names)
	}) {
		return false, nil
	}
	var ids []int64
	for _, e := range g.events {
		if slices.ContainsFunc(links(&e.Fact), func(id string) bool { return slices.Contains(stored.Payments, id) }) {
			ids = append(ids, e.ID)
		}
	}
	erased, err := r.q.ErasedAmong(ctx, ids)
	return len(erased) > 0, err
}

// open adds a case. Before there were cases, a note took a customer's double charge off the list, and that stays so.
func (r *review) open(ctx context.Context, g *gathering, c *Customer, n *need) (db.HookledgerCase, error) {
	row, err := r.q.AddCase(ctx, db.AddCaseParams{Kind: string(n.kind), Source: r.names().Sources.ID(c.Source), Tenant: c.Tenant})
	if err != nil || n.kind != DoubleChargeCase || r.backlog.LastNoteID == 0 || !all(n.payments, c.Has) {
		return row, err
	}
	notes, err := g.notesOf(ctx, c)
	arrived := slices.MinFunc(n.latest().Events, func(a, b *Event) int { return a.ReceivedAt.Compare(b.ReceivedAt) }).ReceivedAt
	if old := where(notes, func(note Note) bool { return note.ID <= r.backlog.LastNoteID && note.WrittenAt.After(arrived) }); len(old) > 0 {
		row.Resolution, row.ClosedBy, row.Reason, row.Figures = string(Handled), old[0].Author, old[0].Text, n.figures
	}
	return row, err
}

func (n *need) applyTo(row db.HookledgerCase) db.HookledgerCase {
	latest := n.latest()
	row.Customer, row.Payments, row.Summary, row.Rank = latest.Owner(), nil, n.summary, n.rank
	for _, p := range n.payments {
		row.Payments = append(row.Payments, p.ID)
	}
	event := cmp.Or(n.event, latest.Events[0])
	row.EventID, row.UrgentAt, row.DueBy, row.ReviewAt = event.ID, cmp.Or(n.dueBy, latest.At, event.HappenedAt()), orNil(n.dueBy), orNil(n.reviewAt)
	if n.outcome != "" {
		return mend(row, n.outcome)
	}
	if row.Figures != n.figures {
		row.Figures, row.Resolution, row.ClosedBy, row.Reason = n.figures, "", "", ""
	}
	return row
}

// mend closes a case whose cause has gone. One that staff had closed keeps their word.
func mend(row db.HookledgerCase, outcome Resolution) db.HookledgerCase {
	if row.Figures, row.DueBy, row.ReviewAt = "", nil, nil; row.ClosedBy == "" {
		row.Resolution = string(outcome)
	}
	return row
}

func orNil(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
