package records_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"

	"github.com/hookledger/hookledger/internal/replay/records"
)

// summary gives each record as its id and line, or "bad" and its line.
func summary(file string) (string, error) {
	reader, err := records.NewReader(iotest.OneByteReader(strings.NewReader(file)), 200, []string{"data", "orders"})
	var found []string
	for err == nil {
		var record records.Record
		if record, err = reader.Next(); err == nil && record.Problem != "" {
			found = append(found, fmt.Sprint("bad@", record.Line))
		} else if err == nil {
			found = append(found, fmt.Sprint(gjson.GetBytes(record.JSON, "id"), "@", record.Line))
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.Join(found, " "), err
}

func TestRecordsAreFoundInEveryLayoutAndABrokenOneCostsOnlyItself(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, want string }{
		"nothing":               {"", ""},
		"lines":                 {"{'id':1}\n\n  \n{'id':2}", "1@1 2@4"},
		"CRLF and CR":           {"{'id':1}\r\n\r\n{'id':2}\r{'id':3}", "1@1 2@3 3@4"},
		"comments and fences":   {"```json\n// exported today\n[\n  # {'id':9}\n  {'id':1}\n]\n```", "1@5"},
		"joined files":          {"\ufeff{'id':1}\n\ufeff{'id':2}", "1@1 2@2"},
		"indented":              {"{\n  'id': 1\n}\n{\n  'id': 2\n}\n", "1@1 2@4"},
		"not indented":          {"{\n'id': 1,\n'a': [\n{\n'id': 9\n}\n]\n}", "1@1"},
		"array":                 {"[\n  {'id':1},\n  {'id':2},\n]", "1@2 2@3"},
		"Stripe pages":          {"{'object':'list','data':[{'id':1}],'has_more':true}\n{'object':'list','data':[{'id':2}]}", "1@1 2@2"},
		"array of pages":        {"[{'data':[{'id':1}],'meta':{'a':[1]}},{'data':[]},{'orders':[{'id':2}]}]", "1@1 2@1"},
		"page over the limit":   {"{'data':[" + strings.Repeat(" ", 300) + "{'id':1}]}", "1@1"},
		"event holding a list":  {"{'id':1,'data':[{'id':9}]}\n{'data':{'id':9},'id':2}", "1@1 2@2"},
		"cut in a string":       {"{'id':1}\n{'id':'x\n{'id':3}", "1@1 bad@2 3@3"},
		"cut before a value":    {"{'id':1,'a':[\n{'id':2}\n{'id':3}", "bad@1 2@2 3@3"},
		"two bad lines":         {"{'id'\n{'id':}\n{'id':3}", "bad@1 bad@2 3@3"},
		"title":                 {"Exported events\n  {'id':1}\n42\n", "bad@1 1@2 bad@3"},
		"bad in one-line array": {"[{'id':1},{'id':x,'a':[{'id':9},{'id':9}]},{'id':3},7]", "1@1 bad@1 3@1 bad@1"},
		"bad in indented array": {"[\n  {\n    'a': [\n      {'id': 9\n    ]\n  },\n  {'id': 2}\n]", "bad@2 2@7"},
		"bad at array's end":    {"[\n  {'id':1},\n  {'id':\n]", "1@2 bad@3"},
		"array cut short":       {"[{'id':1},\n{'id':2}", "1@1 2@2 bad@2"},
		"too large":             {"{'id':'" + strings.Repeat("x", 200) + "'}\n{'id':2}", "bad@1 2@2"},
		"Windows-1252":          {"{'id':'caf\xe9'}\n{'id':2}", "bad@1 2@2"},
	} {
		if got, err := summary(strings.ReplaceAll(c.file, "'", `"`)); got != c.want || err != nil {
			t.Errorf("%s: got %q (%v), want %q", name, got, err, c.want)
		}
	}
}

func TestEveryEncodingGivesTheSameRecords(t *testing.T) {
	t.Parallel()
	const text, want = "{\"id\":\"é€😀\"}\r\n{\"id\":2}\r\n", "é€😀@1 2@2"
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		plain, _ := e.NewEncoder().String(text)
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		_, _ = io.WriteString(packer, plain)
		_ = packer.Close()
		for _, file := range []string{plain, packed.String()} {
			if got, err := summary(file); got != want || err != nil {
				t.Errorf("%v: got %q (%v), want %q", e, got, err, want)
			}
		}
		if _, err := summary(packed.String()[:packed.Len()-4]); err == nil {
			t.Errorf("%v: a gzip file that is cut short was read without an error", e)
		}
	}
}

func TestALineCutAnywhereLeavesItsNeighboursWhole(t *testing.T) {
	t.Parallel()
	const line = `{"id":2,"a":[{"b":"}\"]"},{"c":[1,{"d":null}]}],"e":{"f":true}}`
	rapid.Check(t, func(t *rapid.T) {
		cut := line[:rapid.IntRange(1, len(line)-1).Draw(t, "length")]
		if got, err := summary("{\"id\":1}\n" + cut + "\n{\"id\":3}\n{\"id\":4}\n"); got != "1@1 bad@2 3@3 4@4" || err != nil {
			t.Fatalf("around %s: got %q (%v)", cut, got, err)
		}
	})
}
