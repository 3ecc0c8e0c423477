package feed

import (
	"context"
	"net/http"
	"time"

	"github.com/hookledger/hookledger/internal/provider"
)

// Access is how to reach one source's events at its provider.
type Access struct {
	URL, Key string
	// Accounts are the Stripe accounts to walk, where "" is the key's own. None means the key's own alone.
	Accounts []string
	// Hook is GitHub's path of the hook, such as "repos/acme/shop/hooks/4001".
	Hook string
}

// Window selects the events from From up to, but not including, To. Types only narrows the request where the provider
// can express them, so the caller still has to match each event's type.
type Window struct {
	From, To time.Time
	Types    []string
}

// Item is one event as its webhook would have arrived.
type Item struct {
	Header http.Header
	Body   []byte
	At     time.Time
	// Reference is set when the list has no payloads. Body then holds just enough to tell the type; Fetch gives the rest.
	Reference string
}

// Page is one answer, newest first. It may be empty without being the last.
type Page struct {
	Items []Item
	// Next is the cursor of the following page, or "" after the last.
	Next string
	// Walked is the share of the window, from 0 to 1, that this page and those before it cover.
	Walked float64
}

// Feed is one provider's list of past events.
type Feed struct {
	provider.Facts
	// Pace is the least time between calls that stays under the provider's steady rate limit.
	Pace time.Duration

	list  func(ctx context.Context, c client, w Window, cursor string) (Page, error)
	fetch func(ctx context.Context, c client, item Item) (Item, error)
	// limited tells whether a reply is a rate limit, and how long to wait if the provider says.
	limited func(r response) (time.Duration, bool)
}

// For returns the feed of a provider, and false for one that keeps no history that a receiver can list.
func For(name string) (Feed, bool) {
	var f Feed
	switch name {
	case "stripe":
		f = stripe()
	case "github":
		f = github()
	case "paddle":
		f = paddle()
	}
	f.Facts, _ = provider.About(name)
	return f, f.list != nil
}

// List returns the page at a cursor; "" is the first. An error is a *DelayError if trying again may help.
func (f Feed) List(ctx context.Context, access Access, w Window, cursor string) (Page, error) {
	page, err := f.list(ctx, client{f, access}, w, cursor)
	if err == nil && page.Next != "" && page.Next == cursor {
		return Page{}, noProgress(f.Title)
	}
	return page, err
}

// Fetch completes an item that has a Reference. It returns ErrGone if the provider no longer has the payload.
func (f Feed) Fetch(ctx context.Context, access Access, item Item) (Item, error) {
	if item.Reference == "" || f.fetch == nil {
		return item, nil
	}
	return f.fetch(ctx, client{f, access}, item)
}

// walked is how much of the window lies after a time. Lists go from new to old, and nothing is newer than now.
func (w Window) walked(at time.Time) float64 {
	end := w.To
	if now := time.Now(); now.Before(end) {
		end = now
	}
	if !end.After(w.From) {
		return 1
	}
	return min(max(float64(end.Sub(at))/float64(end.Sub(w.From)), 0), 1)
}

// wholeSeconds widens the window for a provider whose times have no fractions, so that no event inside it is left out.
func (w Window) wholeSeconds() Window {
	w.From, w.To = w.From.Truncate(time.Second), w.To.Add(time.Second-1).Truncate(time.Second)
	return w
}

func (w Window) holds(at time.Time) bool { return !at.Before(w.From) && at.Before(w.To) }

func jsonHeader() http.Header { return http.Header{"Content-Type": {"application/json"}} }
