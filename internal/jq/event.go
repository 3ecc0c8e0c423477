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

	doc         *payload.Document
	body, about any
}

// values gives a form as an object, and a body that is neither that nor JSON as a string. Header names are in lower case.
func (e *Event) values(r reach) (body, about any) {
	if e.doc == nil {
		e.doc, e.about = new(payload.Read(e.Header, e.Body)), e.describe()
	}
	if e.body != nil {
		return e.body, e.about
	}
	body, err := r.decode(e.doc.AsJSON())
	if err != nil {
		body = string(e.Body)
	}
	if r == nil {
		e.body = body
	}
	return body, e.about
}

func (e *Event) describe() map[string]any {
	headers := make(map[string]any, len(e.Header))
	for name, values := range e.Header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return map[string]any{"source": e.Source, "tenant": e.Tenant, "id": e.ID, "type": e.Type, "entity": e.Entity, "headers": headers}
}
