package payments

import (
	"context"
	"slices"
	"strings"

	"github.com/hookledger/hookledger/internal/audit"
)

// CustomerEvents is how many of a customer's newest events are read. Older payments are reached by searching for them.
const CustomerEvents = 500

// A Customer is all that the ledger knows about one payer's money, or about one payment that has no payer.
type Customer struct {
	Ref
	Email, Name string
	Provider    string     // empty when the source has left the settings
	Payments    []*Payment // newest first
	Findings    []Finding
	// OtherEvents are the customer's events that belong to no payment, oldest first.
	OtherEvents []*Event
	Notes       []Note // newest first
	// Related are other records that may be the same person: the same id in another tenant, or the same email.
	Related []Match
	Twins   []Twin
	Trust   Trust
}

// Label is the best name that there is for the customer.
func (c *Customer) Label() string { return Match{Ref: c.Ref, Email: c.Email, Name: c.Name}.Label() }

// Events gives each of the customer's events once, oldest first.
func (c *Customer) Events() []*Event {
	events := slices.Clone(c.OtherEvents)
	for _, p := range c.Payments {
		events = append(events, p.Events...)
	}
	sortEvents(events)
	return slices.Compact(events)
}

// Open reads a customer, and records who looked. When ref names only a payment and that has a customer after all, it is
// the customer who is returned.
func (s *Service) Open(ctx context.Context, ref Ref, actor audit.Actor) (*Customer, error) {
	c, err := s.read(ctx, ref)
	if err != nil {
		return nil, err
	}
	if err := s.relate(ctx, c); err != nil {
		return nil, err
	}
	return c, audit.Record(ctx, s.pool, audit.Entry{Actor: actor, Action: "customer.open", Target: c.target()})
}

func (r Ref) target() string {
	return strings.Join(slices.DeleteFunc([]string{r.Source, r.Tenant, r.Subject()}, func(s string) bool { return s == "" }), " ")
}

func (s *Service) read(ctx context.Context, ref Ref) (*Customer, error) {
	c, err := s.locate(ctx, ref)
	if err != nil {
		return nil, err
	}
	if source := s.settings.Load().Sources[c.Source]; source != nil {
		c.Provider = source.Provider
	}
	if err := s.addHandling(ctx, c); err != nil {
		return nil, err
	}
	if err := s.addTrust(ctx, c); err != nil {
		return nil, err
	}
	if c.Findings = judge(c.Payments); len(c.Payments) == 0 {
		c.Findings = []Finding{notEnoughData(c.Source, c.Trust.NeverSent)}
	}
	notes, err := s.notesOf(ctx, []Ref{c.Ref})
	c.Notes = notes[scopedID{scope{c.Source, c.Tenant}, c.Subject()}]
	return c, err
}
