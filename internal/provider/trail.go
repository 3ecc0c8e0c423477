package provider

import (
	"encoding/binary"
	"net/http"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"
)

// A trail is a 16-bit count, that many marks of an event's previous_attributes, and then
// the marks of its object. Marks are short because a trail is kept for ever, and only
// ever tells apart the few events of one entity in one second.
const (
	markSize = 6
	maxMarks = 2048
)

// mark is a field: three bytes of its path's hash, then three of its value's, all zero for null.
type mark [markSize]byte

func (m mark) samePath(other mark) bool { return [3]byte(m[:3]) == [3]byte(other[:3]) }

func (m mark) isNull() bool { return [3]byte(m[3:]) == [3]byte{} }

// Supersedes reports whether the event that left trail came after the one in body: its
// previous_attributes match body's object, and not the other way round.
func Supersedes(trail []byte, h http.Header, body []byte) bool {
	previous, object := splitTrail(trail)
	data := readDocument(h, body).get("data")
	return matches(previous, objectMarks(data.Get("object"))) &&
		!matches(previousMarks(data.Get("previous_attributes")), object)
}

// matches reports whether object holds every value of previous, where null also stands for absent.
func matches(previous, object []mark) bool {
	for _, m := range previous {
		if m.isNull() && slices.ContainsFunc(object, m.samePath) || !m.isNull() && !slices.Contains(object, m) {
			return false
		}
	}
	return len(previous) > 0 && len(object) > 0
}

func newTrail(previousAttributes, snapshot gjson.Result) []byte {
	previous := previousMarks(previousAttributes)
	if len(previous) == 0 {
		return nil
	}
	object := objectMarks(snapshot)
	if len(previous)+len(object) > maxMarks {
		return nil // without a trail the two are a tie, which is safe
	}
	trail := make([]byte, 2, 2+markSize*(len(previous)+len(object)))
	binary.BigEndian.PutUint16(trail, uint16(len(previous)))
	for _, m := range append(previous, object...) {
		trail = append(trail, m[:]...)
	}
	return trail
}

func splitTrail(trail []byte) (previous, object []mark) {
	if len(trail) < 2 || (len(trail)-2)%markSize != 0 {
		return nil, nil
	}
	var marks []mark
	for chunk := range slices.Chunk(trail[2:], markSize) {
		marks = append(marks, mark(chunk))
	}
	count := int(binary.BigEndian.Uint16(trail))
	if count > len(marks) {
		return nil, nil
	}
	return marks[:count], marks[count:]
}

func previousMarks(value gjson.Result) []mark { return appendMarks(nil, seedObject, value) }

func objectMarks(value gjson.Result) []mark {
	return slices.DeleteFunc(appendMarks(nil, seedObject, value), mark.isNull)
}

// appendMarks flattens objects and takes arrays whole, as previous_attributes does.
func appendMarks(marks []mark, path uint64, object gjson.Result) []mark {
	if !object.IsObject() {
		return marks
	}
	object.ForEach(func(key, value gjson.Result) bool {
		field := mix(path, xxhash.Sum64String(Text(key)))
		var sum uint64
		switch {
		case value.IsObject():
			sum, marks = seedObject, appendMarks(marks, field, value)
		case value.Type != gjson.Null:
			sum = hashValue(value.Raw) | 1
		}
		var packed [8]byte
		binary.BigEndian.PutUint64(packed[:], field<<24|sum&0xFFFFFF)
		marks = append(marks, mark(packed[2:]))
		return true
	})
	return marks
}
