package jq

import (
	"net/http"
	"strings"

	"github.com/hookledger/hookledger/internal/payload"
)

// An Event is what expressions see: its body as ".", and the rest as $event. It is decoded as far as they
// need it, and is not safe for concurrent use.
type Event struct {
	Source, Tenant, ID, Type, Entity string
	// Header is as it is stored, without credentials.
	Header http.Header
	Body   []byte

	doc   *payload.Document
	body  any
	about map[string]any
}

// value gives a form as an object, and a body that is neither that nor JSON as a string.
func (e *Event) value(r reach) any {
	if e.doc == nil {
		e.doc = new(payload.Read(e.Header, e.Body))
	}
	if e.body != nil {
		return e.body
	}
	body, err := r.decode(e.doc.AsJSON())
	if err != nil {
		body = string(e.Body)
	}
	if r == nil {
		e.body = body
	}
	return body
}

// describe gives $event. Header names are in lower case.
func (e *Event) describe() map[string]any {
	if e.about == nil {
		headers := make(map[string]any, len(e.Header))
		for name, values := range e.Header {
			headers[strings.ToLower(name)] = strings.Join(values, ", ")
		}
		e.about = map[string]any{"source": e.Source, "tenant": e.Tenant, "id": e.ID, "type": e.Type, "entity": e.Entity, "headers": headers}
	}
	return e.about
}
