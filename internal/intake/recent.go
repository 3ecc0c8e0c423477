package intake

import (
	"sync"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/ledger"
)

const (
	recentBytes    = 12 << 20
	recentBodySize = 64 << 10
	// recentOverhead stands for all of a Recent but its body and headers.
	recentOverhead = 512
	recentAge      = 2 * time.Second
)

// A Recent is an event that this process received a moment ago. Delivering and indexing follow the claim so closely
// that they can mostly do without reading it back. It must not be changed.
type Recent struct {
	SourceID, Tenant, EventID, Type, Entity string
	Origin                                  ledger.Origin
	Key, SHA256, Headers, Body              []byte
	// EntityTerm is zero without an entity.
	EntityTerm int64
	// Passed are the routes whose filter has held for it, as they were in the settings then.
	Passed []*config.Route

	id                int64
	claimedAt, keptAt time.Time
}

func (r *Recent) size() int {
	return cap(r.Body) + cap(r.Headers) + len(r.EventID) + len(r.Entity) + recentOverhead
}

// Recent returns an event if it is still in memory, and else nil. claimedAt is the time on a row that its claim wrote:
// the id alone would not do, because a database that fails over and loses commits gives their ids out again.
func (in *Intake) Recent(id int64, claimedAt time.Time) *Recent {
	in.recent.mu.Lock()
	defer in.recent.mu.Unlock()
	if event := in.recent.byID[id]; event != nil && event.claimedAt.Equal(claimedAt) {
		return event
	}
	return nil
}

// recents keeps the latest events, within a bound on their bytes and their age.
type recents struct {
	mu          sync.Mutex
	byID        map[int64]*Recent
	oldestFirst []*Recent
	bytes       int
}

func (r *recents) add(c *claim, claimedAt time.Time) {
	if !c.cacheable || len(c.Body) > recentBodySize {
		return
	}
	hash := c.sha256 // A copy, or the whole claim would be kept with it.
	event := &Recent{
		SourceID: c.Source.ID, Tenant: c.Identity.Tenant, EventID: c.Identity.EventID, Type: c.Identity.Type, Entity: c.Identity.Entity,
		Origin: c.Origin, Key: c.key, SHA256: hash[:], Headers: c.headers, Body: c.Body, EntityTerm: c.entityTerm, Passed: c.passed,
		id: c.result.ID, claimedAt: claimedAt, keptAt: time.Now(),
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byID == nil {
		r.byID = map[int64]*Recent{}
	}
	r.byID[event.id], r.oldestFirst = event, append(r.oldestFirst, event)
	for r.bytes += event.size(); r.bytes > recentBytes; {
		r.dropOldest()
	}
}

func (r *recents) expire() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.oldestFirst) > 0 && time.Since(r.oldestFirst[0].keptAt) > recentAge {
		r.dropOldest()
	}
}

func (r *recents) dropOldest() {
	oldest := r.oldestFirst[0]
	r.oldestFirst[0], r.oldestFirst = nil, r.oldestFirst[1:]
	r.bytes -= oldest.size()
	delete(r.byID, oldest.id)
}
