package provider

import (
	"fmt"
	"net/http"
	"strings"
)

var paddleSignature = stamped{header: "Paddle-Signature", separator: ";", timeKey: "ts", signatureKey: "h1", joint: ":"}

var paddle = kind{
	Facts:    Facts{Name: "paddle", Title: "Paddle", Lists: true, APIURL: "https://api.paddle.com", History: 90 * day},
	volatile: []string{"notification_id"},
	headers:  []string{"Paddle-Version"},
	verify:   paddleSignature.verify,
	sign:     paddleSignature.sign,
	identify: identifyPaddle,
	example:  "customer.created",
	sample: func(d Draft) string {
		return fmt.Sprintf(`{"event_id":%s,"event_type":%s,"occurred_at":%s,"notification_id":"ntf_sample",`+
			`"data":{"id":"ctm_sample","email":"sample@example.com","status":"active","updated_at":%[3]s}}`,
			quote(d.ID), quote(d.Type), quote(d.timestamp()))
	},
}

func identifyPaddle(_ http.Header, doc document) Identity {
	data := doc.get("data")
	id := Identity{EventID: doc.text("event_id"), Type: doc.text("event_type"), Entity: Text(data.Get("id"))}
	if id.EventID == "" {
		id.Unreadable = doc.noID("event_id")
	}
	// Neither time is safe alone: a later event can carry an older snapshot, and
	// updated_at has been seen a month ahead of its event.
	version, updated := parseTime(doc.text("occurred_at")), parseTime(data.Get("updated_at").Str)
	if !updated.IsZero() && (version.IsZero() || updated.Before(version)) {
		version = updated
	}
	id.setTime(version)

	resource, _, _ := strings.Cut(id.Type, ".")
	if id.Phase = phaseOf(id.Type); id.Phase == Changed {
		switch resource + " " + data.Get("status").Str {
		case "subscription canceled", "transaction canceled", "transaction completed":
			id.Phase = Ended
		}
	}
	return id
}
