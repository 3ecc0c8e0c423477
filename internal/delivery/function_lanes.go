package delivery

import (
	"context"
	"time"
)

const (
	// A turn takes longer than a quick function does, so its connection would mostly idle between leases. While calls
	// take less than quickCall, each connection is therefore leased laneLength steps at a time.
	quickCall  = 25 * time.Millisecond
	laneLength = 8
	// laneWait is how long a step waits for those ahead of it in its lane before it is given back.
	laneWait = laneLength * quickCall
)

// A lane is one reserved connection of the function pool, which its steps use one after another.
type lane struct {
	inUse chan struct{}
	// unfinished counts its steps. It belongs to the dispatcher's run.
	unfinished int
}

// enter reports whether the step may use the connection. If so, it must leave.
func (l *lane) enter(ctx context.Context) bool {
	select {
	case l.inUse <- struct{}{}:
		return true
	case <-time.After(laneWait):
	case <-ctx.Done():
	}
	return false
}

func (l *lane) leave() { <-l.inUse }

// functionLanes are one dispatcher's.
type functionLanes struct {
	// open counts those with unfinished steps, and reserved the connections that the turn in hand may add.
	open, reserved int
	quick          bool
}

// length is how many steps a new lane may be given.
func (f *functionLanes) length() int {
	if f.quick {
		return laneLength
	}
	return 1
}

// fill deals leases out over the reserved connections.
func (f *functionLanes) fill(leases []*lease) {
	for i, l := range leases {
		if i < f.reserved {
			l.lane = &lane{inUse: make(chan struct{}, 1)}
			f.open++
		} else {
			l.lane = leases[i%f.reserved].lane
		}
		l.lane.unfinished++
	}
}

func (f *functionLanes) finish(r result) {
	if r.lane.unfinished--; r.lane.unfinished == 0 {
		f.open--
	}
	if r.callTime > 0 {
		f.quick = r.callTime < quickCall
	}
}
