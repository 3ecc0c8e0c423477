package console

import "github.com/hookledger/hookledger/internal/staff"

func storageRoutes() []Route {
	return []Route{
		get("/storage", staff.Support, (*Console).showStorage),
	}
}
