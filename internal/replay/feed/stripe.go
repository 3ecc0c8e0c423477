package feed

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

const stripeMaxTypes = 20

func stripe() Feed {
	return Feed{
		Pace: 50 * time.Millisecond, // 25 calls a second for one endpoint.
		list: listStripe, limited: tooManyRequests,
	}
}

// listStripe walks one account after another. Its cursor is the account's position, a colon and the last event's id.
func listStripe(ctx context.Context, c client, w Window, cursor string) (Page, error) {
	accounts := c.access.Accounts
	if len(accounts) == 0 {
		accounts = []string{""}
	}
	position, after, _ := strings.Cut(cursor, ":")
	at, _ := strconv.Atoi(position) // The first cursor is empty.
	if at < 0 || at >= len(accounts) {
		return Page{Walked: 1}, nil
	}
	header := http.Header{}
	if accounts[at] != "" {
		header.Set("Stripe-Account", accounts[at])
	}
	r, err := c.get(ctx, "/v1/events", stripeQuery(w.wholeSeconds(), after), header)
	if err != nil {
		return Page{}, err
	}
	var list struct {
		Data    []json.RawMessage `json:"data"`
		HasMore bool              `json:"has_more"`
	}
	if err := json.Unmarshal(r.body, &list); err != nil {
		return Page{}, unreadable(c.feed.Title, err)
	} else if list.Data == nil {
		return Page{}, unreadable(c.feed.Title, errors.New("it has no data"))
	}

	var page Page
	share := 1.0
	for _, body := range list.Data {
		fields := gjson.GetManyBytes(body, "id", "created")
		item := Item{Header: jsonHeader(), Body: WithStripeAccount(body, accounts[at]), At: time.Unix(fields[1].Int(), 0)}
		page.Items, after = append(page.Items, item), fields[0].Str
	}
	switch {
	case list.HasMore && (len(page.Items) == 0 || after == ""):
		return Page{}, noProgress(c.feed.Title)
	case list.HasMore:
		page.Next, share = strconv.Itoa(at)+":"+after, w.walked(page.Items[len(page.Items)-1].At)
	case at+1 < len(accounts):
		page.Next = strconv.Itoa(at+1) + ":"
	}
	page.Walked = (float64(at) + share) / float64(len(accounts))
	return page, nil
}

func stripeQuery(w Window, after string) url.Values {
	query := url.Values{
		"limit":        {"100"},
		"created[gte]": {strconv.FormatInt(max(w.From.Unix(), 0), 10)},
		"created[lt]":  {strconv.FormatInt(max(w.To.Unix(), 0), 10)},
	}
	if after != "" {
		query.Set("starting_after", after)
	}
	// Stripe takes one pattern or a few exact names. For anything else it has to list every type.
	if len(w.Types) == 1 && !hasWildcard(strings.TrimSuffix(w.Types[0], ".*")) {
		query.Set("type", w.Types[0])
	} else if len(w.Types) <= stripeMaxTypes && !slices.ContainsFunc(w.Types, hasWildcard) {
		query["types[]"] = w.Types
	}
	return query
}

// WithStripeAccount names the connected account in an event that was listed for it. Its webhook always does, and both
// the event's key and the application depend on that, but a listed copy need not.
func WithStripeAccount(body []byte, account string) []byte {
	if account == "" || gjson.GetBytes(body, "account").Str == account {
		return body
	}
	if named, err := sjson.SetBytes(body, "account", account); err == nil {
		return named
	}
	return body
}
