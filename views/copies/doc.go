// Package copies draws comparisons of bodies, and the conflicts that staff decide on. It reads nothing itself.
package copies
