package search

import (
	"encoding/binary"
	"errors"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/hookledger/hookledger/internal/money"
)

const (
	// blockEvents is how many ledger ids share a row of hookledger.packed_facts.
	blockEvents = 100
	// blockFormat is followed by one Zstandard frame, which holds for each id the length of its stored fact, as a varint,
	// and that fact. No single fact begins with this byte.
	blockFormat = 2
)

var errDamagedBlock = errors.New("the packed facts are damaged")

// Fixed options cannot fail.
var (
	blockEncoder = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(64<<10), zstd.WithEncoderLevel(zstd.SpeedBetterCompression))
		return encoder
	})
	blockDecoder = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(256<<20))
		return decoder
	})
)

// A factBlock has the stored fact of each of its ids, or nothing.
type factBlock [blockEvents][]byte

func (b *factBlock) pack() []byte {
	var joined []byte
	for _, fact := range b {
		joined = append(binary.AppendUvarint(joined, uint64(len(fact))), fact...)
	}
	return blockEncoder().EncodeAll(joined, []byte{blockFormat})
}

func readBlock(stored []byte) (*factBlock, error) {
	if len(stored) == 0 || stored[0] != blockFormat {
		return nil, errDamagedBlock
	}
	rest, err := blockDecoder().DecodeAll(stored[1:], nil)
	if err != nil {
		return nil, errDamagedBlock
	}
	var b factBlock
	for i := range b {
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return nil, errDamagedBlock
		}
		b[i], rest = rest[n:][:size], rest[n:][size:]
	}
	return &b, nil
}

// ReadFact reads an event's fact from what hookledger.all_facts has stored for it.
func ReadFact(eventID int64, stored []byte) (money.Fact, error) {
	if len(stored) > 0 && stored[0] == blockFormat {
		block, err := readBlock(stored)
		if err != nil {
			return money.Fact{}, err
		}
		stored = block[eventID%blockEvents]
	}
	return money.ReadStored(stored)
}
