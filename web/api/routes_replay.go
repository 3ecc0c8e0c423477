package api

import "github.com/hookledger/hookledger/internal/staff"

func replayRoutes() []Route {
	return []Route{
		post("/replays", staff.Operator, (*API).startReplay),
		get("/replays", staff.Support, (*API).listReplays),
		get("/replays/:id", staff.Support, (*API).showReplay),
		get("/replays/:id/events", staff.Support, (*API).listReplayEvents),
		post("/replays/:id/pause", staff.Operator, (*API).pauseReplay),
		post("/replays/:id/resume", staff.Operator, (*API).resumeReplay),
		post("/replays/:id/cancel", staff.Operator, (*API).cancelReplay),
	}
}
