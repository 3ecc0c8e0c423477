package provider

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const shopifySignature = "X-Shopify-Hmac-Sha256"

var shopify = kind{
	Facts: Facts{
		Name: "shopify", Title: "Shopify",
		Impatient: "Shopify deletes a subscription whose deliveries keep failing",
	},
	headers:  []string{"X-Shopify-*", "Shopify-*"},
	verify:   verifyShopify,
	sign:     signShopify,
	identify: identifyShopify,
	example:  "orders/create",
	label: func(h http.Header, d Draft) {
		h.Set("X-Shopify-Webhook-Id", d.ID)
		h.Set("X-Shopify-Topic", d.Type)
		h.Set("X-Shopify-Shop-Domain", "shop.example.com")
		h.Set("X-Shopify-Triggered-At", d.timestamp())
	},
	sample: func(d Draft) string {
		return fmt.Sprintf(`{"id":%d,"name":"#1001","email":"sample@example.com","currency":"USD","total_price":"30.00",`+
			`"financial_status":"pending","created_at":%s,"updated_at":%[2]s}`, d.Now.UnixMilli(), quote(d.timestamp()))
	},
}

// shopifyHeader reads a webhook's header, or its twin in Shopify Events, which drops the X-.
func shopifyHeader(h http.Header, name string) string {
	return firstHeader(h, name, strings.TrimPrefix(name, "X-"))
}

func verifyShopify(s *Sender, h http.Header, body []byte, _ time.Time) error {
	value := shopifyHeader(h, shopifySignature)
	if value == "" {
		return missing(shopifySignature)
	}
	return s.match(sha256.New, "", body, fromBase64(value))
}

func signShopify(_ *Sender, h http.Header, body []byte, secret string, _ time.Time) error {
	signature := base64.StdEncoding.EncodeToString(mac(sha256.New, []byte(secret), "", body))
	if h.Get("Shopify-Topic") != "" {
		h.Set("Shopify-Hmac-Sha256", signature)
	} else {
		h.Set(shopifySignature, signature)
	}
	return nil
}

func identifyShopify(h http.Header, doc document) Identity {
	topic := shopifyHeader(h, "X-Shopify-Topic")
	if action := h.Get("Shopify-Action"); action != "" {
		topic += "/" + action
	}
	id := Identity{
		EventID: shopifyHeader(h, "X-Shopify-Webhook-Id"), Tenant: shopifyHeader(h, "X-Shopify-Shop-Domain"),
		Type: topic, APIVersion: shopifyHeader(h, "X-Shopify-Api-Version"), Phase: phaseOf(topic),
	}
	if id.EventID == "" {
		// One event id covers every topic that a merchant's action sets off.
		if event := shopifyHeader(h, "X-Shopify-Event-Id"); event != "" {
			id.EventID = joinID(event, topic)
		} else {
			id.Unreadable = noIDHeader("X-Shopify-Webhook-Id")
		}
	}
	if resource, _, _ := strings.Cut(topic, "/"); resource != "" {
		if number := doc.text("id"); number != "" {
			id.Entity = resource + ":" + number
		}
	}
	if !id.setTime(parseTime(doc.text("updated_at"))) {
		id.setTime(parseTime(shopifyHeader(h, "X-Shopify-Triggered-At")))
	}
	return id
}
