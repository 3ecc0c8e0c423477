package console

import "net/http"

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
	}
}
