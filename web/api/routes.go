package api

import (
	"net/http"

	"github.com/hookledger/hookledger/internal/staff"
)

// Route is one operation, and the least role that may call it.
type Route struct {
	Method, Path string // in echo's syntax, below Root
	Role         staff.Role
	Open         bool // it needs no token
	handle       handler
}

type handler func(*API, *request) error

// Routes lists every operation.
func Routes() []Route {
	return []Route{
		get("/events", staff.Support, (*API).listEvents),
		get("/events/:id", staff.Support, (*API).showEvent),
		get("/events/:id/body", staff.Operator, (*API).downloadBody),
		post("/events/:id/retry", staff.Operator, (*API).retryEvent),
		post("/events/:id/release", staff.Operator, (*API).releaseEvent),
		post("/events/:id/dismiss", staff.Operator, (*API).dismissEvent),

		get("/destinations", staff.Support, (*API).listDestinations),
		post("/destinations/:name/pause", staff.Operator, (*API).pauseDestination),
		post("/destinations/:name/resume", staff.Operator, (*API).resumeDestination),
		post("/destinations/:name/send-waiting", staff.Operator, (*API).sendWaiting),
		get("/deliveries", staff.Support, (*API).listDeliveries),
		get("/deliveries/groups", staff.Support, (*API).groupDeliveries),
		post("/deliveries/retry", staff.Operator, (*API).retryDeliveries),
		post("/deliveries/release", staff.Operator, (*API).releaseDeliveries),
		post("/deliveries/dismiss", staff.Operator, (*API).dismissDeliveries),
		get("/failures", staff.Support, (*API).listFailures),
		get("/conflicts", staff.Support, (*API).listConflicts),
		post("/events/:id/conflicts/:sha256/accept", staff.Operator, (*API).acceptConflict),
		post("/events/:id/conflicts/:sha256/dismiss", staff.Operator, (*API).dismissConflict),
		get("/compare", staff.Support, (*API).compareCopies),
		get("/events/export", staff.Operator, (*API).exportEvents),

		post("/replays", staff.Operator, (*API).startReplay),
		get("/replays", staff.Support, (*API).listReplays),
		get("/replays/:id", staff.Support, (*API).showReplay),
		get("/replays/:id/events", staff.Support, (*API).listReplayEvents),
		post("/replays/:id/pause", staff.Operator, (*API).pauseReplay),
		post("/replays/:id/resume", staff.Operator, (*API).resumeReplay),
		post("/replays/:id/cancel", staff.Operator, (*API).cancelReplay),

		get("/customers", staff.Support, (*API).findCustomers),
		get("/customers/:source/:customer", staff.Support, (*API).showCustomer),
		post("/customers/:source/:customer/notes", staff.Support, (*API).addNote),
		get("/customers/:source/:customer/evidence", staff.Support, (*API).downloadEvidence),
		get("/payments/:source/:payment", staff.Support, (*API).showCustomer),
		post("/payments/:source/:payment/notes", staff.Support, (*API).addNote),
		get("/payments/:source/:payment/evidence", staff.Support, (*API).downloadEvidence),

		get("/alerts", staff.Support, (*API).listAlerts),
		{Method: http.MethodGet, Path: "/openapi.json", Open: true, handle: (*API).serveOpenAPI},
	}
}

func get(path string, least staff.Role, handle handler) Route {
	return Route{Method: http.MethodGet, Path: path, Role: least, handle: handle}
}

func post(path string, least staff.Role, handle handler) Route {
	return Route{Method: http.MethodPost, Path: path, Role: least, handle: handle}
}
