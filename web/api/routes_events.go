package api

import "github.com/hookledger/hookledger/internal/staff"

func eventRoutes() []Route {
	return []Route{
		get("/events", staff.Support, (*API).listEvents),
		get("/events/:id", staff.Support, (*API).showEvent),
		get("/events/:id/body", staff.Operator, (*API).downloadBody),
		post("/events/:id/retry", staff.Operator, (*API).retryEvent),
		post("/events/:id/release", staff.Operator, (*API).releaseEvent),
		post("/events/:id/dismiss", staff.Operator, (*API).dismissEvent),
	}
}
