package console

import "github.com/hookledger/hookledger/views/storage"

func (s *Console) showStorage(c *request) error {
	measured, err := s.Retention.Storage(c.ctx())
	if err != nil {
		return err
	}
	return c.render(storage.Page(measured))
}
