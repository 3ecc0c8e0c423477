package console

import "github.com/hookledger/hookledger/internal/staff"

func eventRoutes() []Route {
	return []Route{
		get("/events", staff.Support, (*Console).listEvents),
		get("/events/:id/body", staff.Operator, (*Console).downloadBody),
		get("/sources", staff.Support, (*Console).listSources),
		get("/sources/:name", staff.Support, (*Console).showSource),
	}
}
