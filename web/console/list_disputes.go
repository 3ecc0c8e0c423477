package console

import (
	"strconv"

	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/views/support"
)

func (s *Console) listDisputes(c *request) error {
	var before int64
	if cursor := c.text("cursor"); cursor != "" {
		var err error
		if before, err = strconv.ParseInt(cursor, 10, 64); err != nil {
			return fault.Invalid("the cursor is not one that a page gave")
		}
	}
	disputes, total, err := s.Payments.OpenDisputes(c.ctx())
	if err != nil {
		return err
	}
	look, err := s.Payments.Unreported(c.ctx(), before)
	if err != nil {
		return err
	}
	return c.render(support.Disputes(disputes, total, look))
}
