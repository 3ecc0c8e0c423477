package provider

import (
	"encoding/binary"
	"net/http"

	"github.com/cespare/xxhash/v2"
)

// Difference is how a copy's body differs from the first one's.
type Difference string

// The differences, from none to a conflict.
const (
	First      Difference = "first"
	Identical  Difference = "identical"
	Formatting Difference = "formatting"
	Volatile   Difference = "volatile"
	Content    Difference = "content"
)

// Fingerprint is enough of a body to classify a later copy after the body is pruned. It
// holds four 64-bit hashes, and is no defence against a forger: only verified bodies get one.
type Fingerprint [32]byte

// The hashes of a Fingerprint, by offset.
const (
	wholeAt   = 0  // the decoded value
	stableAt  = 8  // the same without its volatile fields
	essenceAt = 16 // the fields that every API version shares; zero for most providers
	versionAt = 24 // the API version; zero for most providers
)

// Fingerprint hashes a body as decoded values with exact numbers: key order, spacing,
// escapes and trailing zeros make no difference. A body that is neither JSON nor a form
// is hashed as bytes.
func (s *Sender) Fingerprint(h http.Header, body []byte) Fingerprint {
	return s.fingerprint(readDocument(h, body), body)
}

func (s *Sender) fingerprint(doc document, body []byte) Fingerprint {
	var f Fingerprint
	if doc.fault != nil {
		sum := mix(seedBytes, xxhash.Sum64(body))
		f.set(wholeAt, sum)
		f.set(stableAt, sum)
		return f
	}
	whole, stable := (&hasher{json: doc.json}).value(s.volatile)
	f.set(wholeAt, whole)
	f.set(stableAt, stable)
	if e := s.kind.essence; e != nil {
		sum := seedArray
		for _, path := range e.paths {
			sum = mix(sum, xxhash.Sum64String(doc.text(path)))
		}
		f.set(essenceAt, sum)
		f.set(versionAt, xxhash.Sum64String(doc.text(e.version)))
	}
	return f
}

// Compare classifies a copy whose bytes differ from the first body's.
func Compare(first, later Fingerprint) Difference {
	same := func(at int) bool { return [8]byte(first[at:]) == [8]byte(later[at:]) }
	switch {
	case same(wholeAt):
		return Formatting
	case same(stableAt), same(essenceAt) && !same(versionAt):
		return Volatile
	}
	return Content
}

func (f *Fingerprint) set(at int, sum uint64) { binary.BigEndian.PutUint64(f[at:], sum) }
