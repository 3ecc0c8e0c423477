package api

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/payments"
	"github.com/hookledger/hookledger/web/evidence"
)

// customer reads which customer, or which payment without one, the address names.
func (c *request) customer() payments.Ref {
	return payments.Ref{
		Source: c.Param("source"), Tenant: c.QueryParam("tenant"),
		ID: c.Param("customer"), Payment: cmp.Or(c.Param("payment"), c.QueryParam("payment")),
	}
}

func (s *API) findCustomers(c *request) error {
	query := strings.TrimSpace(c.QueryParam("q"))
	if query == "" {
		return fault.Invalid("q is missing: give an email, an order number or an id")
	}
	found, err := s.Payments.Search(c.ctx(), query)
	if err != nil {
		return err
	}
	answer := customerSearchJSON{Customers: []customerRefJSON{}, Payments: []customerRefJSON{}, Capped: found.Capped}
	for _, m := range found.Matches {
		if m.ID == "" {
			answer.Payments = append(answer.Payments, customerRefOf(m))
		} else {
			answer.Customers = append(answer.Customers, customerRefOf(m))
		}
	}
	return c.JSON(http.StatusOK, answer)
}

func (s *API) showCustomer(c *request) error {
	customer, err := s.Payments.Open(c.ctx(), c.customer(), c.actor())
	if err != nil {
		return err
	}
	compared, _, err := s.Replays.CompleteUpTo(c.ctx(), customer.Source)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, customerOf(customer, compared))
}

func (s *API) addNote(c *request) error {
	var body struct {
		Text string `json:"text"`
	}
	if err := c.decode(&body); err != nil {
		return err
	}
	note, err := s.Payments.AddNote(c.ctx(), c.customer(), c.actor(), body.Text)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusCreated, noteOf(note))
}

func (s *API) downloadEvidence(c *request) error {
	return evidence.Send(c, s.Set, c.customer(), c.actor(), time.UTC)
}
