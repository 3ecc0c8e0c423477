package api

import (
	"net/http"
	"slices"

	"github.com/hookledger/hookledger/internal/staff"
)

// Route is one operation, and the least role that may call it.
type Route struct {
	Method, Path string // in echo's syntax, below Root
	Role         staff.Role
	Open         bool // it needs no token
	handle       handler
}

type handler func(*API, *request) error

// Routes lists every operation.
func Routes() []Route {
	return slices.Concat(eventRoutes(), supportRoutes(), replayRoutes(), operateRoutes(), storageRoutes(), alertRoutes())
}

func get(path string, least staff.Role, handle handler) Route {
	return Route{Method: http.MethodGet, Path: path, Role: least, handle: handle}
}

func post(path string, least staff.Role, handle handler) Route {
	return Route{Method: http.MethodPost, Path: path, Role: least, handle: handle}
}
