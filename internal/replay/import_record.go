package replay

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/replay/feed"
)

const (
	// These headers carry an import's type and tenant for a sender that has no header of its own for them.
	importedType   = "Hookledger-Imported-Type"
	importedTenant = "Hookledger-Imported-Tenant"

	// snapshotPrefix starts the id that is made up for a Shopify record, which has no webhook id.
	snapshotPrefix = "import:"
)

// listKeys are the names under which a saved page of this source's provider holds its records.
func listKeys(source *config.Source, eventType string) []string {
	keys := []string{"data", "events", "deliveries"}
	if source.Provider == "shopify" {
		resource, _, _ := strings.Cut(eventType, "/")
		keys = append(keys, resource, "orders", "customers", "products", "transactions", "refunds", "disputes", "fulfillments")
	}
	return keys
}

// event makes a record into the request that its webhook would have been, or says why it is not an event.
func (in Import) event(source *config.Source, record []byte) (event pulled, problem string) {
	item, whole := savedRequest(record)
	switch {
	case whole:
	case source.Provider == "github":
		item, problem = in.githubItem(source, record)
	case source.Provider == "shopify":
		item, problem = in.shopifyItem(source, item)
	case source.Provider == "stripe":
		item, problem = in.stripeItem(item)
	default:
		item = unwrapMessage(source, item)
	}
	if problem != "" {
		return pulled{}, problem
	}

	event = identify(source, item)
	if event.identity.Type == "" && in.Type != "" {
		item.Header.Set(importedType, in.Type)
		event.identity.Type = in.Type
	}
	if event.identity.Tenant == "" && in.Tenant != "" {
		item.Header.Set(importedTenant, in.Tenant)
		event.identity.Tenant = in.Tenant
	}
	if event.At.IsZero() && event.identity.Versioned && event.identity.VersionIsTime {
		event.At = time.Unix(0, event.identity.Version)
	}
	if event.identity.Unreadable != "" {
		return pulled{}, "has no event id: " + strings.TrimSuffix(event.identity.Unreadable, ".")
	}
	if event.identity.Type == "" && source.Sender.Facts().Lists {
		return pulled{}, "is not an event: it has no type"
	}
	return event, ""
}

// savedRequest reads a record of the form {"headers": {…}, "body": …}, which suits any sender. A body that is a string
// is the exact bytes. Any other record is taken as a body.
func savedRequest(record []byte) (item feed.Item, whole bool) {
	item = feed.Item{Header: http.Header{"Content-Type": {"application/json"}}, Body: record}
	headers := gjson.GetBytes(record, "headers")
	if !headers.IsObject() {
		return item, false
	}
	body := gjson.GetBytes(record, "body")
	if !body.Exists() {
		return item, false
	}
	for name, value := range headers.Map() {
		item.Header.Del(name)
		for _, one := range value.Array() {
			item.Header.Add(name, strings.TrimSpace(one.String()))
		}
	}
	item.Body = []byte(body.String())
	return item, true
}

func (in Import) stripeItem(item feed.Item) (feed.Item, string) {
	fields := gjson.GetManyBytes(item.Body, "object", "account")
	if object := fields[0].Str; object != "" && object != "event" && object != "v2.core.event" {
		return item, fmt.Sprintf("is a Stripe %s, not an event", object)
	}
	account := accountOf(in.Tenant)
	if named := fields[1].Str; named != "" && account != "" && named != account {
		return item, fmt.Sprintf("belongs to the account %s, not %s", named, account)
	}
	item.Body = feed.WithStripeAccount(item.Body, account)
	return item, ""
}

func (in Import) githubItem(source *config.Source, record []byte) (feed.Item, string) {
	item, err := feed.GitHubDelivery(record, in.Tenant)
	if errors.Is(err, feed.ErrGone) {
		return item, "has no request.payload: save each delivery's details, because GitHub's list leaves payloads out"
	} else if err != nil {
		return item, fmt.Sprintf("is not a GitHub delivery (%v)", err)
	}
	if item.Header.Get("X-GitHub-Hook-ID") == "" && source.API != nil {
		item.Header.Set("X-GitHub-Hook-ID", path.Base(source.API.Hook))
	}
	if item.Header.Get("X-GitHub-Hook-ID") == "" && strings.HasSuffix(source.KeyRule, "tenant default") {
		return item, "names no hook, so it would look new even if its webhook had come: give the hook's id as the tenant"
	}
	return item, ""
}

// shopifyItem keys a resource on its type, entity and version, so that the same snapshot is one event in every export.
func (in Import) shopifyItem(source *config.Source, item feed.Item) (feed.Item, string) {
	if in.Type == "" {
		return item, "needs a type, which Shopify's exports lack: give the webhook topic, such as orders/updated"
	}
	// The API wraps a single resource in its name, as {"order": {…}}.
	if members := gjson.GetBytes(item.Body, "@values").Array(); len(members) == 1 && members[0].Get("id").Exists() && !gjson.GetBytes(item.Body, "order_edit").Exists() {
		item.Body = []byte(members[0].Raw)
	}
	item.Header.Set("X-Shopify-Topic", in.Type)
	item.Header.Set("X-Shopify-Shop-Domain", in.Tenant)
	snapshot := source.Sender.Identify(item.Header, item.Body)
	if snapshot.Entity == "" {
		return item, "has no id"
	}
	if updated := gjson.GetBytes(item.Body, "updated_at"); !snapshot.Versioned && updated.Type != gjson.Null {
		return item, fmt.Sprintf("has an updated_at that is not an RFC 3339 time: %s", updated.Raw)
	}
	item.Header.Set("X-Shopify-Webhook-Id", fmt.Sprintf("%s%s:%s:%d", snapshotPrefix, snapshot.Type, snapshot.Entity, snapshot.Version))
	return item, ""
}

// unwrapMessage takes the event out of an item of Paddle's list of notifications or Svix's list of messages.
func unwrapMessage(source *config.Source, item feed.Item) feed.Item {
	fields := gjson.GetManyBytes(item.Body, "payload", "id", "eventType", "timestamp")
	switch {
	case !fields[0].IsObject():
	case source.Provider == "paddle":
		item.Body = []byte(fields[0].Raw)
	case source.Provider == "standard":
		item.Body, item.At = []byte(fields[0].Raw), fields[3].Time()
		item.Header.Set("Webhook-Id", fields[1].Str)
		item.Header.Set(importedType, db.Text(fields[2].Str, maxName))
	}
	return item
}
