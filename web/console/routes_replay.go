package console

import "github.com/hookledger/hookledger/internal/staff"

func replayRoutes() []Route {
	return []Route{
		get("/replays", staff.Support, (*Console).listReplays),
		get("/replays/new", staff.Operator, (*Console).draftReplay),
		post("/replays", staff.Operator, (*Console).previewReplay),
		get("/replays/import", staff.Admin, (*Console).draftImport),
		upload("/replays/import", staff.Admin, maxImport, (*Console).importFile),
		get("/replays/:id", staff.Support, (*Console).showReplay),
		get("/replays/:id/events", staff.Support, (*Console).listReplayEvents),
		post("/replays/:id/start", staff.Operator, (*Console).startReplay),
		post("/replays/:id/pause", staff.Operator, (*Console).pauseReplay),
		post("/replays/:id/resume", staff.Operator, (*Console).resumeReplay),
		post("/replays/:id/cancel", staff.Operator, (*Console).cancelReplay),
		get("/gaps/latest", staff.Support, (*Console).findGap),
		get("/gaps/:id", staff.Support, (*Console).showGap),
		post("/gaps/:id/dismiss", staff.Operator, (*Console).dismissGap),
	}
}
