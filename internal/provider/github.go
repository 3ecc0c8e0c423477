package provider

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // only to sign the legacy header, which is never trusted
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const githubSignature = "X-Hub-Signature-256"

var github = kind{
	Facts: Facts{
		Name: "github", Title: "GitHub", Lists: true, APIURL: "https://api.github.com", History: 3 * day,
		Impatient: "GitHub never sends a failed delivery again",
	},
	headers:  []string{"X-Github-*"},
	verify:   verifyGitHub,
	sign:     signGitHub,
	identify: identifyGitHub,
	example:  "issues.opened",
	label: func(h http.Header, d Draft) {
		event, _, _ := strings.Cut(d.Type, ".")
		h.Set("X-GitHub-Delivery", d.ID)
		h.Set("X-GitHub-Event", event)
		h.Set("X-GitHub-Hook-ID", "1")
	},
	sample: func(d Draft) string {
		fields := `"issue":{"id":1,"number":1,"title":"A sample","updated_at":` + quote(d.timestamp()) + `}`
		if _, action, ok := strings.Cut(d.Type, "."); ok {
			fields = `"action":` + quote(action) + "," + fields
		}
		return "{" + fields + "}"
	},
}

// githubSubjects names the field that holds an event's subject, where it is not the event's own name.
var githubSubjects = map[string]string{
	"issues":                      "issue",
	"issue_comment":               "comment",
	"commit_comment":              "comment",
	"discussion_comment":          "comment",
	"pull_request_review":         "review",
	"pull_request_review_comment": "comment",
	"branch_protection_rule":      "rule",
	"deploy_key":                  "key",
}

func verifyGitHub(s *Sender, h http.Header, body []byte, _ time.Time) error {
	value := h.Get(githubSignature)
	if value == "" {
		return missing(githubSignature)
	}
	signature, ok := strings.CutPrefix(value, "sha256=")
	if !ok {
		return malformed(githubSignature, "sha256=SIGNATURE")
	}
	return s.match(sha256.New, "", body, fromHex(signature))
}

func signGitHub(_ *Sender, h http.Header, body []byte, secret string, _ time.Time) error {
	h.Set(githubSignature, "sha256="+hexMAC(secret, "", body))
	h.Set("X-Hub-Signature", "sha1="+hex.EncodeToString(mac(sha1.New, []byte(secret), "", body)))
	return nil
}

// identifyGitHub scopes by hook because one delivery id goes to every hook that is
// subscribed to the event, sometimes with different bodies.
func identifyGitHub(h http.Header, doc document) Identity {
	event, action := h.Get("X-Github-Event"), doc.text("action")
	id := Identity{EventID: h.Get("X-Github-Delivery"), Tenant: h.Get("X-Github-Hook-Id"), Type: event, Phase: phaseOf(action)}
	if id.EventID == "" {
		id.Unreadable = noIDHeader("X-GitHub-Delivery")
	}
	if event == "" {
		return id
	}
	if action != "" {
		id.Type += "." + action
	}
	subject := doc.get(gjson.Escape(cmp.Or(githubSubjects[event], event)))
	number := Text(subject.Get("id"))
	if !subject.IsObject() || number == "" {
		return id
	}
	if event == "issues" {
		event = "issue"
	}
	id.Entity = event + ":" + number
	id.setTime(parseTime(subject.Get("updated_at").Str))
	switch {
	case action == "opened":
		id.Phase = Created
	case event == "pull_request" && subject.Get("merged").Type == gjson.True: // one that is only closed can reopen
		id.Phase = Ended
	}
	return id
}
