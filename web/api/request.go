package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/web/input"
)

// request is one call, with who is making it.
type request struct {
	echo.Context
	bearer staff.Bearer
}

func (c *request) ctx() context.Context { return c.Request().Context() }

func (c *request) actor() audit.Actor { return c.bearer.Actor }

// id reads the path's :id as the id of a thing, such as "event".
func (c *request) id(thing string) (int64, error) { return input.ID(thing, c.Param("id")) }

// decode reads the body into a struct; an empty body leaves it as it is. An unknown field is refused, because
// a misspelt "dry_run" must not start a real run.
func (c *request) decode(into any) error {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return input.Unreadable("the body", err)
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	// Escaped backslashes go first, so that the six characters \u0000 are still allowed as text.
	if bytes.Contains(bytes.ReplaceAll(body, []byte(`\\`), nil), []byte(`\u0000`)) {
		return fault.Invalid("the body holds a NUL character")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fault.Invalid("the body must be a JSON object")
		}
		return fault.Invalid("the field %q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return fault.Invalid("the body cannot be read as JSON: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	if len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return fault.Invalid("the body holds more than one JSON value")
	}
	return nil
}

// reason reads a body that holds nothing but an optional reason.
func (c *request) reason() (string, error) {
	var body struct {
		Reason string `json:"reason"`
	}
	err := c.decode(&body)
	return strings.TrimSpace(body.Reason), err
}
