package provider

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

var stripeSignature = stamped{header: "Stripe-Signature", separator: ",", timeKey: "t", signatureKey: "v1", joint: "."}

var stripe = kind{
	Facts:    Facts{Name: "stripe", Title: "Stripe", Lists: true, APIURL: "https://api.stripe.com", History: 30 * day},
	volatile: []string{"pending_webhooks"},
	verify:   stripeSignature.verify,
	sign:     stripeSignature.sign,
	identify: identifyStripe,
	// A webhook has its endpoint's API version and a listed event the account's, so
	// two honest copies can differ in their whole shape.
	essence: &essence{version: "api_version", paths: []string{"id", "type", "data.object.id"}},
	example: "charge.succeeded",
	sample: func(d Draft) string {
		return fmt.Sprintf(`{"id":%s,"object":"event","type":%s,"created":%d,"livemode":false,"pending_webhooks":1,`+
			`"data":{"object":{"id":%s,"object":"charge","amount":3000,"currency":"usd","status":"succeeded",`+
			`"paid":true,"captured":true,"created":%[3]d,"customer":"cus_sample","receipt_email":"sample@example.com"}}}`,
			quote(d.ID), quote(d.Type), d.Now.Unix(), quote("ch_"+d.ID))
	},
}

// StripeTenant is the tenant of an event of the given account or context, which is
// empty for the platform's own. A live endpoint also receives test events.
func StripeTenant(account string, livemode bool) string {
	if livemode {
		return account
	}
	return account + "/test"
}

// stripeEnvelope is the top level of a snapshot or thin event.
type stripeEnvelope struct {
	id, kind, eventType, account, context, apiVersion, created string
	test                                                       bool
	data, related                                              gjson.Result
}

func readStripeEnvelope(doc document) (e stripeEnvelope) {
	gjson.Parse(doc.json).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "id":
			e.id = Text(value)
		case "object":
			e.kind = value.Str
		case "type":
			e.eventType = Text(value)
		case "account":
			e.account = Text(value)
		case "context":
			e.context = Text(value)
		case "api_version":
			e.apiVersion = Text(value)
		case "created":
			e.created = value.Raw
		case "livemode":
			e.test = value.Type == gjson.False
		case "data":
			e.data = value
		case "related_object":
			e.related = value
		}
		return true
	})
	return e
}

func identifyStripe(_ http.Header, doc document) Identity {
	e := readStripeEnvelope(doc)
	id := Identity{
		EventID: e.id, Type: e.eventType, APIVersion: e.apiVersion, Phase: phaseOf(e.eventType),
		Tenant: StripeTenant(cmp.Or(e.account, e.context), !e.test),
	}
	if id.EventID == "" {
		id.Unreadable = doc.noID("id")
	}
	if e.kind == "v2.core.event" { // a thin event holds no state, so none of it can be stale
		id.Entity = Text(e.related.Get("id"))
		return id
	}
	var object, previous gjson.Result
	e.data.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "object":
			object = value
		case "previous_attributes":
			previous = value
		}
		return true
	})
	id.Entity, id.Trail = Text(object.Get("id")), newTrail(previous, object)
	if seconds, err := strconv.ParseInt(e.created, 10, 40); err == nil {
		id.setTime(time.Unix(seconds, 0))
	}
	if id.Phase == Changed && stripeEnded(object) {
		id.Phase = Ended
	}
	return id
}

// stripeEnded knows the statuses that an object never leaves. A lost dispute, a
// succeeded refund and a succeeded charge all still change.
func stripeEnded(object gjson.Result) bool {
	status := func() string { return object.Get("status").Str } // most objects need no second pass
	switch object.Get("object").Str {
	case "subscription":
		return slices.Contains([]string{"canceled", "incomplete_expired"}, status())
	case "payment_intent":
		return slices.Contains([]string{"canceled", "succeeded"}, status())
	case "invoice":
		return status() == "void"
	}
	return false
}
