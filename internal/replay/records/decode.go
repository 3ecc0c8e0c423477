package records

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var errZip = errors.New("it is a ZIP archive or a spreadsheet; unpack it, or export the events as JSON")

// decode gives a file's text as UTF-8. JSON starts with ASCII, so its zero bytes tell a wide encoding even without a
// byte order mark. UTF-8 passes untouched, and so does a mark, which the reader skips wherever files were joined.
func decode(file io.Reader) (io.Reader, error) {
	text := bufio.NewReader(file)
	if start, _ := text.Peek(2); bytes.Equal(start, []byte{0x1f, 0x8b}) {
		inflated, err := gzip.NewReader(text)
		if err != nil {
			return nil, err
		}
		text = bufio.NewReader(inflated)
	}
	start, err := text.Peek(4)
	if errors.Is(err, io.EOF) {
		return text, nil
	} else if err != nil {
		return nil, err
	}
	switch {
	case string(start) == "PK\x03\x04":
		return nil, errZip
	case start[0] == 0 && start[1] == 0:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM).NewDecoder().Reader(text), nil
	case start[2] == 0 && start[3] == 0:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM).NewDecoder().Reader(text), nil
	case start[0] == 0 || string(start[:2]) == "\xfe\xff":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Reader(text), nil
	case start[1] == 0 || string(start[:2]) == "\xff\xfe":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Reader(text), nil
	default:
		return text, nil
	}
}
