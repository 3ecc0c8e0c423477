package provider

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
)

// Phase is an event's place in its entity's life. It orders events of one version.
type Phase int16

// The phases, in order.
const (
	Created Phase = iota
	Changed
	Ended // deleted, or in a status that it cannot leave
)

// Identity is what a request says about itself. Its text is storable, and values that
// differ in the request differ here.
type Identity struct {
	EventID, Tenant, Type, Entity string // Tenant and Type have at most 256 bytes
	// Hashed says that EventID is the body's SHA-256 in hex: no id is configured or
	// sent, or it is unreadable.
	Hashed bool
	// Unreadable says, as a sentence, why the configured id could not be read.
	Unreadable string

	Version       int64 // a timestamp in Unix nanoseconds, or an integer as it is
	Versioned     bool
	VersionIsTime bool
	Phase         Phase
	APIVersion    string
	// Trail is a digest of the event's previous_attributes and object, for Supersedes.
	Trail []byte
	// Fingerprint is what later copies are compared with.
	Fingerprint Fingerprint
}

// Identify reads a request's identity. It never fails: a request without a readable id
// is identified by its body's hash, and says why.
func (s *Sender) Identify(h http.Header, body []byte) Identity {
	doc := readDocument(h, body)
	id := s.kind.identify(h, doc)
	s.override(&id, h, doc)
	if id.EventID == "" {
		sum := sha256.Sum256(body)
		id.EventID, id.Hashed = hex.EncodeToString(sum[:]), true
	}
	if id.Entity == "" {
		id.Trail = nil
	}
	id.EventID, id.Entity = keepable(id.EventID), keepable(id.Entity)
	id.Tenant, id.Type = bounded(keepable(id.Tenant)), bounded(keepable(id.Type))
	id.APIVersion, id.Fingerprint = bounded(keepable(id.APIVersion)), s.fingerprint(doc, body)
	return id
}

// keepable copies text out of the body that it points into, and makes it storable.
func keepable(text string) string { return Storable(strings.Clone(text)) }

// override applies the source's own selectors.
func (s *Sender) override(id *Identity, h http.Header, doc document) {
	spec := &s.spec
	if len(spec.EventID) > 0 {
		id.EventID, id.Unreadable = readID(spec.EventID, h, doc)
	}
	if spec.Tenant != "" {
		id.Tenant = spec.Tenant.read(h, doc)
	}
	if spec.EventType != "" {
		id.Type = spec.EventType.read(h, doc)
		if id.Phase == Changed {
			id.Phase = phaseOf(id.Type)
		}
	}
	if spec.Entity != "" {
		entity := spec.Entity.read(h, doc)
		if id.Entity != "" && id.Entity != entity {
			// The provider's lifecycle is that of another object: a deleted
			// subscription does not end its customer.
			id.Phase, id.Trail = Changed, nil
		}
		id.Entity = entity
	}
	if spec.Version != "" {
		id.setVersion(spec.Version, h, doc)
	}
}

func readID(selectors []Selector, h http.Header, doc document) (id, unreadable string) {
	parts := make([]string, len(selectors))
	for i, selector := range selectors {
		if parts[i] = selector.read(h, doc); parts[i] == "" {
			return "", selector.noID(doc)
		}
	}
	return joinID(parts...), ""
}

var idPartEscaper = strings.NewReplacer(`\`, `\\`, ":", `\:`)

// joinID makes one id of several parts, such that "a:b" and "c" differ from "a" and "b:c".
func joinID(parts ...string) string {
	if len(parts) == 1 {
		return parts[0]
	}
	for i, part := range parts {
		parts[i] = idPartEscaper.Replace(part)
	}
	return strings.Join(parts, ":")
}

// phaseOf reads the last word of a type, such as invoice.created or orders/delete.
func phaseOf(eventType string) Phase {
	switch eventType[strings.LastIndexAny(eventType, "./:")+1:] {
	case "created", "create":
		return Created
	case "deleted", "delete":
		return Ended
	}
	return Changed
}
