package receiver_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stripe/stripe-go/v85/webhook"

	"github.com/hookledger/hookledger/internal/intake"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/testkit/apptest"
	"github.com/hookledger/hookledger/internal/testkit/pgtest"
	"github.com/hookledger/hookledger/internal/traffic"
)

func stripeSigned(body []byte, secret string, age time.Duration) http.Header {
	signed := webhook.GenerateTestSignedPayload(&webhook.UnsignedPayload{Payload: body, Secret: secret, Timestamp: time.Now().Add(-age)})
	return http.Header{"Stripe-Signature": {signed.Header}}
}

func TestOnlyAFreshSignatureFromAListedSecretGetsIn(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Source: `secrets = ["new", "old\n"]`})
	body := apptest.Charge("evt_1")
	for words, header := range map[string]http.Header{
		"missing": {},
		"wrong":   stripeSigned(body, "other", 0),
		"expired": stripeSigned(body, "new", time.Hour),
	} {
		wantRefusal(t, p.Post("in", header, body), http.StatusUnauthorized, words)
	}
	wantRefusal(t, p.Post("in", stripeSigned(body, "new", -time.Hour), body), http.StatusUnauthorized, "expired")
	if stored := events(t, p, ledger.Filter{}); len(stored) != 0 {
		t.Fatalf("refused requests left %d events", len(stored))
	}

	p.Expect(p.Post("in", stripeSigned(body, "old", 0), body), intake.Accepted)
	right, wrong := stripeSigned(body, "new", 0).Get("Stripe-Signature"), "v1="+strings.Repeat("0", 64)
	for _, two := range []string{right + "," + wrong, strings.Replace(right, ",", ","+wrong+",", 1)} {
		p.Expect(p.Post("in", http.Header{"Stripe-Signature": {two}}, body), intake.Duplicate)
	}
}

func TestCredentialsAndSignaturesAreNeverStored(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{})
	id := p.Expect(p.Send("in", apptest.Charge("evt_1"), http.Header{"Authorization": {"Bearer x"}, "Cookie": {"a=b"}, "X-Trace": {"7"}}), intake.Accepted)
	stored := storedHeaders(t, p, id)
	if !strings.Contains(stored, "X-Trace: 7") || strings.Contains(stored, "Bearer") || strings.Contains(stored, "a=b") || strings.Contains(stored, "v1=") {
		t.Errorf("stored headers:\n%s", stored)
	}
}

func TestTheReplayTokenStandsInForASignatureOnlyWhereItIsSet(t *testing.T) {
	t.Parallel()
	const token = "a-token-of-twenty-characters"
	p, application := apptest.Serve(t, apptest.Settings{
		Source: fmt.Sprintf("replay_token = %q", token), More: "[sources.other]\nprovider = \"stripe\"\nsecrets = [\"s\"]",
	})
	body := apptest.Charge("evt_1")
	wantRefusal(t, p.Post("in", http.Header{"X-Replay-Token": {token + "x"}}, body), http.StatusUnauthorized, "X-Replay-Token")
	wantRefusal(t, p.Post("other", http.Header{"X-Replay-Token": {token}}, body), http.StatusUnauthorized, "X-Replay-Token")
	wantRefusal(t, p.Post("other", http.Header{"X-Replay-Token": {""}}, body), http.StatusUnauthorized, "missing")

	p.Expect(p.Post("in", http.Header{"X-Replay-Token": {token}}, body), intake.Accepted)
	if sent := application.Await(1)[0].Header; sent.Get("Hookledger-Origin") != "token" || sent.Get("X-Replay-Token") != "" {
		t.Errorf("forwarded with %v", sent)
	}
}

func TestSlackGetsItsHandshakesAndEmptyReplies(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{Provider: "slack"})
	challenge := []byte(`{"type":"url_verification","challenge":"c1"}`)
	if got := apptest.Decode[struct{ Challenge string }](t, p.Send("in", challenge, nil)); got.Challenge != "c1" {
		t.Errorf("the challenge came back as %q", got.Challenge)
	}
	wantRefusal(t, p.Post("in", http.Header{}, challenge), http.StatusUnauthorized, "missing")
	for _, reply := range []apptest.Reply{
		p.Post("in", http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, []byte("ssl_check=1&token=x")),
		p.Send("in", []byte(`{"type":"event_callback","event_id":"Ev1","team_id":"T1","event":{"type":"message"}}`), nil),
	} {
		if reply.Status != http.StatusOK || len(reply.Body) != 0 {
			t.Errorf("answered %d %q, want an empty 200", reply.Status, reply.Body)
		}
	}
	if stored := events(t, p, ledger.Filter{}); len(stored) != 1 || stored[0].EventID != "Ev1" {
		t.Errorf("stored %+v, want only Ev1", stored)
	}
}

func TestATrailingSlashIsAcceptedAndAMisspeltSourceIsShownToStaff(t *testing.T) {
	t.Parallel()
	p, _ := apptest.Serve(t, apptest.Settings{})
	body := apptest.Charge("evt_1")
	p.Expect(p.Post("in/", p.Signed("in", body, nil), body), intake.Accepted)
	for n := range 60 {
		wantRefusal(t, p.Post(fmt.Sprintf("inn%%00%%ff%d", n), nil, body), http.StatusNotFound, "no source")
	}
	wantRefusal(t, p.Post("inn", nil, body), http.StatusNotFound, "no source")

	var refusals []traffic.Refusal
	pgtest.Eventually(t, "the last refusal is shown", func() bool {
		refusals, _ = p.Traffic.Refusals(t.Context())
		return len(refusals) > 0 && refusals[0].AskedFor == "inn"
	})
	if len(refusals) != 50 || refusals[0].Source != traffic.UnknownSource || refusals[0].Peer != "127.0.0.1" {
		t.Errorf("%d refusals are kept, the latest %+v", len(refusals), refusals[0])
	}
	if totals := p.Traffic.Totals(); len(totals) != 2 || totals[traffic.UnknownSource].Refused != 61 {
		t.Errorf("unknown sources are not counted under one name: %+v", totals)
	}
}

func storedHeaders(t *testing.T, p *apptest.Program, id int64) string {
	t.Helper()
	body, err := p.Ledger.Body(t.Context(), id, nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(ledger.EncodeHeaders(body.Header))
}
