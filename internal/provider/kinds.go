package provider

import (
	"net/http"
	"time"
)

// kinds lists every provider, in the order in which people are shown them.
var kinds = []*kind{&stripe, &github, &shopify, &paddle, &slack, &standard, &generic}

const day = 24 * time.Hour

// Facts is what settings, replays and pages need to know about a provider.
type Facts struct {
	Name  string // as written in the settings
	Title string // as written in a sentence
	// Lists says that the provider has an API from which missed events can be pulled.
	Lists   bool
	APIURL  string        // that API's default address
	History time.Duration // how far back that API reaches
	// Impatient, when set, says why the provider must be answered before delivery.
	Impatient string
}

// kind is one provider's behaviour.
type kind struct {
	Facts
	volatile []string // paths that differ between honest copies
	headers  []string // its identity headers; a trailing * matches any ending
	silent   bool     // the sender wants a 200 with no body

	verify   func(s *Sender, h http.Header, body []byte, now time.Time) error
	sign     func(s *Sender, h http.Header, body []byte, secret string, now time.Time) error
	identify func(h http.Header, doc document) Identity

	// The rest may be left out.

	key       func(secret string) (key, error) // by default the secret's own bytes
	handshake func(h http.Header, body []byte, verified bool) (Reply, bool)
	// essence gives the version that a body's shape depends on, and the paths that
	// must agree between copies even when it differs.
	essence *essence
	label   func(h http.Header, d Draft) // adds identity headers to a hand-made event
	sample  func(d Draft) string         // a small event
	example string                       // the type of a sample
}

type essence struct {
	version string
	paths   []string
}

// Names lists the providers that a source can name.
func Names() []string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.Name
	}
	return names
}

// About returns the facts of the named provider, and false if there is none.
func About(name string) (Facts, bool) {
	if k := kindNamed(name); k != nil {
		return k.Facts, true
	}
	return Facts{}, false
}

func kindNamed(name string) *kind {
	for _, k := range kinds {
		if k.Name == name {
			return k
		}
	}
	return nil
}
