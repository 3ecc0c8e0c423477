package console

import (
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/views/access"
)

func (s *Console) listTokens(c *request) error {
	tokens, err := s.Staff.Tokens(c.ctx())
	if err != nil {
		return err
	}
	return c.render(access.Tokens(tokens))
}

func (s *Console) addToken(c *request) (err error) {
	var lifetime time.Duration
	if age := c.text("expires"); age != "" {
		if lifetime, err = config.ParseAge(age); err != nil {
			return fault.Invalid("expires: %v", err)
		}
	}
	secret, err := s.Staff.AddToken(c.ctx(), c.actor(), c.text("name"), staff.Role(c.text("role")), lifetime)
	if err != nil {
		return err
	}
	return c.showOnce(access.NewToken(c.text("name"), secret, c.ownAddress("/api/v1/events")))
}

func (s *Console) revokeToken(c *request) error {
	if err := s.Staff.RevokeToken(c.ctx(), c.actor(), c.text("name"), c.text("reason")); err != nil {
		return err
	}
	return c.done("/staff/tokens", "The token %s no longer works.", c.text("name"))
}
