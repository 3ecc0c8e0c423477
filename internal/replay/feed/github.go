package feed

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/sjson"
)

var nextLink = regexp.MustCompile(`<([^>]*)>[^<]*rel="?next\b`)

func github() Feed {
	return Feed{
		Pace: 70 * time.Millisecond, // The secondary limit is 900 reads a minute.
		list: listGitHub, fetch: fetchGitHub, limited: githubLimited,
	}
}

// githubDelivery is one attempt. Its id has 19 digits, which a float would round.
type githubDelivery struct {
	ID          int64     `json:"id"`
	GUID        string    `json:"guid"`
	DeliveredAt time.Time `json:"delivered_at"`
	Event       string    `json:"event"`
	Action      string    `json:"action"`
	Request     struct {
		Headers map[string]string `json:"headers"`
		Payload json.RawMessage   `json:"payload"`
	} `json:"request"`
}

// listGitHub lists every attempt, whatever its status: one that was acknowledged may still have been lost. GitHub has
// no filter by time, so it reads from the newest until it is past the window. The cursor is GitHub's own.
func listGitHub(ctx context.Context, c client, w Window, cursor string) (Page, error) {
	query := url.Values{"per_page": {"100"}}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	r, err := c.get(ctx, deliveriesPath(c.access), query, githubHeader())
	if err != nil {
		return Page{}, err
	}
	var attempts []githubDelivery
	if err := json.Unmarshal(r.body, &attempts); err != nil {
		return Page{}, unreadable(c.feed.Title, err)
	}

	var page Page
	w = w.wholeSeconds()
	link := nextLink.FindStringSubmatch(strings.Join(r.header.Values("Link"), ","))
	for _, attempt := range attempts {
		if page.Walked = w.walked(attempt.DeliveredAt); w.holds(attempt.DeliveredAt) {
			page.Items = append(page.Items, attempt.outline(path.Base(c.access.Hook)))
		}
	}
	if link == nil || (len(attempts) > 0 && attempts[len(attempts)-1].DeliveredAt.Before(w.From)) {
		page.Walked = 1
	} else if page.Next = parameterOf(link[1], "cursor"); page.Next == "" {
		return Page{}, noProgress(c.feed.Title)
	}
	return page, nil
}

func fetchGitHub(ctx context.Context, c client, item Item) (Item, error) {
	r, err := c.get(ctx, deliveriesPath(c.access)+"/"+item.Reference, nil, githubHeader())
	if r.status == http.StatusNotFound {
		return Item{}, ErrGone
	} else if err != nil {
		return Item{}, err
	}
	whole, err := GitHubDelivery(r.body, path.Base(c.access.Hook))
	if err != nil && !errors.Is(err, ErrGone) {
		return Item{}, unreadable(c.feed.Title, err)
	}
	return whole, err
}

// GitHubDelivery turns the details of a delivery, as GitHub's API gives them, back into its request. A hookID replaces
// the one in the delivery's headers.
func GitHubDelivery(details []byte, hookID string) (Item, error) {
	var attempt githubDelivery
	if err := json.Unmarshal(details, &attempt); err != nil {
		return Item{}, err
	}
	if payload := attempt.Request.Payload; len(payload) == 0 || string(payload) == "null" {
		return Item{}, ErrGone
	}
	item := attempt.outline(hookID)
	// The outline's content type stands: the payload is JSON here even if the hook sends forms.
	for name, value := range attempt.Request.Headers {
		if item.Header.Get(name) == "" {
			item.Header.Set(name, value)
		}
	}
	item.Body, item.Reference = attempt.Request.Payload, ""
	return item, nil
}

func (d githubDelivery) outline(hookID string) Item {
	item := Item{Header: jsonHeader(), Body: []byte("{}"), At: d.DeliveredAt, Reference: strconv.FormatInt(d.ID, 10)}
	item.Header.Set("X-GitHub-Delivery", d.GUID)
	item.Header.Set("X-GitHub-Event", d.Event)
	if hookID != "" {
		item.Header.Set("X-GitHub-Hook-ID", hookID)
	}
	if d.Action != "" {
		item.Body, _ = sjson.SetBytes(item.Body, "action", d.Action) // It fails only on a malformed path.
	}
	return item
}

// githubLimited tells a rate limit from a missing permission, both of which can be a 403.
func githubLimited(r response) (time.Duration, bool) {
	if r.status != http.StatusForbidden && r.status != http.StatusTooManyRequests {
		return 0, false
	}
	if r.header.Get("Retry-After") != "" {
		return r.retryAfter(), true
	}
	if reset, err := strconv.ParseInt(r.header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && r.header.Get("X-Ratelimit-Remaining") == "0" {
		// Measured on GitHub's clock, so that a fast one here does not end the wait early.
		now, err := http.ParseTime(r.header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		return time.Unix(reset, 0).Sub(now), true
	}
	return time.Minute, r.status == http.StatusTooManyRequests || strings.Contains(strings.ToLower(string(r.body)), "rate limit")
}

func deliveriesPath(access Access) string {
	return "/" + strings.Trim(access.Hook, "/") + "/deliveries"
}

func githubHeader() http.Header {
	return http.Header{"Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"}}
}
