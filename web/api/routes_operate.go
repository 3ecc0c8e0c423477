package api

import "github.com/hookledger/hookledger/internal/staff"

func operateRoutes() []Route {
	return []Route{
		post("/destinations/:name/pause", staff.Operator, (*API).pauseDestination),
		post("/destinations/:name/resume", staff.Operator, (*API).resumeDestination),
		post("/destinations/:name/send-waiting", staff.Operator, (*API).sendWaiting),
	}
}
