package console

import (
	"net/http"
	"regexp"
	"sync"
	"time"
	_ "time/tzdata" // a container often has no zone files
)

// zoneCookie is set by static/js/zone.js.
const zoneCookie = "hookledger_zone"

// zoneName admits one spelling of each zone's path, which bounds the cache.
var zoneName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*){0,2}$`)

// zoneCache spares each request the reading of a zone file.
type zoneCache struct{ loaded sync.Map }

// of returns the viewer's zone, or UTC when the browser has named none that is known.
func (z *zoneCache) of(r *http.Request) *time.Location {
	cookie, err := r.Cookie(zoneCookie)
	if err != nil || cookie.Value == "Local" || !zoneName.MatchString(cookie.Value) {
		return time.UTC
	}
	cached, _ := z.loaded.Load(cookie.Value)
	if zone, ok := cached.(*time.Location); ok {
		return zone
	}
	zone, err := time.LoadLocation(cookie.Value)
	if err != nil {
		return time.UTC
	}
	z.loaded.Store(cookie.Value, zone)
	return zone
}
