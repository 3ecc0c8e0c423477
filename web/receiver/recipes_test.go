package receiver_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/hookledger/hookledger/internal/catalog"
	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/provider"
	"github.com/hookledger/hookledger/internal/signature"
	"github.com/hookledger/hookledger/internal/staff"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
	"github.com/hookledger/hookledger/internal/testkit/senders"
)

// serveEvery has a source of each provider that shares a secret, named for it, with more keys for some. Their events go
// to the application, signed as their provider would.
func serveEvery(t *testing.T, more map[string]string) (*apptest.Program, *apptest.Application) {
	application := apptest.NewApplication(t)
	text := fmt.Sprintf("[destinations.app]\nurl = %q\nsignature = 'provider'\n", application.URL+"/in")
	for _, p := range senders.Shared() {
		text += fmt.Sprintf("[sources.%s]\n%s%s\n[routes.%[1]s]\nsource = %[1]q\nsteps = ['app']\n", p.Name, senders.Table(p, senders.Secret(p, 1)), more[p.Name])
	}
	return apptest.Start(t, text), application
}

func post(p *apptest.Program, source string, r *signature.Request) apptest.Reply {
	return p.Do(r.Method, strings.TrimSuffix(p.URL()+"/webhooks/"+source+"?"+r.Query, "?"), r.Header, bytes.NewReader(r.Body))
}

func TestEveryRecipesSampleIsStoredOnceAndPassesItsOwnCheckAtTheApplication(t *testing.T) {
	t.Parallel()
	p, application := serveEvery(t, nil)
	sources := p.Settings.Load().Sources
	for name, source := range sources {
		d := provider.Draft{ID: "one", Now: time.Now()}
		if reply := post(p, name, senders.Signed(t, source.Sender, d, senders.Secret(source.Sender.Provider, 2))); reply.Status != http.StatusUnauthorized {
			t.Errorf("%s answered another secret with %d %s", name, reply.Status, reply.Body)
		}
		tries := 2
		if source.DedupeWindow == time.Millisecond { // Its equal bodies are different events.
			tries = 1
		}
		for range tries {
			if reply := post(p, name, senders.Signed(t, source.Sender, d, "")); reply.Status/100 != 2 {
				t.Errorf("%s answered %d %s", name, reply.Status, reply.Body)
			}
		}
	}
	for _, call := range application.Await(len(sources)) {
		source := sources[call.Header.Get("Hookledger-Source")]
		r := &signature.Request{Method: http.MethodPost, URL: application.URL + call.Path, Query: call.Query, Header: call.Header, Body: call.Body}
		if err := source.Sender.Verify(t.Context(), r, time.Now()); err != nil {
			t.Errorf("the application got %+v from %s: %v", r, source.Name, err)
		}
	}
	if got := apptest.Query[string](p, "SELECT count(*) || ' of ' || count(DISTINCT source) FROM hookledger.events WHERE unreadable = ''"); got != fmt.Sprintf("%d of %[1]d", len(sources)) {
		t.Errorf("stored %s sources, want one event of each of %d", got, len(sources))
	}
	for _, id := range apptest.Query[[]int64](p, "SELECT array_agg(id) FROM hookledger.events") {
		if stored := storedHeaders(t, p, id); strings.Contains(stored, "1abc1abc") || strings.Contains(stored, "dXNlcjo") {
			t.Errorf("the stored headers hold a secret: %s", stored)
		}
	}
}

func mac(secret, text string) []byte {
	m := hmac.New(sha256.New, []byte(secret))
	m.Write([]byte(text))
	return m.Sum(nil)
}

func TestHandshakesAreAnsweredAsTheirSendersAskAndNotStored(t *testing.T) {
	t.Parallel()
	p, _ := serveEvery(t, map[string]string{"meta": "options.verify_token = 'mine'"})
	secret, form := senders.Secret(catalog.Named("x"), 1), "Content-Type: application/x-www-form-urlencoded"
	for _, c := range []struct {
		source, request, header, body string
		signed                        bool
		want                          string
	}{
		{"meta", "GET hub.mode=subscribe&hub.verify_token=mine&hub.challenge=%3Cb%3E", "", "", false, "200 <b>"},
		{"meta", "GET hub.mode=subscribe&hub.challenge=1", "", "", false, "403 "},
		{"meta", "GET ", "", "", false, "405 "},
		{"stripe", "GET challenge=1", "", "", false, "405 "},
		{"dropbox", "GET challenge=c", "", "", false, "200 c"},
		{"microsoft-graph", "POST validationToken=a+b%3A", "", "", false, "200 a b:"},
		{"okta", "GET ", `X-Okta-Verification-Challenge: a"b`, "", false, `200 {"verification":"a\"b"}`},
		{"adobe-sign", "GET ", "X-AdobeSign-ClientId: theirs", "", false, "403 "},
		{"adobe-sign", "GET ", "X-AdobeSign-ClientId: my-client_id", "", false, "200 "},
		{"twitch", "POST ", "Twitch-Eventsub-Message-Type: webhook_callback_verification", `{"challenge":"c"}`, true, "200 c"},
		{"twitch", "POST ", "Twitch-Eventsub-Message-Type: webhook_callback_verification", `{"challenge":"c"}`, false, "401 "},
		{"monday-com", "POST ", "", `{"challenge":"c"}`, false, `200 {"challenge":"c"}`},
		{"monday-com", "POST ", "", `{"challenge":"c","event":{}}`, false, "401 "},
		{"zoom", "POST ", "", `{"event":"endpoint.url_validation","payload":{"plainToken":"p"}}`, true, fmt.Sprintf(`200 {"plainToken":"p","encryptedToken":"%x"}`, mac(secret, "p"))},
		{"zoom", "POST ", "", `{"event":"endpoint.url_validation","payload":{"plainToken":"v0:1:{}"}}`, true, "400 "},
		{"x", "GET crc_token=abc", "", "", false, `200 {"response_token":"sha256=` + base64.StdEncoding.EncodeToString(mac(secret, "abc")) + `"}`},
		{"x", "GET crc_token=" + url.QueryEscape("{}"), "", "", false, "400 "},
		{"x", "POST ", "X-Twitter-Webhooks-Signature: sha256=" + base64.StdEncoding.EncodeToString(mac(secret, "abc")), "abc", false, "401 "},
		{"linkedin", "GET challengeCode=a-1", "", "", false, fmt.Sprintf(`200 {"challengeCode":"a-1","challengeResponse":"%x"}`, mac(secret, "a-1"))},
		{"linkedin", "POST ", fmt.Sprintf("X-LI-Signature: %x", mac(secret, "hmacsha256=1")), "1", false, "401 "},
		{"braintree", "GET bt_challenge=PG5vdGlmaWNhdGlvbi8", "", "", false, "400 "},
		{"trello", "HEAD ", "", "", false, "200 "},
		{"woocommerce", "POST ", form, "webhook_id=15", false, "200 "},
		{"woocommerce", "POST ", "", `{"webhook_id":15}`, false, "401 "},
		{"asana", "POST ", "X-Hook-Secret: k", "", false, "200 "},
	} {
		r := &signature.Request{Header: http.Header{}, Body: []byte(c.body)}
		r.Method, r.Query, _ = strings.Cut(c.request, " ")
		if name, value, has := strings.Cut(c.header, ": "); has {
			r.Header.Set(name, value)
		}
		if sender := p.Settings.Load().Sources[c.source].Sender; c.signed && sender.Sign(r, sender.SigningSecret(), time.Now()) != nil {
			t.Fatal("cannot sign for", c.source)
		}
		reply := post(p, c.source, r)
		got := fmt.Sprint(reply.Status, " ")
		if reply.Status == http.StatusOK {
			got += string(reply.Body)
		}
		if got != c.want || len(got) > 4 && reply.Header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%s, %s %s: got %d %s with %v, want %s", c.source, c.request, c.body, reply.Status, reply.Body, reply.Header, c.want)
		}
		if name, value, _ := strings.Cut(c.header, ": "); got == "200 " && (c.source == "asana" || c.source == "adobe-sign") && reply.Header.Get(name) != value {
			t.Errorf("%s did not get its header back", c.source)
		}
	}
	if stored := events(t, p, ledger.Filter{}); len(stored) != 0 {
		t.Errorf("stored %+v", stored)
	}
}

func TestAQueryIsKeptWithoutItsCredentials(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Provider: "token", Source: "secrets = ['s3cret']\ntoken = 'query:t'\nevent_id = 'query:token_id'"})
	wantRefusal(t, p.Post("in?token_id=1", nil, nil), http.StatusUnauthorized, "no t parameter")
	wantRefusal(t, p.Post("in?token_id=1", http.Header{"Hookledger-Query": {"t=s3cret"}}, nil), http.StatusUnauthorized, "no t parameter")
	id := p.Expect(p.Post("in?token_id=1&%74=s3cret&shop=a+b&api_key=k&Access_Token=k", nil, []byte("{}")), intake.Accepted)
	p.Expect(p.Post("in?t=s3cret&token_id=1", nil, []byte("{}")), intake.Duplicate)
	if stored := storedHeaders(t, p, id); !strings.Contains(stored, "Hookledger-Query: token_id=1&shop=a+b\n") {
		t.Errorf("stored headers:\n%s", stored)
	}
}

func TestARefusalExplainsItselfToStaffAndNotToTheCaller(t *testing.T) {
	t.Parallel()
	p := apptest.Start(t, `
		sources.quoted = { provider = "github", secrets = ['"one"'] }
		sources.swapped = { provider = "github", secrets = ["two"] }
		sources.code = { provider = "github", secrets = ["three"] }
		sources.mistaken = { provider = "paddle", secrets = ["four"] }
		sources.unknown = { provider = "paddle", secrets = ["five"] }
		sources.late = { provider = "stripe", secrets = ["six"] }
		sources.moved = { provider = "square", secrets = ["seven"], public_url = "http://shop.example/hook" }
		sources.encoded = { provider = "hmac", secrets = ["eight"], signature.header = "X-Check" }
		sources.keyed = { provider = "stripe", secrets = ["sk_live_1"] }`)
	github := func(secret string) http.Header {
		return http.Header{"X-Hub-Signature-256": {"sha256=" + hex.EncodeToString(mac(secret, "{}"))}}
	}
	body, staffer := []byte("{}"), p.Visitor(staff.Operator)
	for source, c := range map[string]struct {
		header http.Header
		says   string
	}{
		"quoted":   {github("one"), "once the quotes around it are taken away"},
		"swapped":  {github("three"), "signed with the secret of the source code"},
		"mistaken": {stripeSigned(body, "four", 0), "The secret is right, but it is signed as by the provider &#34;stripe&#34;"},
		"unknown":  {stripeSigned(body, "nobody's", 0), "It has the signature header of the provider &#34;stripe&#34;"},
		"late":     {stripeSigned(body, "six", time.Hour), "The signature is right, and only its time is not"},
		"moved":    {http.Header{"X-Square-Hmacsha256-Signature": {base64.StdEncoding.EncodeToString(mac("seven", "https://shop.example/hook/{}"))}}, "signed for https://shop.example/hook/ and"},
		"encoded":  {http.Header{"X-Check": {base64.StdEncoding.EncodeToString(mac("eight", "{}"))}}, "encoding = &#34;base64&#34;"},
		"keyed":    {stripeSigned(body, "whsec_1", 0), "Secret 1 looks like a Stripe API key"},
	} {
		if reply := p.Post(source, c.header, body); reply.Status != http.StatusUnauthorized || strings.Contains(string(reply.Body), c.says[:12]) {
			t.Errorf("%s answered %d %s", source, reply.Status, reply.Body)
		}
		pgtest.Eventually(t, source+"'s page says "+c.says, func() bool { return strings.Contains(string(staffer.Get("/sources/"+source).Body), c.says) })
	}
}
