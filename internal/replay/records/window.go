package records

import (
	"errors"
	"io"
	"slices"
)

const readSize = 64 << 10

var errTooLarge = errors.New("too large")

// window is the unread part of the text. A parser can look ahead in it and fail without having consumed anything.
type window struct {
	source io.Reader
	err    error
	unread []byte

	line int
	// indent is the width of the white space that starts the current line, and blank says that nothing else has come.
	indent   int
	blank    bool
	previous byte
}

// at returns the byte this far ahead, and false past the end.
func (w *window) at(offset int) (byte, bool) {
	for offset >= len(w.unread) && w.err == nil {
		have := len(w.unread)
		w.unread = slices.Grow(w.unread, readSize)
		var n int
		n, w.err = w.source.Read(w.unread[have:cap(w.unread)])
		w.unread = w.unread[:have+n]
	}
	if offset >= len(w.unread) {
		return 0, false
	}
	return w.unread[offset], true
}

func (w *window) startsWith(text string) bool {
	_, enough := w.at(len(text) - 1)
	return enough && string(w.unread[:len(text)]) == text
}

func (w *window) consume(n int) {
	for _, c := range w.unread[:n] {
		switch {
		case c == '\n' && w.previous == '\r':
		case c == '\n' || c == '\r':
			w.line, w.indent, w.blank = w.line+1, 0, true
		case w.blank && (c == ' ' || c == '\t'):
			w.indent++
		default:
			w.blank = false
		}
		w.previous = c
	}
	w.unread = w.unread[n:]
}

func (w *window) consumeLine() {
	for c, ok := w.at(0); ok && c != '\n' && c != '\r'; c, ok = w.at(0) {
		w.consume(1)
	}
}

// lookahead reads a window without consuming it, up to a limit.
type lookahead struct {
	window        *window
	offset, limit int
}

func (l *lookahead) Read(into []byte) (int, error) {
	if _, ok := l.window.at(l.offset); !ok {
		return 0, io.EOF
	}
	if l.offset >= l.limit {
		return 0, errTooLarge
	}
	n := copy(into, l.window.unread[l.offset:min(len(l.window.unread), l.limit)])
	l.offset += n
	return n, nil
}
