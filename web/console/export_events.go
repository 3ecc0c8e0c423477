package console

import "github.com/hookledger/hookledger/web/download"

func (s *Console) exportEvents(c *request) error {
	filter, err := c.eventFilter()
	if err != nil {
		return err
	}
	return download.Events(c, s.Set, filter, c.actor())
}
