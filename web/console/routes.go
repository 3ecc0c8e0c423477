package console

import (
	"net/http"

	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/web/input"
)

// Route is one page or action, and the least role that may use it.
type Route struct {
	Method, Path string // in echo's syntax, below base_url's prefix
	Role         staff.Role
	Open         bool // it needs no sign-in
	maxBody      int64
	handle       handler
}

type handler func(*Console, *request) error

// Routes lists every page and action.
func Routes() []Route {
	return []Route{
		get("/", staff.Support, (*Console).showDashboard),
		get("/stuck", staff.Support, (*Console).listStuck),
		get("/failures", staff.Support, (*Console).listFailures),
		post("/deliveries/retry", staff.Operator, (*Console).retryDeliveries),
		post("/deliveries/release", staff.Operator, (*Console).releaseDeliveries),
		post("/deliveries/dismiss", staff.Operator, (*Console).dismissDeliveries),
		get("/destinations", staff.Support, (*Console).listDestinations),
		post("/destinations/:name/pause", staff.Operator, (*Console).pauseDestination),
		post("/destinations/:name/resume", staff.Operator, (*Console).resumeDestination),
		post("/destinations/:name/send-waiting", staff.Operator, (*Console).sendWaiting),
		get("/conflicts", staff.Support, (*Console).listConflicts),
		post("/events/:id/conflicts/:sha256/accept", staff.Operator, (*Console).acceptConflict),
		post("/events/:id/conflicts/:sha256/dismiss", staff.Operator, (*Console).dismissConflict),
		get("/compare", staff.Support, (*Console).compareCopies),
		upload("/compare", staff.Support, maxLookUp, (*Console).lookUpBody),
		get("/events/export", staff.Operator, (*Console).exportEvents),

		get("/events", staff.Support, (*Console).listEvents),
		get("/events/:id", staff.Support, (*Console).showEvent),
		get("/events/:id/body", staff.Operator, (*Console).downloadBody),
		post("/events/:id/retry", staff.Operator, (*Console).retryEvent),
		post("/events/:id/release", staff.Operator, (*Console).releaseEvent),
		post("/events/:id/dismiss", staff.Operator, (*Console).dismissEvent),
		get("/sources", staff.Support, (*Console).listSources),
		get("/sources/:name", staff.Support, (*Console).showSource),

		get("/search", staff.Support, (*Console).search),
		get("/disputes", staff.Support, (*Console).listDisputes),
		get("/customers/:source/:customer", staff.Support, (*Console).showCustomer),
		post("/customers/:source/:customer/notes", staff.Support, (*Console).addNote),
		get("/customers/:source/:customer/evidence", staff.Support, (*Console).showEvidence),
		get("/customers/:source/:customer/evidence.zip", staff.Support, (*Console).downloadEvidence),
		get("/payments/:source/:payment", staff.Support, (*Console).showCustomer),
		post("/payments/:source/:payment/notes", staff.Support, (*Console).addNote),
		get("/payments/:source/:payment/evidence", staff.Support, (*Console).showEvidence),
		get("/payments/:source/:payment/evidence.zip", staff.Support, (*Console).downloadEvidence),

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

		get("/storage", staff.Support, (*Console).showStorage),

		open(http.MethodGet, "/sign-in", (*Console).showSignIn),
		open(http.MethodPost, "/sign-in", (*Console).signIn),
		open(http.MethodGet, "/sign-in/:secret", (*Console).signInByLink),
		open(http.MethodPost, "/sign-out", (*Console).signOut),
		open(http.MethodGet, "/setup/:secret", (*Console).showSetUp),
		open(http.MethodPost, "/setup/:secret", (*Console).setUp),
		open(http.MethodGet, "/password/:secret", (*Console).showChoosePassword),
		open(http.MethodPost, "/password/:secret", (*Console).choosePassword),

		get("/account", staff.Support, (*Console).showAccount),
		post("/account/password", staff.Support, (*Console).changePassword),

		get("/staff", staff.Admin, (*Console).listUsers),
		post("/staff/invite", staff.Admin, (*Console).inviteUser),
		post("/staff/role", staff.Admin, (*Console).setUserRole),
		post("/staff/disable", staff.Admin, (*Console).disableUser),
		post("/staff/enable", staff.Admin, (*Console).enableUser),
		post("/staff/password-link", staff.Admin, (*Console).makePasswordLink),
		get("/staff/user", staff.Admin, (*Console).showUser),
		get("/staff/tokens", staff.Admin, (*Console).listTokens),
		post("/staff/tokens", staff.Admin, (*Console).addToken),
		post("/staff/tokens/revoke", staff.Admin, (*Console).revokeToken),
		get("/audit", staff.Admin, (*Console).listAudit),
	}
}

func get(path string, least staff.Role, handle handler) Route {
	return Route{Method: http.MethodGet, Path: path, Role: least, handle: handle}
}

func post(path string, least staff.Role, handle handler) Route {
	return Route{Method: http.MethodPost, Path: path, Role: least, maxBody: input.MaxBody, handle: handle}
}

// upload is a post that may carry up to maxBody bytes.
func upload(path string, least staff.Role, maxBody int64, handle handler) Route {
	return Route{Method: http.MethodPost, Path: path, Role: least, maxBody: maxBody, handle: handle}
}

func open(method, path string, handle handler) Route {
	const enoughForAPassword = 16 << 10
	return Route{Method: method, Path: path, Open: true, maxBody: enoughForAPassword, handle: handle}
}
