package feed

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// paddleSlack allows for ids, by which the list is ordered, being made a moment apart from occurred_at.
const paddleSlack = time.Minute

func paddle() Feed {
	return Feed{
		Pace: 300 * time.Millisecond, // 240 calls a minute for one address, which the application shares.
		list: listPaddle, limited: tooManyRequests,
	}
}

// listPaddle's cursor is the last event's id. It goes from new to old and checks each time itself, so it is right and
// ends early even where the from and to parameters, which are recent, are ignored.
func listPaddle(ctx context.Context, c client, w Window, cursor string) (Page, error) {
	asked := w.wholeSeconds()
	query := url.Values{
		"per_page": {"200"}, "order_by": {"id[DESC]"},
		"from": {asked.From.UTC().Format(time.RFC3339)}, "to": {asked.To.UTC().Format(time.RFC3339)},
	}
	if cursor != "" {
		query.Set("after", cursor)
	}
	if len(w.Types) > 0 && !slices.ContainsFunc(w.Types, hasWildcard) {
		query.Set("event_type", strings.Join(w.Types, ","))
	}
	r, err := c.get(ctx, "/events", query, http.Header{})
	if err != nil {
		return Page{}, err
	}
	var list struct {
		Data []json.RawMessage `json:"data"`
		Meta struct {
			Pagination struct {
				Next    string `json:"next"`
				HasMore bool   `json:"has_more"`
			} `json:"pagination"`
		} `json:"meta"`
	}
	if err := json.Unmarshal(r.body, &list); err != nil {
		return Page{}, unreadable(c.feed.Title, err)
	} else if list.Data == nil {
		return Page{}, unreadable(c.feed.Title, errors.New("it has no data"))
	}

	var page Page
	last, more := "", list.Meta.Pagination.HasMore // The next link is set even on the last page.
	for _, body := range list.Data {
		fields := gjson.GetManyBytes(body, "event_id", "occurred_at")
		at, err := time.Parse(time.RFC3339, fields[1].Str)
		if err != nil {
			return Page{}, unreadable(c.feed.Title, errors.New("an event has no readable occurred_at"))
		}
		if w.holds(at) {
			page.Items = append(page.Items, Item{Header: jsonHeader(), Body: body, At: at})
		}
		last, page.Walked, more = fields[0].Str, w.walked(at), more && at.After(w.From.Add(-paddleSlack))
	}
	if !more {
		page.Walked = 1
	} else if page.Next = cmp.Or(last, parameterOf(list.Meta.Pagination.Next, "after")); page.Next == "" {
		return Page{}, noProgress(c.feed.Title)
	}
	return page, nil
}
