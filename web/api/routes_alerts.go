package api

import "github.com/hookledger/hookledger/internal/staff"

func alertRoutes() []Route {
	return []Route{
		get("/alerts", staff.Support, (*API).listAlerts),
	}
}
