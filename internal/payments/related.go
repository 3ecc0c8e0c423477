package payments

import (
	"context"
	"slices"

	"github.com/hookledger/hookledger/internal/fault"
)

// relatedCompared is how many related records have their payments compared with the customer's.
const relatedCompared = 3

// A Twin is a payment under another record with the customer's email that may double one of the customer's own.
// It is no finding, because an email does not prove that two records are one person.
type Twin struct {
	Own   *Payment
	Other Match // with the other payment as Found
}

// relate adds the other records with this customer's email. Signing up twice makes two customers with one charge each,
// and neither page alone would show the double charge.
func (s *Service) relate(ctx context.Context, c *Customer) error {
	found, err := s.Search(ctx, c.Email)
	if err != nil {
		return err
	}
	compared := 0
	for _, m := range found.Matches {
		same := func(other Ref) bool { return other.Source == m.Source && other.Tenant == m.Tenant && other.ID == m.ID }
		if m.ID != "" && !same(c.Ref) && !slices.ContainsFunc(c.Related, func(other Match) bool { return same(other.Ref) }) {
			c.Related = append(c.Related, m)
			if m.Source == c.Source && m.Tenant == c.Tenant && compared < relatedCompared {
				compared++
				if err := s.addTwins(ctx, c, m); err != nil {
					return err
				}
			}
		}
	}
	for i := range c.Findings {
		if twin := c.twinIn(&c.Findings[i]); twin != nil {
			c.Findings[i].add("Payment %s, under the record %s with the same email, may be a second charge for it.", twin.Other.Payment, twin.Other.ID)
		}
	}
	return nil
}

// twinIn gives the first twin of any of the finding's payments, or nil.
func (c *Customer) twinIn(f *Finding) *Twin {
	if i := slices.IndexFunc(c.Twins, func(t Twin) bool { return slices.Contains(f.Payments, t.Own) }); i >= 0 {
		return &c.Twins[i]
	}
	return nil
}

func (s *Service) addTwins(ctx context.Context, c *Customer, related Match) error {
	other, err := s.locate(ctx, related.Ref)
	if fault.CodeOf(err) == fault.CodeNotFound {
		return nil
	} else if err != nil {
		return err
	}
	theirs := keptOf(takenOf(other.Payments))
	for _, own := range keptOf(takenOf(c.Payments)) {
		if i := slices.IndexFunc(theirs, func(p *Payment) bool { return mayBeDouble(own, p) }); i >= 0 {
			related.Payment, related.Found = theirs[i].ID, theirs[i]
			c.Twins = append(c.Twins, Twin{Own: own, Other: related})
		}
	}
	return nil
}
