package console

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/staff"
)

const (
	sessionCookie = "hookledger_session"
	// A flash has a cookie of its own, so that a slow answer can never write back a session that has been replaced.
	flashCookie = "hookledger_flash"
	cookieValue = "v"
)

// cookieJar keeps one string in each of its cookies, signed and encrypted.
type cookieJar struct{ store *sessions.CookieStore }

func newCookieJar(signing, encryption []byte, server config.Server) cookieJar {
	store := sessions.NewCookieStore(signing, encryption)
	// Lax rather than Strict, or a link in an alert would always arrive signed out. With console_listen, base_url
	// is the senders' address and says nothing of the console's scheme, so each request's own decides.
	store.Options = &sessions.Options{
		Path: cmp.Or(server.Prefix, "/"), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: server.BaseURL != nil && server.BaseURL.Scheme == "https" && server.ConsoleListen == "",
	}
	return cookieJar{store: store}
}

func (j cookieJar) session(r *http.Request) string { return j.read(r, sessionCookie) }

func (j cookieJar) setSession(c echo.Context, secret string) error {
	return j.write(c, sessionCookie, secret, staff.SessionLifetime)
}

func (j cookieJar) clearSession(c echo.Context) error {
	return j.write(c, sessionCookie, "", -time.Second)
}

func (j cookieJar) addFlash(c echo.Context, text string) error {
	return j.write(c, flashCookie, text, time.Minute)
}

func (j cookieJar) takeFlashes(c echo.Context) []string {
	text := j.read(c.Request(), flashCookie)
	if text == "" || j.write(c, flashCookie, "", -time.Second) != nil {
		return nil
	}
	return []string{text}
}

// read treats a cookie that does not decode as absent: it is forged, or from another database's keys.
func (j cookieJar) read(r *http.Request, name string) string {
	cookie, err := j.store.New(r, name)
	if err != nil {
		return ""
	}
	value, _ := cookie.Values[cookieValue].(string)
	return value
}

func (j cookieJar) write(c echo.Context, name, value string, lifetime time.Duration) error {
	options := *j.store.Options
	options.MaxAge = int(lifetime.Seconds())
	// The proxy's header is believed from anybody here, because all that a liar gets is a stricter cookie.
	options.Secure = options.Secure || c.Scheme() == "https"
	cookie := sessions.NewSession(j.store, name)
	cookie.Options, cookie.Values[cookieValue] = &options, value
	if err := cookie.Save(c.Request(), c.Response()); err != nil {
		return fmt.Errorf("write a cookie: %w", err)
	}
	return nil
}
