package api

import "github.com/hookledger/hookledger/internal/staff"

func eventRoutes() []Route {
	return []Route{
		get("/events", staff.Support, (*API).listEvents),
		get("/events/:id/body", staff.Operator, (*API).downloadBody),
	}
}
