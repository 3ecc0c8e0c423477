package ledger

import (
	"crypto/sha256"
	"net/http"
	"time"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/provider"
)

// An Origin is the way by which a receipt came.
type Origin string

// The origins. Only a webhook's signature was checked.
const (
	OriginWebhook Origin = "webhook"
	OriginPull    Origin = "pull"
	OriginImport  Origin = "import"
	OriginToken   Origin = "token"
)

// Routing is what became of an event when it was claimed.
type Routing string

// An event is routed when it got deliveries, unrouted when no route took it, and recorded when none was asked.
const (
	Routed   Routing = "routed"
	Unrouted Routing = "unrouted"
	Recorded Routing = "recorded"
)

// An Arrival is one trusted copy of an event.
type Arrival struct {
	Source   *config.Source
	Origin   Origin
	Header   http.Header
	Body     []byte
	Identity provider.Identity
	// RecordOnly stores the event without deliveries.
	RecordOnly bool
	// ReplayID marks its deliveries as a replay's.
	ReplayID int64
	// At backdates the receipt. The zero time means now, by the database's clock.
	At time.Time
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
	// Deliveries counts those that this arrival started.
	Deliveries int
}

// A claim is an arrival with everything worked out that needs no database. That is done by the arrival's own goroutine,
// so that the one that commits for everybody does as little as it can.
type claim struct {
	Arrival
	key, entityKey []byte
	entityTerm     int64 // Zero without an entity.
	sha256         [sha256.Size]byte
	headers        []byte
	routing        Routing
	routes         []*config.Route
	// memorable says that it may be kept as a Recent.
	memorable bool

	result Claimed
	err    error
}

func newClaim(a Arrival) *claim {
	if a.Body == nil {
		a.Body = []byte{} // Nil would be stored as NULL.
	}
	c := &claim{
		Arrival:   a,
		key:       eventKey(a.Source.Name, a.Identity.Tenant, a.Identity.EventID),
		entityKey: EntityKey(a.Source.Name, a.Identity.Tenant, a.Identity.Entity),
		sha256:    sha256.Sum256(a.Body),
		headers:   encodeHeaders(a.Source.Sender.StoredHeaders(a.Header)),
		routing:   Recorded,
	}
	if c.entityKey != nil {
		c.entityTerm = Term(a.Identity.Entity)
	}
	if a.RecordOnly || a.Source.Mode == config.Record {
		return c
	}
	c.routing = Unrouted
	if c.routes = RoutesFor(a.Source, a.Identity.Type, a.Identity.Unreadable != ""); len(c.routes) > 0 {
		c.routing = Routed
	}
	return c
}

// RoutesFor returns the routes of a source that take an event. An unreadable event goes to all of them, because its
// type cannot be trusted and somebody must see it.
func RoutesFor(source *config.Source, eventType string, unreadable bool) []*config.Route {
	var routes []*config.Route
	for _, route := range source.Routes {
		if unreadable || route.Takes(eventType) {
			routes = append(routes, route)
		}
	}
	return routes
}

// createWait returns how many milliseconds a delivery may be held for its entity's create event.
func createWait(route *config.Route, entityKey []byte, phase provider.Phase) int64 {
	if entityKey == nil || phase == provider.Created {
		return 0
	}
	return route.WaitForCreate.Milliseconds()
}
