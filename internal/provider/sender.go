package provider

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// DefaultTolerance is how far a signed timestamp may be from the clock, either way.
const DefaultTolerance = 5 * time.Minute

// Spec describes one source's sender. Each selector that is set overrides the provider's own rule.
type Spec struct {
	Provider  string
	Secrets   []string
	Tolerance time.Duration // zero means DefaultTolerance
	Signature Scheme        // for the hmac provider only

	EventID                            []Selector
	EventType, Tenant, Entity, Version Selector
	Volatile                           []string // dotted paths, added to the provider's own; * is any key or element
}

// Sender verifies, identifies and signs one source's events. It is safe for concurrent use.
type Sender struct {
	kind     *kind
	spec     Spec
	keys     []key
	volatile paths
	selected []string // the headers that selectors name, in canonical form
}

// Reply is the answer to a handshake.
type Reply struct {
	ContentType string
	Body        []byte
}

// New checks spec and returns its Sender. One without secrets can identify and sign, and verifies nothing.
func New(spec Spec) (*Sender, error) {
	k := kindNamed(spec.Provider)
	if k == nil {
		return nil, fmt.Errorf("unknown provider %q: choose from %s", spec.Provider, strings.Join(Names(), ", "))
	}
	if spec.Tolerance == 0 {
		spec.Tolerance = DefaultTolerance
	}
	if k == &generic {
		spec.Signature = spec.Signature.withDefaults()
		if err := spec.Signature.Check(); err != nil {
			return nil, err
		}
	}
	s := &Sender{kind: k, spec: spec, volatile: parsePaths(slices.Concat(k.volatile, spec.Volatile))}
	for _, secret := range spec.Secrets {
		key, err := k.keyOf(secret)
		if err != nil {
			return nil, err
		}
		s.keys = append(s.keys, key)
	}
	for _, selector := range s.selectors() {
		if err := selector.Check(); err != nil {
			return nil, err
		}
		if name, ok := selector.header(); ok {
			s.selected = append(s.selected, http.CanonicalHeaderKey(name))
		}
	}
	return s, nil
}

// CheckSecret says what is wrong with secret for the named provider, without repeating it.
func CheckSecret(provider, secret string) error {
	k := kindNamed(provider)
	if k == nil {
		return fmt.Errorf("unknown provider %q", provider)
	}
	_, err := k.keyOf(secret)
	return err
}

func (k *kind) keyOf(secret string) (key, error) {
	switch {
	case secret == "":
		return key{}, errors.New("the secret is empty")
	case k.key != nil:
		return k.key(secret)
	}
	return key{shared: []byte(secret)}, nil
}

func (s *Sender) selectors() []Selector {
	single := []Selector{s.spec.EventType, s.spec.Tenant, s.spec.Entity, s.spec.Version}
	return slices.Concat(s.spec.EventID, slices.DeleteFunc(single, func(s Selector) bool { return s == "" }))
}

// Name is the provider's name, as in the settings.
func (s *Sender) Name() string { return s.kind.Name }

// Facts returns the provider's facts.
func (s *Sender) Facts() Facts { return s.kind.Facts }

// HashKeyed reports whether every event is keyed on its body's hash, for want of an id.
func (s *Sender) HashKeyed() bool { return s.kind == &generic && len(s.spec.EventID) == 0 }

// EmptyReply reports whether the sender wants a 200 with no body.
func (s *Sender) EmptyReply() bool { return s.kind.silent }

// Handshake answers a request that tests the endpoint and is no event. Some come
// unsigned, so ask even when Verify has failed.
func (s *Sender) Handshake(h http.Header, body []byte, verified bool) (Reply, bool) {
	if s.kind.handshake == nil {
		return Reply{}, false
	}
	return s.kind.handshake(h, body, verified)
}
