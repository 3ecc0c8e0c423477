package config

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/hookledger/hookledger/internal/provider"
)

var hookPattern = regexp.MustCompile(`^(repos/[\w.-]+|orgs)/[\w.-]+/hooks/\d+$`)

func readAPI(t *table, facts provider.Facts) *API {
	if facts.Name != "" && !facts.Lists {
		t.faults = append(t.faults, Fault{Key: t.path, Problem: "the " + facts.Name + " provider has no API that lists events; recover them with import"})
		t.known = t.keys()
		return nil
	}
	t.require("key", `give an API key that can read events, as in "env:API_KEY"`)
	api := &API{
		Key:       t.secret("key"),
		URL:       strings.TrimRight(cmp.Or(t.secretURL("url"), facts.APIURL), "/"),
		Types:     t.list("types"),
		Accounts:  t.list("accounts"),
		Hook:      strings.Trim(t.text("hook"), "/"),
		Reconcile: t.age("reconcile", 5*time.Minute, 0),
	}
	if facts.Name == "" {
		return api
	}
	if facts.Name != "stripe" {
		t.refuse("is only for Stripe Connect", "accounts")
	}
	if facts.Name == "github" {
		if !hookPattern.MatchString(api.Hook) {
			t.fault("hook", `should name the webhook, as in "repos/acme/shop/hooks/4001" or "orgs/acme/hooks/4001"`)
		}
		return api
	}
	t.refuse("is only for GitHub", "hook")

	// These providers list every event of the account, so a pull without types would
	// deliver events that the endpoint never subscribed to.
	if api.Reconcile > 0 && len(api.Types) == 0 {
		if t.has("reconcile") {
			t.fault("types", `reconciling needs the types that the endpoint subscribes to; list them, or set reconcile = "0s"`)
		} else {
			t.warn("types", "reconciling is off until this lists the types that the endpoint subscribes to")
		}
		api.Reconcile = 0
	}
	return api
}
