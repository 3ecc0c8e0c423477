package jq

import (
	"encoding/json"
	"strings"

	"github.com/itchyny/gojq"
	"github.com/tidwall/gjson"
)

// Decoding a whole body costs more than all else that is done before the answer, and most filters read a field or two.

// A reach is the parts of a value that an expression can see. Nil is all of it.
type reach map[string]reach

// reachOf errs towards all. It knows paths, literals and $event, joined by operators or piped onwards.
func reachOf(query *gojq.Query) reach {
	if r := (reach{}); r.addQuery(query) {
		return r
	}
	return nil
}

func (r reach) addQuery(q *gojq.Query) bool {
	switch {
	case len(q.FuncDefs) > 0 || len(q.Patterns) > 0:
		return false
	case q.Term != nil:
		return r.addTerm(q.Term)
	case q.Left == nil || q.Right == nil:
		return false
	}
	switch q.Op {
	case gojq.OpPipe: // The right sees only what the left gives.
		return r.addQuery(q.Left)
	case gojq.OpAnd, gojq.OpOr, gojq.OpAlt, gojq.OpEq, gojq.OpNe, gojq.OpGt, gojq.OpGe, gojq.OpLt, gojq.OpLe, gojq.OpAdd, gojq.OpSub, gojq.OpMul, gojq.OpDiv:
		return r.addQuery(q.Left) && r.addQuery(q.Right)
	default:
		return false
	}
}

func (r reach) addTerm(t *gojq.Term) bool {
	var names []string
	for _, suffix := range t.SuffixList {
		if suffix.Index == nil || suffix.Index.Name == "" { // An index that is computed sees the whole input.
			return false
		}
		names = append(names, suffix.Index.Name)
	}
	switch t.Type {
	case gojq.TermTypeIndex:
		r.addPath(append([]string{t.Index.Name}, names...))
		return t.Index.Name != ""
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return true
	case gojq.TermTypeString:
		return t.Str.Queries == nil
	case gojq.TermTypeFunc:
		return t.Func.Name == "$event"
	case gojq.TermTypeQuery:
		return r.addQuery(t.Query)
	default:
		return false
	}
}

func (r reach) addPath(names []string) {
	below, known := r[names[0]]
	switch {
	case len(names) == 1:
		r[names[0]] = nil
	case !known:
		r[names[0]] = reach{}
		r[names[0]].addPath(names[1:])
	case below != nil:
		below.addPath(names[1:])
	}
}

// decode gives valid JSON as encoding/json would, without the members that are out of reach.
func (r reach) decode(text string) (value any, err error) {
	object := gjson.Parse(text)
	if r == nil || !object.IsObject() {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		err = decoder.Decode(&value)
		return value, err
	}
	members := make(map[string]any, len(r))
	object.ForEach(func(key, member gjson.Result) bool {
		if below, reached := r[key.Str]; reached {
			members[key.Str], err = below.decode(member.Raw)
		}
		return err == nil
	})
	return members, err
}
