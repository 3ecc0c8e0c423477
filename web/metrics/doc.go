// Package metrics serves Prometheus metrics. Every label's values come from the settings or from a fixed list, never
// from a request or an event. It changes nothing, and knows no page.
package metrics
