package provider

import (
	"bytes"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unsafe"

	"github.com/tidwall/gjson"
)

// maxDepth bounds every recursion over a body, here and in PostgreSQL's jsonb parser.
const maxDepth = 200

var (
	errNotJSON = errors.New("the body is not JSON")
	errTooDeep = errors.New("the body is nested more than 200 levels deep")
)

// document is a body as valid JSON of bounded depth.
type document struct {
	// json may share memory with the body, so copy any part that is kept.
	json  string
	form  bool  // json was made from a form's fields
	fault error // why json is empty
}

// Payload returns the JSON inside a body: without a byte order mark, and unwrapped
// from a form's payload field. It returns false if there is none.
func Payload(h http.Header, body []byte) ([]byte, bool) {
	doc := readDocument(h, body)
	if doc.fault != nil || doc.form {
		return nil, false
	}
	return []byte(doc.json), true
}

// Fields returns a body ready for gjson queries: its Payload, or a form's fields as an
// object. The result does not exist if the body is neither.
func Fields(h http.Header, body []byte) gjson.Result {
	return gjson.Parse(strings.Clone(readDocument(h, body).json))
}

// readDocument trusts the bytes before the content type, which senders get wrong.
func readDocument(h http.Header, body []byte) document {
	body = bytes.TrimPrefix(body, []byte("\xef\xbb\xbf"))
	text := unsafe.String(unsafe.SliceData(body), len(body)) //nolint:gosec // only read; saves copying every body twice
	fault := checkJSON(text)
	if fault == nil {
		return document{json: text}
	}
	if !isForm(h, text) {
		return document{fault: fault}
	}
	fields, err := url.ParseQuery(strings.TrimRight(text, "\r\n"))
	if err != nil {
		return document{fault: fault}
	}
	if payload := strings.TrimPrefix(fields.Get("payload"), "\ufeff"); checkJSON(payload) == nil {
		return document{json: payload}
	}
	return document{json: formAsJSON(fields), form: true}
}

func isForm(h http.Header, text string) bool {
	mediaType, _, _ := strings.Cut(h.Get("Content-Type"), ";")
	declared := strings.EqualFold(strings.TrimSpace(mediaType), "application/x-www-form-urlencoded")
	name, _, hasValue := strings.Cut(text, "=")
	return hasValue && (name == "payload" || declared && !strings.ContainsAny(name, `{"<`))
}

func formAsJSON(fields url.Values) string {
	members := make([]string, 0, len(fields))
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		values := make([]string, len(fields[name]))
		for i, value := range fields[name] {
			values[i] = quote(value)
		}
		value := strings.Join(values, ",")
		if len(values) > 1 {
			value = "[" + value + "]"
		}
		members = append(members, quote(name)+":"+value)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func checkJSON(text string) error {
	if tooDeep(text) { // first, because the validator recurses
		return errTooDeep
	}
	if !gjson.Valid(text) {
		return errNotJSON
	}
	return nil
}

func tooDeep(text string) bool {
	if strings.Count(text, "{")+strings.Count(text, "[") <= maxDepth {
		return false
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '{', '[':
			if depth++; depth > maxDepth {
				return true
			}
		case '}', ']':
			depth--
		}
	}
	return false
}

// stringEnd returns the index after the closing quote of the string that opens at start.
func stringEnd(text string, start int) int {
	for i := start + 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

func (d document) get(path string) gjson.Result { return gjson.Get(d.json, path) }

func (d document) text(path string) string { return Text(d.get(path)) }

// noID explains why the id at path could not be read.
func (d document) noID(path string) string {
	problem := "is missing from the body"
	switch value := d.get(path); {
	case d.fault != nil:
		problem = "cannot be read, because " + d.fault.Error()
	case value.IsObject(), value.IsArray():
		problem = "is not a string or a number"
	case value.Exists():
		problem = "is null or empty"
	}
	return "The event id (body:" + path + ") " + problem + "."
}

func noIDHeader(name string) string {
	return "The event id (header:" + name + ") is missing from the request."
}
