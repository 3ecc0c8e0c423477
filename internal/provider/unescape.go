package provider

import (
	"encoding/hex"
	"strings"
)

// Raw undoes Storable. Text that Storable did not make is returned as it is.
func Raw(stored string) string {
	const mark = "\ufffd"
	var raw strings.Builder
	for {
		before, after, found := strings.Cut(stored, mark)
		raw.WriteString(before)
		if !found {
			return raw.String()
		}
		if escaped, err := hex.DecodeString(after[:min(2, len(after))]); err == nil && len(escaped) == 1 {
			raw.WriteByte(escaped[0])
			stored = after[2:]
			continue
		}
		raw.WriteString(mark)
		stored = strings.TrimPrefix(after, mark)
	}
}
