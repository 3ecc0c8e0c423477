package receiver

import "sync/atomic"

const (
	inFlightLimit = 256 << 20
	// Bodies of smallBody or more may use only three quarters of the budget, so that they cannot shut out the rest.
	smallBody = 256 << 10
)

// A budget bounds the bytes of all bodies in memory.
type budget struct {
	limit int64
	used  atomic.Int64
}

// A share is one request's part of the budget.
type share struct {
	budget *budget
	bytes  int64
}

// grow takes more of the budget, and reports whether there was enough.
func (s *share) grow(bytes int64) bool {
	limit := s.budget.limit
	if s.bytes+bytes > smallBody {
		limit -= limit / 4
	}
	for {
		used := s.budget.used.Load()
		if used+bytes > limit {
			return false
		}
		if s.budget.used.CompareAndSwap(used, used+bytes) {
			s.bytes += bytes
			return true
		}
	}
}

func (s *share) release() {
	s.budget.used.Add(-s.bytes)
	s.bytes = 0
}
