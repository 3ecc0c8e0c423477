package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
)

const (
	callTimeout = time.Minute
	// maxAnswer has room for GitHub's largest payload, 25 MB, indented.
	maxAnswer    = 64 << 20
	maxRedirects = 3
)

type client struct {
	feed   Feed
	access Access
}

type response struct {
	status int
	header http.Header
	body   []byte
}

// get calls a path under the configured address. No address that a reply names is ever called, apart from a redirect
// within that host (GitHub's for a renamed repository), so the key goes nowhere else.
func (c client) get(ctx context.Context, path string, query url.Values, header http.Header) (response, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(c.access.URL, "/")+path, nil)
	if err != nil {
		return response{}, &RefusalError{Reason: "The source's api.url is not an address"}
	}
	request.URL.RawQuery, request.Header = query.Encode(), header
	header.Set("Authorization", "Bearer "+c.access.Key)
	header.Set("User-Agent", "Hookledger")

	answer, err := (&http.Client{CheckRedirect: withinHost}).Do(request)
	if err != nil {
		if wrapped, ok := errors.AsType[*url.Error](err); ok {
			err = wrapped.Err // The address may hold a proxy's password.
		}
		return response{}, &DelayError{Reason: fmt.Sprintf("%s could not be reached (%v)", c.feed.Title, err)}
	}
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxAnswer+1))
	switch {
	case err != nil:
		return response{}, &DelayError{Reason: fmt.Sprintf("%s's answer broke off (%v)", c.feed.Title, err)}
	case len(body) > maxAnswer:
		return response{}, &RefusalError{Reason: fmt.Sprintf("%s's answer is larger than %d MiB", c.feed.Title, maxAnswer>>20)}
	}
	r := response{answer.StatusCode, answer.Header, body}
	return r, c.judge(r)
}

func withinHost(next *http.Request, earlier []*http.Request) error {
	if first := earlier[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(earlier) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

func (c client) judge(r response) error {
	if r.status == http.StatusOK {
		return nil
	}
	reason := fmt.Sprintf("%s answered %d: %s", c.feed.Title, r.status, c.message(r))
	if after, limited := c.feed.limited(r); limited {
		return &DelayError{Reason: reason, Limited: true, After: after}
	}
	passing := r.status >= 500 || r.status == http.StatusConflict || r.status == http.StatusRequestTimeout
	if advice, err := strconv.ParseBool(r.header.Get("Stripe-Should-Retry")); err == nil {
		passing = advice
	}
	switch {
	case passing:
		return &DelayError{Reason: reason, After: r.retryAfter()}
	case r.status == http.StatusUnauthorized || r.status == http.StatusForbidden:
		reason += ". Check the source's api.key and what it may read"
	case r.status == http.StatusNotFound && c.access.Hook != "":
		reason += ". Check the source's api.hook, and that api.key may read that hook"
	case r.status < 400 || r.status == http.StatusNotFound:
		reason += ". Check the source's api.url"
	}
	return &RefusalError{Status: r.status, Reason: reason}
}

// message is the provider's own explanation, made fit to store and show.
func (c client) message(r response) string {
	fields := gjson.GetManyBytes(r.body, "error.message", "error.detail", "message")
	text := cmp.Or(fields[0].Str, fields[1].Str, fields[2].Str, http.StatusText(r.status))
	if c.access.Key != "" {
		text = strings.ReplaceAll(text, c.access.Key, "[the key]")
	}
	runes := []rune(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
	return strings.TrimRight(string(runes[:min(len(runes), 400)]), ". ")
}

func (r response) retryAfter() time.Duration {
	value := r.header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	return 0
}

func tooManyRequests(r response) (time.Duration, bool) {
	return r.retryAfter(), r.status == http.StatusTooManyRequests
}

// parameterOf takes one parameter from a next-page link, which is all that is ever used of such a link.
func parameterOf(link, name string) string {
	address, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return address.Query().Get(name)
}

func hasWildcard(eventType string) bool { return strings.Contains(eventType, "*") }
