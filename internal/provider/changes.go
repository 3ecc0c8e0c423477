package provider

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	// MaxChanges is the most that Changes returns.
	MaxChanges = 1000
	// WholeBody is the Path of a change between bodies that have no fields to compare.
	WholeBody = "(body)"

	maxChangeText = 2000
)

// Change is one field that differs between two bodies.
type Change struct {
	Path string // dotted, as in data.object.lines.0.amount
	// Before and After are JSON with exact numbers, masked as in Readable, and cut when
	// long. Each is empty where the field is absent.
	Before, After string
	Volatile      bool // honest copies may differ here
}

// Changes lists the fields whose values differ, in the order of the first body.
func (s *Sender) Changes(ha http.Header, a []byte, hb http.Header, b []byte) []Change {
	before, after := readDocument(ha, a), readDocument(hb, b)
	if before.fault != nil || after.fault != nil {
		if bytes.Equal(a, b) {
			return nil
		}
		textA, _ := Readable(ha, a)
		textB, _ := Readable(hb, b)
		return []Change{{Path: WholeBody, Before: excerpt(textA), After: excerpt(textB)}}
	}
	var d differ
	if e := s.kind.essence; e != nil && before.text(e.version) != after.text(e.version) {
		d.essence = e
	}
	d.compare(place{volatile: s.volatile}, gjson.Parse(before.json), gjson.Parse(after.json))
	return d.changes
}

type differ struct {
	essence *essence // set when only these paths must agree
	changes []Change
}

// place is where a value stands in a body.
type place struct {
	path               string
	volatile           paths
	isVolatile, masked bool
}

func (p place) child(key string) place {
	below, ends := p.volatile.under(key)
	path := strings.ReplaceAll(key, ".", `\.`)
	if p.path != "" {
		path = p.path + "." + path
	}
	return place{path: path, volatile: below, isVolatile: p.isVolatile || ends, masked: p.masked || Masked(key)}
}

func (d *differ) compare(at place, a, b gjson.Result) {
	switch {
	case len(d.changes) == MaxChanges, a.Raw == b.Raw:
	case a.IsObject() && b.IsObject(), a.IsArray() && b.IsArray():
		keysA, valuesA := children(a)
		keysB, valuesB := children(b)
		for _, key := range keysA {
			d.compare(at.child(key), valuesA[key], valuesB[key])
		}
		for _, key := range keysB {
			if _, both := valuesA[key]; !both {
				d.compare(at.child(key), gjson.Result{}, valuesB[key])
			}
		}
	case !a.Exists() || !b.Exists() || hashValue(a.Raw) != hashValue(b.Raw):
		change := Change{Path: keepable(at.path), Before: at.show(a), After: at.show(b), Volatile: at.isVolatile}
		if d.essence != nil && !slices.Contains(d.essence.paths, at.path) {
			change.Volatile = true
		}
		if change.Path == "" {
			change.Path = WholeBody
		}
		d.changes = append(d.changes, change)
	}
}

// children returns an object's members or an array's elements, and their keys in order.
func children(parent gjson.Result) (keys []string, values map[string]gjson.Result) {
	values = map[string]gjson.Result{}
	array := parent.IsArray()
	parent.ForEach(func(name, value gjson.Result) bool {
		key := Text(name)
		if array {
			key = strconv.Itoa(len(keys))
		}
		if _, repeated := values[key]; !repeated {
			keys = append(keys, key)
		}
		values[key] = value
		return true
	})
	return keys, values
}

func (p place) show(value gjson.Result) string {
	if !value.Exists() {
		return ""
	}
	out := printer{limit: maxChangeText}
	out.value(value, 0, p.masked)
	return excerpt(displayable(out.String()))
}

func excerpt(text string) string {
	if len(text) <= maxChangeText {
		return text
	}
	return cut(text, maxChangeText) + "…"
}
