package console

import "github.com/hookledger/hookledger/internal/staff"

func eventRoutes() []Route {
	return []Route{
		get("/events", staff.Support, (*Console).listEvents),
		get("/events/:id", staff.Support, (*Console).showEvent),
		get("/events/:id/body", staff.Operator, (*Console).downloadBody),
		post("/events/:id/retry", staff.Operator, (*Console).retryEvent),
		post("/events/:id/release", staff.Operator, (*Console).releaseEvent),
		post("/events/:id/dismiss", staff.Operator, (*Console).dismissEvent),
		get("/sources", staff.Support, (*Console).listSources),
		get("/sources/:name", staff.Support, (*Console).showSource),
	}
}
