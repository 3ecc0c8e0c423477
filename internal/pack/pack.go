package pack

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"sync"

	"github.com/klauspost/compress/s2"
)

// MaxSize is the most that is packed, headers and body together. Above it a dictionary gains little, and PostgreSQL's
// own compression spares the process a copy.
const MaxSize = 64 << 10

// format1 is followed by the headers' length as a varint, and then by headers and body as one S2 block. Zstandard would
// store a fifth less, at six times the processor time.
const format1 = 1

// ErrDamaged is for bytes that Pack did not make.
var ErrDamaged = errors.New("the stored body is damaged")

//go:embed dictionary1.txt
var dictionary1Text []byte

var dictionary1 = sync.OnceValue(func() *s2.Dict { return s2.MakeDict(dictionary1Text, nil) })

type scratch struct{ joined, block []byte }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Pack returns the stored form, or nil if they are over MaxSize.
func Pack(headers, body []byte) []byte {
	if len(headers)+len(body) > MaxSize {
		return nil
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.joined = append(append(s.joined[:0], headers...), body...)
	s.block = dictionary1().Encode(s.block[:cap(s.block)], s.joined)
	packed := append(make([]byte, 0, 4+len(s.block)), format1)
	return append(binary.AppendUvarint(packed, uint64(len(headers))), s.block...)
}

// Unpack reverses Pack.
func Unpack(packed []byte) (headers, body []byte, err error) {
	if len(packed) == 0 || packed[0] != format1 {
		return nil, nil, ErrDamaged
	}
	headerSize, n := binary.Uvarint(packed[1:])
	block := packed[1+max(n, 0):]
	size, err := s2.DecodedLen(block)
	if n <= 0 || err != nil || size > MaxSize || headerSize > uint64(size) {
		return nil, nil, ErrDamaged
	}
	joined, err := dictionary1().Decode(make([]byte, size), block)
	if err != nil {
		return nil, nil, ErrDamaged
	}
	return joined[:headerSize:headerSize], joined[headerSize:], nil
}

// Open returns the headers and body of a stored row, which has either those or their packed form.
func Open(storedHeaders, storedBody, packed []byte) (headers, body []byte, err error) {
	if storedBody != nil || packed == nil {
		return storedHeaders, storedBody, nil
	}
	return Unpack(packed)
}
