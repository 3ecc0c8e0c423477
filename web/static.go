package web

import (
	"bytes"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/hookledger/hookledger/static"
)

// serveStatic answers for any version, since during an upgrade a page from one replica asks another for its files.
// Only the right version may be cached.
func serveStatic(c echo.Context) error {
	name := c.Param("*")
	content, err := static.Files.ReadFile(name)
	if err != nil {
		return echo.NewHTTPError(http.StatusNotFound, "there is no such file")
	}
	if c.Param("version") == static.Version() {
		c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(c.Response(), c.Request(), name, time.Time{}, bytes.NewReader(content))
	return nil
}
