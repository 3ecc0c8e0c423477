package ui

import (
	"context"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/hookledger/hookledger/static"
)

// URL puts base_url's prefix before a path. Every href and action written by hand goes through it.
func URL(ctx context.Context, path string) templ.SafeURL {
	return templ.URL(ViewerOf(ctx).Prefix + path)
}

// Path adds segments to a path, escaped, since an id may hold any character.
func Path(base string, segments ...string) string {
	parts := []string{base}
	for _, segment := range segments {
		parts = append(parts, url.PathEscape(segment))
	}
	return strings.Join(parts, "/")
}

// EventPath is an event's page.
func EventPath(id int64) string { return "/events/" + strconv.FormatInt(id, 10) }

// Query adds pairs of name and value to a path, leaving out the empty ones.
func Query(path string, pairs ...string) string { return withPairs(path, url.Values{}, pairs) }

// Here is the current page with some parameters changed; an empty value removes one.
// It returns to the first page of a list, unless the change is to "cursor".
func Here(ctx context.Context, pairs ...string) string {
	v := ViewerOf(ctx)
	query := url.Values{}
	maps.Copy(query, v.Query)
	query.Del("cursor")
	return withPairs(v.Path, query, pairs)
}

// Param is one of the current page's parameters.
func Param(ctx context.Context, name string) string { return ViewerOf(ctx).Query.Get(name) }

func withPairs(path string, query url.Values, pairs []string) string {
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Del(pairs[i])
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

func current(ctx context.Context) string { return Here(ctx, "cursor", Param(ctx, "cursor")) }

func asset(ctx context.Context, name string) string {
	return ViewerOf(ctx).Prefix + "/static/" + static.Version() + "/" + name
}
