// Package api is the JSON interface under /api/v1. It checks the token and the role, reads the request, calls the
// same functions as the console, and writes the answer. It holds no rule of its own and no SQL.
package api
