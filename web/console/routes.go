package console

import (
	"net/http"
	"slices"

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
	return slices.Concat(
		accessRoutes(), eventRoutes(), supportRoutes(), replayRoutes(), operateRoutes(), storageRoutes(), alertRoutes(),
	)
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
