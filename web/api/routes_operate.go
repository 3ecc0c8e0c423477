package api

import "github.com/hookledger/hookledger/internal/staff"

func operateRoutes() []Route {
	return []Route{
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
	}
}
