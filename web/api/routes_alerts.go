package api

import (
	"net/http"

	"github.com/hookledger/hookledger/internal/staff"
)

func alertRoutes() []Route {
	return []Route{
		get("/alerts", staff.Support, (*API).listAlerts),
		{Method: http.MethodGet, Path: "/openapi.json", Open: true, handle: (*API).serveOpenAPI},
	}
}
