package delivery

import (
	"slices"
	"sync"

	"github.com/hookledger/hookledger/internal/config"
)

const (
	// FunctionConns is how many SQL steps a process runs at once, over all function destinations.
	FunctionConns = 20
	// connsPerFunction is the most that one of several destinations gets, and connsAlone the most for the only one.
	connsPerFunction = 10
	connsAlone       = 18
)

// functionShares divides the function pool among dispatchers. A connection is reserved before its steps are leased, so
// that no step waits for another function under a lease.
//
// Busy destinations share equally. Connections are kept free for the idle ones, up to half of the pool, so a slow
// function cannot take another's first. When even those are gone, destinations with none are served in turn.
type functionShares struct {
	mu sync.Mutex
	// held has an entry for each dispatcher that holds any.
	held    map[*dispatcher]int
	waiting []*dispatcher
}

// reserve returns how many of the wanted connections d may use beside the inUse that it has. destinations counts all
// function destinations. The caller must follow it with keep.
func (f *functionShares) reserve(d *dispatcher, inUse, wanted, destinations int) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.set(d, inUse)
	free, granted := f.free(), 0
	if inUse == 0 && wanted > 0 {
		if !slices.Contains(f.waiting, d) {
			f.waiting = append(f.waiting, d)
		}
		place := slices.Index(f.waiting, d)
		if place >= free {
			return 0
		}
		f.waiting = slices.Delete(f.waiting, place, place+1)
		granted, f.held[d] = 1, 1
	}
	busy := max(1, len(f.held))
	keptFree := max(len(f.waiting), min(destinations-busy, FunctionConns/2))
	share := min(connsPerFunction, (FunctionConns-keptFree+busy-1)/busy)
	if destinations == 1 {
		share = connsAlone
	}
	granted += max(0, min(wanted, share-inUse, free-keptFree)-granted)
	f.set(d, inUse+granted)
	return granted
}

// keep gives back all that d holds beyond inUse, and wakes those whose turn has come.
func (f *functionShares) keep(d *dispatcher, inUse int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.set(d, inUse)
	for _, next := range f.waiting[:max(0, min(f.free(), len(f.waiting)))] {
		if next != d {
			next.wakeups.Send()
		}
	}
}

// leave gives back d's connections and its place in line.
func (f *functionShares) leave(d *dispatcher) {
	f.mu.Lock()
	f.waiting = slices.DeleteFunc(f.waiting, func(other *dispatcher) bool { return other == d })
	f.mu.Unlock()
	f.keep(d, 0)
}

func (f *functionShares) set(d *dispatcher, count int) {
	if f.held == nil {
		f.held = map[*dispatcher]int{}
	}
	if f.held[d] = count; count == 0 {
		delete(f.held, d)
	}
}

func (f *functionShares) free() int {
	free := FunctionConns
	for _, count := range f.held {
		free -= count
	}
	return free
}

// leaveFunctionPool is for a dispatcher that ends, or whose destination has become a URL. The pool cannot tell whose
// its connections were, so it closes each once it is idle, and the other functions open what they need.
func (d *dispatcher) leaveFunctionPool() {
	if d.hasCalledFunction {
		d.hasCalledFunction = false
		d.w.functions.leave(d)
		d.w.FunctionPool.Reset()
	}
}

func countFunctions(settings *config.Settings) (count int) {
	for _, destination := range settings.Destinations {
		if destination.Function != "" {
			count++
		}
	}
	return count
}
