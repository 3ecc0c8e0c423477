package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/staff"
)

// authorize looks at the token alone, never at a cookie, so no other site can make a browser call the API.
func (s *API) authorize(c *request, least staff.Role) (err error) {
	scheme, secret, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return unauthorized(c, "send a token in the header Authorization: Bearer TOKEN")
	}
	c.bearer, err = s.Staff.TokenBearer(c.ctx(), strings.TrimSpace(secret))
	switch {
	case errors.Is(err, staff.ErrUnknown):
		return unauthorized(c, "the token is unknown, has expired or has been revoked")
	case err != nil:
		return err
	case !c.bearer.Role.Allows(least):
		return fault.Forbidden("this needs the role %s, and the token has %s", least, c.bearer.Role)
	default:
		return nil
	}
}

func unauthorized(c *request, message string) error {
	c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
	return echo.NewHTTPError(http.StatusUnauthorized, message)
}
