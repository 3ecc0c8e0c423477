package records

import (
	"fmt"
	"math"
)

// skip passes over something unreadable and reports it. Brackets cannot be trusted inside a broken record, so layout
// decides too: it ends where its brackets balance between two members of a list, or else before the next line that
// opens an object no deeper than it began.
func (r *Reader) skip(problem string) Record {
	text := &r.text
	first, last, indent := text.line, text.line, text.indent
	if !text.startsWith("{") && len(r.lists) == 0 {
		indent = math.MaxInt // Stray text says nothing of how the records are laid out.
	}
	var nesting brackets
	for skipped := 0; ; skipped++ {
		c, ok := text.at(0)
		if !ok {
			r.lists = nil // This report covers the missing end too.
			break
		}
		if skipped > 0 && text.blank && r.resumesAt(c, indent) {
			break
		}
		if skipped > 0 && len(r.lists) > 0 && nesting.balanced() && (c == ']' || (c == ',' && r.objectFollows())) {
			break
		}
		if !isSpace(c) {
			last = text.line
		}
		nesting.note(c)
		text.consume(1)
	}
	if last > first {
		problem += fmt.Sprintf("; skipped through line %d", last)
	}
	return Record{Line: first, Problem: problem}
}

// resumesAt tells whether a line that starts with c lies outside a broken record that began at this indent.
func (r *Reader) resumesAt(c byte, indent int) bool {
	if c == ']' {
		return len(r.lists) > 0 && r.text.indent < max(indent, 1)
	}
	return (c == '{' || c == '[') && r.text.indent <= indent
}

func (r *Reader) objectFollows() bool {
	for offset := 1; offset < readSize; offset++ {
		if c, _ := r.text.at(offset); !isSpace(c) {
			return c == '{'
		}
	}
	return false
}

// brackets follows nesting through text that may not be JSON.
type brackets struct {
	depth           int
	quoted, escaped bool
}

func (b *brackets) balanced() bool { return b.depth <= 0 && !b.quoted }

func (b *brackets) note(c byte) {
	switch {
	case c == '\n' || c == '\r':
		b.quoted, b.escaped = false, false // No JSON string spans lines.
	case b.escaped:
		b.escaped = false
	case b.quoted:
		b.quoted, b.escaped = c != '"', c == '\\'
	case c == '"':
		b.quoted = true
	case c == '{' || c == '[':
		b.depth++
	case c == '}' || c == ']':
		b.depth--
	}
}
