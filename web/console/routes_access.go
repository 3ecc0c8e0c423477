package console

import (
	"net/http"

	"github.com/hookledger/hookledger/internal/staff"
)

func accessRoutes() []Route {
	return []Route{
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
