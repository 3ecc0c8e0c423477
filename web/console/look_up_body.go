package console

import (
	"errors"
	"io"
	"net/http"

	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/views/copies"
	"github.com/hookledger/hookledger/web/input"
)

// maxLookUp leaves room for a body of the default max_body, and the form around it.
const maxLookUp = 32 << 20

func (s *Console) lookUpBody(c *request) error {
	pasted, uploaded, err := readBodyForm(c.Request())
	if err != nil {
		return err
	}
	start, body := copies.Start{}, uploaded
	if len(uploaded) == 0 {
		start.Pasted, body = string(pasted), pasted
	}
	if len(body) == 0 {
		return fault.Invalid("paste a body, or choose a file that is not empty")
	}
	lookup, err := s.Ledger.LookUp(c.ctx(), body)
	if err != nil {
		return err
	}
	start.Lookup = &lookup
	return c.render(copies.StartPage(start))
}

// readBodyForm reads the parts as bytes, since a body need not be text, and keeps them off the disk.
func readBodyForm(r *http.Request) (pasted, uploaded []byte, err error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, nil, input.Unreadable("the form", err)
	}
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return pasted, uploaded, nil
		}
		if err == nil && part.FormName() == "body" {
			pasted, err = io.ReadAll(part)
		} else if err == nil && part.FormName() == "file" {
			uploaded, err = io.ReadAll(part)
		}
		if err != nil {
			return nil, nil, input.Unreadable("the form", err)
		}
	}
}
