package route

import (
	"net/http"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/jq"
	"github.com/hookledger/hookledger/internal/provider"
)

// ByType returns the routes of a source that take a type, unless their filters say otherwise.
func ByType(source *config.Source, eventType string) []*config.Route {
	var routes []*config.Route
	for _, r := range source.Routes {
		if r.TakesType(eventType) {
			routes = append(routes, r)
		}
	}
	return routes
}

// HasFilter reports whether any of the routes looks at an event's content.
func HasFilter(routes []*config.Route) bool {
	return slices.ContainsFunc(routes, func(r *config.Route) bool { return r.When != nil })
}

// For returns the routes of a source that take an event. An unreadable event goes to all of them, because its type
// cannot be trusted and somebody must see it. A filter that fails keeps its route: the worker asks again before the
// first step, and records what it finds.
func For(source *config.Source, id provider.Identity, header http.Header, body []byte) []*config.Route {
	routes, _ := Within(time.Time{}, source, id, header, body)
	return routes
}

// Within is For, but a filter that has not run by the deadline keeps its route too. passed are those whose filter held.
func Within(deadline time.Time, source *config.Source, id provider.Identity, header http.Header, body []byte) (routes, passed []*config.Route) {
	if id.Unreadable != "" {
		return slices.Clone(source.Routes), nil
	}
	if routes = ByType(source, id.Type); !HasFilter(routes) {
		return routes, nil
	}
	event := Subject(source, id, source.Sender.StoredHeaders(header), body)
	routes = slices.DeleteFunc(routes, func(r *config.Route) bool {
		if r.When == nil || !deadline.IsZero() && time.Now().After(deadline) {
			return false
		}
		holds, err := r.When.Holds(event)
		if holds {
			passed = append(passed, r)
		}
		return err == nil && !holds
	})
	return routes, passed
}

// Subject is an event as expressions see it.
func Subject(source *config.Source, id provider.Identity, stored http.Header, body []byte) *jq.Event {
	return &jq.Event{Source: source.Name, Tenant: id.Tenant, ID: id.EventID, Type: id.Type, Entity: id.Entity, Header: stored, Body: body}
}

// MatchType reports whether any of globs matches eventType, by the rule of the settings.
func MatchType(globs []string, eventType string) bool { return config.MatchType(globs, eventType) }
