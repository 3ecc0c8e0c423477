package condition

import "time"

// A Kind is a sort of condition. Alerts store and send it.
type Kind string

// The kinds that raise alerts.
const (
	Dead        Kind = "dead"
	Conflict    Kind = "conflict"
	Breaker     Kind = "breaker"
	Failing     Kind = "failing"
	Stuck       Kind = "stuck"
	Stalled     Kind = "stalled"
	Refused     Kind = "refused"
	Silent      Kind = "silent"
	Missed      Kind = "missed"
	Reconcile   Kind = "reconcile"
	Settings    Kind = "settings"
	DisputeDue  Kind = "dispute_due"
	APIVersion  Kind = "api_version"
	CitusWorker Kind = "citus_worker"
)

// The kinds that only the dashboard shows.
const (
	Paused        Kind = "paused"
	NoRoute       Kind = "no_route"
	OpenGap       Kind = "gap"
	TurnedAway    Kind = "turned_away"
	Unrouted      Kind = "unrouted"
	Disputes      Kind = "disputes"
	Vacuum        Kind = "vacuum"
	ReloadRefused Kind = "reload_refused"
)

// The kinds that alerting finds about itself.
const (
	Database Kind = "database"
	Unsent   Kind = "unsent"
)

// About is what a condition concerns. Each field is zero unless it concerns exactly one such thing.
type About struct {
	Source, Destination string
	ReplayID, GapID     int64
}

// A Condition is one thing that holds now.
type Condition struct {
	Kind Kind
	About
	// Subject tells it from the others of its kind, where About does not. Alerts store it.
	Subject string
	// Title is a heading, Text is whole sentences that stand without it, and AllClear is what to say when it has ended.
	Title, Text, AllClear string
	// Cause is the most common error of a failing destination.
	Cause string
	// Since is where the window begins in which Title counts traffic.
	Since time.Time
	// Minor is too small to raise an alert, although its kind does. News asks nothing of anybody.
	Minor, News bool
}

// Recent is how long refusals and unrouted events are reported.
const Recent = time.Hour
