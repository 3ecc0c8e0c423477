package db

import (
	"strings"
	"unicode/utf8"
)

// Text returns foreign text as a text column can hold it: with U+FFFD for NUL and for invalid UTF-8, and cut to at most
// maxBytes on a character boundary.
func Text(foreign string, maxBytes int) string {
	foreign = foreign[:min(len(foreign), maxBytes+utf8.UTFMax)]
	text := strings.ReplaceAll(strings.ToValidUTF8(foreign, "\uFFFD"), "\x00", "\uFFFD")
	if len(text) <= maxBytes {
		return text
	}
	for !utf8.RuneStart(text[maxBytes]) {
		maxBytes--
	}
	return text[:maxBytes]
}
