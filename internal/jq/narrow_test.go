package jq

import (
	"fmt"
	"testing"
)

func TestReadingOnlyPartOfABodyChangesNoResult(t *testing.T) {
	bodies := []string{
		`{"a":{"b":5,"c":"x","d":[1,2]},"k":"b","n":1.50}`, `{"a":{"b":1},"a":{"c":2,"\u0062":12345678901234567890}}`,
		`{"a":"text","n":null}`, `{"a":[1]}`, `[1]`, `7`, `not JSON`, ``, ` {} `,
	}
	for text, narrowed := range map[string]bool{
		`.a.b >= 5`: true, `.a.b > 1 and (.a.c == "x" or .n // false)`: true, `.a.b + .n`: true, `.a.b == 5 and (.a | length) == 3`: true,
		`(.a | keys) == .a.d`: true, `.a | .[.c]`: true, `$event.type == "t" and .k`: true, `(.a).c`: true, `.a.d | any(. > 1)`: true,
		`.`: false, `.a[.k]`: false, `.["a"]`: false, `."a".b`: false, `.a as $a | .n`: false, `"\(.k)"`: false, `keys`: false, `.a.b = 1`: false,
		`def f: .k; f`: false, `.a.b?`: false, `[.a, .k]`: false, `..`: false, `.a.d[]`: false, `$event.headers[.k]`: false, `. | .a`: false,
	} {
		e, err := Compile(text)
		if err != nil || (e.reach != nil) != narrowed {
			t.Fatalf("%s reaches %v: %v", text, e.reach, err)
		}
		whole := *e
		whole.reach = nil
		for _, body := range bodies {
			result := func(e *Expression) string {
				return fmt.Sprint(e.run(&Event{Type: "t", Body: []byte(body)}, 9, func(any) bool { return true }))
			}
			if got, want := result(e), result(&whole); got != want {
				t.Errorf("%s of %s is %s, want %s", text, body, got, want)
			}
		}
	}
}
