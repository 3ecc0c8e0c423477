package jq

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/itchyny/gojq"
)

// TimeLimit is how long an expression may run.
const TimeLimit = 100 * time.Millisecond

// ErrTooSlow is the error of an expression that was stopped.
var ErrTooSlow = fmt.Errorf("it ran for more than %s", TimeLimit)

// An Expression is compiled jq. It is safe for concurrent use.
type Expression struct {
	text  string
	code  *gojq.Code
	reach reach
	// aboutEvent says that it may name $event.
	aboutEvent bool
}

// Compile reads an expression. Its error gives the position of the fault.
func Compile(text string) (*Expression, error) {
	query, err := gojq.Parse(text)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		return nil, fmt.Errorf("%s: %w", position(text, syntax.Offset-len(syntax.Token)), err)
	} else if err != nil {
		return nil, err
	}
	code, err := gojq.Compile(query, gojq.WithVariables([]string{"$event"}))
	if err != nil {
		// The compiler gives no offset, but its message ends with the name that it does not know.
		name, _, _ := strings.Cut(err.Error()[strings.LastIndexByte(err.Error(), ' ')+1:], "/")
		return nil, fmt.Errorf("%s: %w", position(text, strings.Index(text, name)), err)
	}
	return &Expression{text: text, code: code, reach: reachOf(query), aboutEvent: strings.Contains(text, "$event")}, nil
}

func position(text string, offset int) string {
	before := text[:min(max(offset, 0), len(text))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", 1+strings.Count(before, "\n"), 1+utf8.RuneCountInString(line))
}

// String returns the expression as it was written, or nothing for nil.
func (e *Expression) String() string {
	if e == nil {
		return ""
	}
	return e.text
}

// Holds reports whether the expression gives any value other than false and null, as select would.
func (e *Expression) Holds(event *Event) (bool, error) {
	values, err := e.run(event, 1, func(value any) bool { return value != nil && value != false })
	return len(values) > 0, err
}

// Make returns the expression's one value as JSON of at most limit bytes. With asText, a string is returned bare.
func (e *Expression) Make(event *Event, limit int64, asText bool) ([]byte, error) {
	values, err := e.run(event, 2, func(any) bool { return true })
	switch {
	case err != nil:
		return nil, err
	case len(values) == 0:
		return nil, errors.New("it gave no value")
	case len(values) > 1:
		return nil, errors.New("it gave more than one value: put [ ] around it to send a list")
	}
	tooLarge := fmt.Errorf("it made more than max_body, which is %d bytes", limit)
	// A value can hold one part many times over, and be small in memory and vast as text.
	if roomAfter(values[0], limit) < 0 {
		return nil, tooLarge
	}
	if text, ok := values[0].(string); ok && asText {
		return []byte(text), nil
	}
	made, err := gojq.Marshal(values[0])
	if int64(len(made)) > limit {
		return nil, tooLarge
	}
	return made, err
}

// run returns the first few values that are wanted. A pause of the whole process can use up the time by itself, so an
// expression that runs out of it is given a second try.
func (e *Expression) run(event *Event, most int, wanted func(any) bool) (values []any, err error) {
	for range 2 {
		if values, err = e.runOnce(event, most, wanted); !errors.Is(err, ErrTooSlow) {
			break
		}
	}
	return values, err
}

func (e *Expression) runOnce(event *Event, most int, wanted func(any) bool) (values []any, err error) {
	var about map[string]any
	if e.aboutEvent {
		about = event.describe()
	}
	body := event.value(e.reach)
	ctx, cancel := context.WithTimeout(context.Background(), TimeLimit)
	defer cancel()
	for results := e.code.RunWithContext(ctx, body, about); len(values) < most; {
		value, more := results.Next()
		if !more {
			break
		}
		if err, failed := value.(error); failed && errors.Is(err, context.DeadlineExceeded) {
			return nil, ErrTooSlow
		} else if failed {
			return nil, err
		}
		if wanted(value) {
			values = append(values, value)
		}
	}
	return values, nil
}

// roomAfter takes the least that a value needs as JSON from room, and stops once that is used up.
func roomAfter(value any, room int64) int64 {
	switch value := value.(type) {
	case string:
		return room - int64(len(value))
	case []any:
		for i := 0; i < len(value) && room >= 0; i++ {
			room = roomAfter(value[i], room-1)
		}
	case map[string]any:
		for key, member := range value {
			if room = roomAfter(member, room-int64(len(key))-1); room < 0 {
				break
			}
		}
	}
	return room - 1
}
