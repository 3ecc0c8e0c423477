// Package dashboard draws the console's first page: what needs a person, then traffic and delivery over time. It is
// given rollups and counts, and reads nothing itself.
package dashboard
