package config

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
)

// Alerts is the [alerts] table. Its URLs are secrets.
type Alerts struct {
	URL, HeartbeatURL string
	To                []Receiver
}

// An AlertFormat is the shape of the messages that a receiver takes.
type AlertFormat string

// The formats.
const (
	JSON      AlertFormat = "json"
	Slack     AlertFormat = "slack"
	Teams     AlertFormat = "teams"
	Discord   AlertFormat = "discord"
	PagerDuty AlertFormat = "pagerduty"
)

// A Receiver is one [[alerts.to]] table.
type Receiver struct {
	// Key is its place in the settings, as in "alerts.to[1]". ID is what is stored for it, and holds no secret.
	Key, ID         string
	URL, RoutingKey string
	Format          AlertFormat
	// Kinds is empty for every kind.
	Kinds []string
}

// Takes reports whether the receiver wants alerts of a kind.
func (r Receiver) Takes(kind string) bool { return len(r.Kinds) == 0 || slices.Contains(r.Kinds, kind) }

// AlertKinds lists what kinds may name.
func AlertKinds() []string {
	return []string{
		"api_version", "breaker", "citus_worker", "conflict", "database", "dead", "dispute_due", "failing", "missed", "reconcile", "refused",
		"settings", "silent", "stalled", "stuck",
	}
}

var keyInURL = regexp.MustCompile(`(?:/integration/|[?&]routing_key=)(\w+)`)

func readAlerts(t *table) Alerts {
	a := Alerts{URL: t.secretURL("url"), HeartbeatURL: t.secretURL("heartbeat_url")}
	t.eachListed("to", func(t *table) {
		r := readReceiver(t)
		if r.URL != "" && slices.ContainsFunc(a.To, func(other Receiver) bool { return other.ID == r.ID }) {
			t.fault("url", "is listed twice with one format: give it one table, with all its kinds")
		}
		a.To = append(a.To, r)
	})
	return a
}

func readReceiver(t *table) Receiver {
	t.require("url", `say where to post, as in "env:ALERT_URL"`)
	r := Receiver{Key: t.path, URL: t.secretURL("url"), Format: choice(t, "format", JSON, JSON, Slack, Teams, Discord, PagerDuty), Kinds: t.list("kinds")}
	if r.Kinds != nil && len(r.Kinds) == 0 {
		t.fault("kinds", "is empty: leave it out to take every kind")
	}
	for _, kind := range r.Kinds {
		if !slices.Contains(AlertKinds(), kind) {
			t.fault("kinds", "%q is not a kind of alert%s", kind, Suggest(kind, AlertKinds()))
		}
	}
	if r.Format != PagerDuty {
		t.refuse(`is only for format = "pagerduty"`, "routing_key")
	} else if r.RoutingKey = t.secret("routing_key"); !t.has("routing_key") && r.URL != "" {
		if inURL := keyInURL.FindStringSubmatch(r.URL); inURL != nil {
			r.RoutingKey = inURL[1]
		} else {
			t.warn("routing_key", "is missing, and the url holds none, so PagerDuty will refuse every alert")
		}
	}
	r.ID = fmt.Sprintf("%.6x", sha256.Sum256(fmt.Appendf(nil, "%s %q %q", r.Format, r.URL, r.RoutingKey)))
	return r
}
