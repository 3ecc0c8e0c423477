package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// Everything here is stored for ever: a change would make every known event look new.

const (
	termSize   = 8
	digestSize = 16
	// BaseKeySize is the length of a key without the counter of a de-duplication window.
	BaseKeySize = termSize + digestSize
)

// Term returns the number under which a word is indexed. It ignores the case of ASCII letters, and of no others,
// because Unicode's case tables change between versions of Go.
func Term(word string) int64 {
	lower := []byte(word)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	sum := sha256.Sum256(lower)
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// HashTerms finds a body's SHA-256. A later copy's is a search term. An event's own is indexed by its start, which is
// looked up as if it were one.
func HashTerms(hash []byte) []int64 {
	var start [termSize]byte
	copy(start[:], hash)
	return []int64{Term(hex.EncodeToString(hash)), int64(binary.BigEndian.Uint64(start[:]))}
}

// EventKey returns what makes an event one row, however often it arrives.
func EventKey(sourceID, tenant, eventID string) []byte {
	key := binary.BigEndian.AppendUint64(make([]byte, 0, BaseKeySize), uint64(Term(eventID)))
	return append(key, digest(sourceID, tenant, eventID)...)
}

// NextKey returns the key of the event that follows latest once its de-duplication window has closed.
func NextKey(latest []byte) []byte {
	var count uint32
	if len(latest) > BaseKeySize {
		count = binary.BigEndian.Uint32(latest[BaseKeySize:])
	}
	return binary.BigEndian.AppendUint32(latest[:BaseKeySize:BaseKeySize], count+1)
}

// EntityKey returns the key under which an entity's events are ordered, or nil for an event without one.
func EntityKey(sourceID, tenant, entity string) []byte {
	if entity == "" {
		return nil
	}
	return digest(sourceID, tenant, entity)
}

// digest hashes parts with their lengths, so that no two lists of parts run together into the same bytes.
func digest(parts ...string) []byte {
	joined := make([]byte, 0, 128)
	for _, part := range parts {
		joined = binary.BigEndian.AppendUint64(joined, uint64(len(part)))
		joined = append(joined, part...)
	}
	sum := sha256.Sum256(joined)
	return sum[:digestSize]
}
