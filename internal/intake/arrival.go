package intake

import (
	"crypto/sha256"
	"net/http"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/provider"
	"github.com/hookledger/hookledger/internal/route"
)

// An Arrival is one trusted copy of an event.
type Arrival struct {
	Source   *config.Source
	Origin   ledger.Origin
	Header   http.Header
	Body     []byte
	Identity provider.Identity
	// RecordOnly stores the event without deliveries.
	RecordOnly bool
	// ReplayID marks its deliveries as a replay's.
	ReplayID int64
	// IncludeStale sends it, marked as stale, where its route would skip it.
	IncludeStale bool
}

// A Verdict is what a claim found.
type Verdict string

// The verdicts, as the receiver words them.
const (
	Accepted  Verdict = "accepted"
	Duplicate Verdict = "duplicate"
	Conflict  Verdict = "conflict"
)

// Claimed is the committed result of a claim.
type Claimed struct {
	ID      int64
	Verdict Verdict
	// Deliveries counts those that this arrival started, or gave another attempt.
	Deliveries int
}

// A claim is an arrival with nearly everything worked out that needs no database. That is done by the arrival's own goroutine,
// so that the one that commits for everybody does as little as it can.
type claim struct {
	Arrival
	key, entityKey []byte
	entityTerm     int64 // Zero without an entity.
	sha256         [sha256.Size]byte
	headers        []byte
	stored         storedForm
	routing        ledger.Routing
	routes, passed []*config.Route
	// cacheable says that it may be kept as a Recent.
	cacheable bool
	// follows says that it came in one request with the claim before it, and must not be stored without that.
	follows bool

	result Claimed
	err    error
}

// filterTime is how long the filters of one request may keep its sender waiting. Workers run those that are left.
const filterTime = 500 * time.Millisecond

func newClaim(a Arrival, filterBy time.Time) *claim {
	if a.Body == nil {
		a.Body = []byte{} // Nil would be stored as NULL.
	}
	c := &claim{
		Arrival:   a,
		key:       ledger.EventKey(a.Source.ID, a.Identity.Tenant, a.Identity.EventID),
		entityKey: ledger.EntityKey(a.Source.ID, a.Identity.Tenant, a.Identity.Entity),
		sha256:    sha256.Sum256(a.Body),
		headers:   ledger.EncodeHeaders(a.Source.Sender.StoredHeaders(a.Header)),
		routing:   ledger.Recorded,
	}
	if c.entityKey != nil {
		c.entityTerm = ledger.Term(a.Identity.Entity)
	}
	if a.RecordOnly || a.Origin == ledger.OriginBackfill || a.Source.Mode == config.Record {
		return c
	}
	c.routing = ledger.Unrouted
	if c.routes, c.passed = route.Within(filterBy, a.Source, a.Identity, a.Header, a.Body); len(c.routes) > 0 {
		c.routing = ledger.Routed
	}
	return c
}

// createWait returns how many milliseconds a delivery may be held for its entity's create event.
func createWait(route *config.Route, entityKey []byte, phase provider.Phase) int64 {
	if entityKey == nil || phase == provider.Created {
		return 0
	}
	return route.WaitForCreate.Milliseconds()
}
