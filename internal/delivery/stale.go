package delivery

import (
	"cmp"

	"github.com/hookledger/hookledger/internal/provider"
)

// The places in one of hookledger.entity_marks' arrays.
const (
	markVersion = 0
	markPhase   = 1
	markEvent   = 3
)

// olderThan reports whether the step's event is older than the snapshot that a mark names. Events that neither version,
// lifecycle nor previous_attributes can tell apart are tied, and then neither is older.
func (s *step) olderThan(mark []int64, trail []byte) bool {
	if !s.Versioned || mark == nil || mark[markEvent] == s.EventID {
		return false
	}
	if order := cmp.Or(cmp.Compare(s.Version, mark[markVersion]), cmp.Compare(int64(s.Phase), mark[markPhase])); order != 0 {
		return order < 0
	}
	return trail != nil && provider.Supersedes(trail, s.header, s.body)
}
