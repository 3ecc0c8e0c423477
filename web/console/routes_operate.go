package console

import "github.com/hookledger/hookledger/internal/staff"

func operateRoutes() []Route {
	return []Route{
		get("/", staff.Support, (*Console).showDashboard),
		get("/stuck", staff.Support, (*Console).listStuck),
		get("/failures", staff.Support, (*Console).listFailures),
		post("/deliveries/retry", staff.Operator, (*Console).retryDeliveries),
		post("/deliveries/release", staff.Operator, (*Console).releaseDeliveries),
		post("/deliveries/dismiss", staff.Operator, (*Console).dismissDeliveries),
		get("/destinations", staff.Support, (*Console).listDestinations),
		post("/destinations/:name/pause", staff.Operator, (*Console).pauseDestination),
		post("/destinations/:name/resume", staff.Operator, (*Console).resumeDestination),
		post("/destinations/:name/send-waiting", staff.Operator, (*Console).sendWaiting),
		get("/conflicts", staff.Support, (*Console).listConflicts),
		post("/events/:id/conflicts/:sha256/accept", staff.Operator, (*Console).acceptConflict),
		post("/events/:id/conflicts/:sha256/dismiss", staff.Operator, (*Console).dismissConflict),
		get("/compare", staff.Support, (*Console).compareCopies),
		upload("/compare", staff.Support, maxLookUp, (*Console).lookUpBody),
		get("/events/export", staff.Operator, (*Console).exportEvents),
	}
}
