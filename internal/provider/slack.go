package provider

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	slackSignature = "X-Slack-Signature"
	slackTimestamp = "X-Slack-Request-Timestamp"
	// maxSlackHandshake keeps a stranger's large body from being parsed before it is verified.
	maxSlackHandshake = 4096
)

var slack = kind{
	Facts: Facts{
		Name: "slack", Title: "Slack",
		Impatient: "Slack waits three seconds, and turns off an app whose answers keep failing",
	},
	headers:   []string{"X-Slack-Retry-Num", "X-Slack-Retry-Reason"},
	silent:    true, // the answer to a command would be shown to its user
	verify:    verifySlack,
	sign:      signSlack,
	identify:  identifySlack,
	handshake: slackHandshake,
	example:   "app_mention",
	sample: func(d Draft) string {
		return fmt.Sprintf(`{"type":"event_callback","event_id":%s,"team_id":"T0SAMPLE","event_time":%d,`+
			`"event":{"type":%s,"text":"A sample"}}`, quote(d.ID), d.Now.Unix(), quote(d.Type))
	},
}

func verifySlack(s *Sender, h http.Header, body []byte, now time.Time) error {
	value, timestamp := h.Get(slackSignature), h.Get(slackTimestamp)
	signature, ok := strings.CutPrefix(value, "v0=")
	switch {
	case value == "":
		return missing(slackSignature)
	case timestamp == "":
		return missing(slackTimestamp)
	case !ok:
		return malformed(slackSignature, "v0=SIGNATURE")
	}
	if err := s.match(sha256.New, "v0:"+timestamp+":", body, fromHex(signature)); err != nil {
		return err
	}
	return s.fresh(timestamp, now)
}

func signSlack(_ *Sender, h http.Header, body []byte, secret string, now time.Time) error {
	timestamp := unixText(now)
	h.Set(slackTimestamp, timestamp)
	h.Set(slackSignature, "v0="+hexMAC(secret, "v0:"+timestamp+":", body))
	return nil
}

// identifySlack reads events, slash commands and interactions. Some of the last have no
// id by design, so they are keyed on their hash and are not unreadable.
func identifySlack(_ http.Header, doc document) Identity {
	id := Identity{
		EventID: cmp.Or(doc.text("event_id"), doc.text("trigger_id")),
		Tenant:  cmp.Or(doc.text("team_id"), doc.text("team.id")),
		Type:    cmp.Or(doc.text("event.type"), doc.text("command"), doc.text("type")),
		Phase:   Changed,
	}
	if id.EventID == "" && (doc.fault != nil || doc.text("type") == "event_callback") {
		id.Unreadable = doc.noID("event_id")
	}
	return id
}

func slackHandshake(h http.Header, body []byte, verified bool) (Reply, bool) {
	if len(body) > maxSlackHandshake {
		return Reply{}, false
	}
	if text := string(body); isForm(h, text) {
		fields, err := url.ParseQuery(text)
		return Reply{}, err == nil && fields.Get("ssl_check") == "1" // Slack does not always sign this one
	}
	if !verified {
		return Reply{}, false
	}
	doc := readDocument(h, body)
	if doc.text("type") != "url_verification" {
		return Reply{}, false
	}
	answer := `{"challenge":` + quote(displayable(doc.text("challenge"))) + "}"
	return Reply{ContentType: "application/json", Body: []byte(answer)}, true
}
