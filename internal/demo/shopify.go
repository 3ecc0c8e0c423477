package demo

import (
	"fmt"
	"strings"
	"time"
)

func (w *world) shopifyEvent(topic string, at time.Time, body string) message {
	m := newMessage(store, w.uuid(), at, body)
	m.header.Set("User-Agent", "Shopify-Captain-Hook")
	m.header.Set("X-Shopify-Api-Version", "2026-07")
	m.header.Set("X-Shopify-Shop-Domain", "shop.example.com")
	m.header.Set("X-Shopify-Topic", topic)
	m.header.Set("X-Shopify-Triggered-At", at.UTC().Format(time.RFC3339Nano))
	m.header.Set("X-Shopify-Webhook-Id", m.id)
	return m
}

type order struct {
	person
	id            int64
	number, cents int
	item, city    string
	at            time.Time
}

func (w *world) newOrder(p person, at time.Time) order {
	return order{
		person: p, id: 820_982_911_946_000_000 + w.Int64N(1e12), number: w.next(), cents: w.price(), at: at,
		item: oneOf(w, "Pour-over kettle", "Hand grinder", "Filter papers", "Tasting box", "Stoneware mug"),
		city: oneOf(w, "Lisbon", "Leiden", "Graz", "Turku", "Lyon"),
	}
}

func (o order) total() string { return fmt.Sprintf("%d.%02d", o.cents/100, o.cents%100) }

func (w *world) orderEvent(o order, topic, status string, at time.Time) message {
	return w.shopifyEvent(topic, at, fmt.Sprintf(`{"id":%d,"name":"#%d","order_number":%[2]d,"email":%q,"created_at":%q,"updated_at":%q,
		"currency":"EUR","total_price":%q,"financial_status":%q,"order_status_url":"https://shop.example.com/orders/%[1]d",
		"customer":{"id":%[8]d,"email":%[3]q,"first_name":%[9]q,"last_name":%q},
		"line_items":[{"title":%q,"quantity":1,"price":%[6]q}],"shipping_address":{"city":%[12]q}}`,
		o.id, o.number, o.email, stamp(o.at), stamp(at), o.total(), status, o.shopifyID, o.first, o.last, o.item, o.city))
}

// placeOrder returns an order's creation, its sale and the news that it is paid.
func (w *world) placeOrder(o order) []message {
	sale := fmt.Sprintf(`{"id":%d,"order_id":%d,"kind":"sale","status":"success","amount":%q,"currency":"EUR","created_at":%q,
		"payment_details":{"credit_card_company":%q,"credit_card_number":"•••• •••• •••• %s"}}`,
		o.id/100_000+1, o.id, o.total(), stamp(o.at), strings.ToUpper(o.brand[:1])+o.brand[1:], o.last4)
	return []message{
		w.orderEvent(o, "orders/create", "pending", o.at),
		w.shopifyEvent("order_transactions/create", o.at.Add(time.Second), sale),
		w.orderEvent(o, "orders/paid", "paid", o.at.Add(2*time.Second)),
	}
}

func (w *world) disputeOrder(o order, at, due time.Time) message {
	return w.shopifyEvent("disputes/create", at, fmt.Sprintf(`{"id":%d,"order_id":%d,"type":"chargeback","amount":%q,"currency":"EUR",
		"reason":"product_not_received","status":"needs_response","evidence_due_by":%q,"initiated_at":%q}`,
		285_000_000+w.next(), o.id, o.total(), stamp(due), stamp(at)))
}

func (w *world) shop(at time.Time) []message { return w.placeOrder(w.newOrder(w.somebody(), at)) }
