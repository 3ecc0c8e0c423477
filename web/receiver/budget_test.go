package receiver

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"testing/iotest"
)

func TestLargeBodiesLeaveAQuarterOfTheBudgetToSmallOnes(t *testing.T) {
	t.Parallel()
	all := &budget{limit: 8 << 20}
	read := func(size int64) error {
		_, err := readAll(bytes.NewReader(make([]byte, size)), size, 2<<20, &share{budget: all})
		return err
	}
	large := 0
	for read(1<<20) == nil {
		large++
	}
	if used := all.used.Load(); large != 5 || used > 6<<20 {
		t.Errorf("%d large bodies got in, using %d bytes", large, used)
	}
	small := 0
	for ; small < 100 && read(smallBody-1) == nil; small++ {
	}
	if small < 8 || all.used.Load() > all.limit {
		t.Errorf("%d small bodies got in after them, and %d bytes are in use", small, all.used.Load())
	}
}

func TestAnAnnouncedLengthTakesNoMemoryUntilItArrives(t *testing.T) {
	t.Parallel()
	mine := share{budget: &budget{limit: inFlightLimit}}
	_, err := readAll(iotest.ErrReader(io.ErrUnexpectedEOF), 20<<20, 25<<20, &mine)
	if !errors.Is(err, io.ErrUnexpectedEOF) || mine.bytes > firstBuffer {
		t.Errorf("took %d bytes: %v", mine.bytes, err)
	}
	if mine.release(); mine.budget.used.Load() != 0 {
		t.Errorf("%d bytes were never given back", mine.budget.used.Load())
	}
}
