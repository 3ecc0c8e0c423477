package alert

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/db"
)

// A Kind is a sort of cause.
type Kind string

// The kinds.
const (
	Dead      Kind = "dead"
	Conflict  Kind = "conflict"
	Breaker   Kind = "breaker"
	Stuck     Kind = "stuck"
	Refused   Kind = "refused"
	Silent    Kind = "silent"
	Missed    Kind = "missed"
	Reconcile Kind = "reconcile"
	Settings  Kind = "settings"
	// Database is never stored, so it never stands on the dashboard, which could not be drawn anyway.
	Database Kind = "database"
)

// StoredKinds lists the kinds that Standing can return.
func StoredKinds() []Kind {
	return []Kind{Dead, Conflict, Breaker, Stuck, Refused, Silent, Missed, Reconcile, Settings}
}

// Title is a heading for alerts of the kind.
func (k Kind) Title() string {
	return map[Kind]string{
		Dead:      "Deliveries are dead",
		Conflict:  "Copies conflict",
		Breaker:   "A destination is held",
		Stuck:     "Work is stuck",
		Refused:   "Signatures are refused",
		Silent:    "A source is silent",
		Missed:    "Webhooks were missed",
		Reconcile: "Reconciling keeps failing",
		Settings:  "Processes disagree on the settings",
		Database:  "The database is away",
	}[k]
}

// An Alert is a cause that stands.
type Alert struct {
	ID   int64
	Kind Kind
	// Subject tells it from others of its kind. Source is empty unless it concerns exactly one.
	Subject, Source string
	// Text is whole sentences, and follows the cause as it changes.
	Text string
	// Path is the console page that deals with it, without base_url's prefix.
	Path     string
	RaisedAt time.Time
	// Unsent says why the alert URL has not taken it yet.
	Unsent string
}

// Standing returns the alerts that have been raised and have not cleared, oldest first, whether or not an alert URL is set.
func (s *Service) Standing(ctx context.Context) ([]Alert, error) {
	rows, err := db.New(s.Pool).ListUnclearedAlerts(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading alerts: %w", err)
	}
	alerts := make([]Alert, 0, len(rows))
	for _, r := range rows {
		if r.Standing {
			alerts = append(alerts, Alert{
				ID: r.ID, Kind: Kind(r.Kind), Subject: r.Subject, Source: r.Source, Text: r.Text, Path: r.Path, RaisedAt: r.RaisedAt, Unsent: r.Unsent,
			})
		}
	}
	return alerts, nil
}
