package records

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// openPage steps into a saved page's array, so that a page of any size is read a record at a time. An object is a page
// only if nothing but a list's own fields comes before that array; an event that merely holds an array is not.
func (r *Reader) openPage() bool {
	decoder := json.NewDecoder(r.ahead())
	if _, err := decoder.Token(); err != nil {
		return false
	}
	for decoder.More() {
		token, _ := decoder.Token() // After an error the key is empty, which ends the search.
		key, _ := token.(string)
		if slices.Contains(r.listKeys, key) {
			if token, _ := decoder.Token(); token != json.Delim('[') {
				return false
			}
			r.text.consume(int(decoder.InputOffset()))
			r.lists = append(r.lists, true)
			return true
		}
		if !isPageField(key) || decoder.Decode(new(json.RawMessage)) != nil {
			return false
		}
	}
	return false
}

func isPageField(key string) bool {
	switch key {
	case "object", "url", "has_more", "count", "total_count", "next_page_url", "previous_page_url", "next_cursor",
		"meta", "iterator", "prevIterator", "done":
		return true
	default:
		return false
	}
}

// closeList consumes the end of an array and, if it is a page's, the rest of that page.
func (r *Reader) closeList() {
	r.text.consume(1)
	last := len(r.lists) - 1
	page := r.lists[last]
	if r.lists = r.lists[:last]; !page {
		return
	}
	const opening = `{"":0` // Makes the page's remaining fields an object again.
	var rest json.RawMessage
	if json.NewDecoder(io.MultiReader(strings.NewReader(opening), r.ahead())).Decode(&rest) == nil {
		r.text.consume(len(rest) - len(opening))
	}
}
