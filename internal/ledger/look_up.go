package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"maps"
	"net/http"
	"slices"

	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/payload"
)

// A Lookup says whether the ledger has received a body.
type Lookup struct {
	// SHA256 is of the bytes that were found, or else of those given.
	SHA256 []byte
	// Copies have those bytes.
	Copies []Copy
	// Respaced says that the bytes were found only with other line ends, or another last line end.
	Respaced bool

	// With no Copies, Namesake is an event whose id the body bears, and Changes lead from its first copy to the body.
	Namesake *Event
	Changes  []payload.Change
	// Pruned says that Namesake's body is gone, so no Changes can be listed.
	Pruned bool
}

// LookUp looks for a body's bytes. Browsers and editors change line ends unasked, so it tries those forms too.
func (l *Ledger) LookUp(ctx context.Context, body []byte) (Lookup, error) {
	namesakes, err := l.namesakes(ctx, body)
	if err != nil {
		return Lookup{}, err
	}
	hashes := respacedHashes(body)
	for i, hash := range hashes {
		copies, err := l.copiesWithHash(ctx, hash)
		if err == nil && len(copies) == 0 {
			// On a spread ledger, a later copy's hash can show a moment after its receipt.
			copies, err = l.copiesAmong(ctx, namesakes, hash)
		}
		if err != nil || len(copies) > 0 {
			return Lookup{SHA256: hash, Copies: copies, Respaced: i > 0}, err
		}
	}
	lookup := Lookup{SHA256: hashes[0]}
	if len(namesakes) == 0 {
		return lookup, nil
	}
	lookup.Namesake = &namesakes[0]
	first, err := l.Body(ctx, lookup.Namesake.ID, nil)
	if lookup.Pruned = fault.CodeOf(err) == fault.CodeGone; lookup.Pruned {
		return lookup, nil
	} else if err != nil {
		return Lookup{}, err
	}
	lookup.Changes = l.comparerOf(lookup.Namesake.Source).Changes(payload.Read(first.Header, first.Bytes), payload.Read(first.Header, body))
	return lookup, nil
}

// namesakes returns the events whose id the body bears, as each source would read it without headers.
func (l *Ledger) namesakes(ctx context.Context, body []byte) ([]Event, error) {
	var found []Event
	sources := l.settings.Load().Sources
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		identity := sources[name].Sender.Identify(http.Header{}, body)
		page, err := l.List(ctx, Filter{Source: name, EventID: identity.EventID, Limit: maxHolders})
		if err != nil {
			return nil, err
		}
		found = append(found, page.Events...)
	}
	return found, nil
}

// respacedHashes returns the hash of body, and then of its other forms.
func respacedHashes(body []byte) [][]byte {
	var hashes [][]byte
	add := func(form []byte, end string) {
		hash := sha256.New()
		hash.Write(form)
		hash.Write([]byte(end))
		if sum := hash.Sum(nil); !slices.ContainsFunc(hashes, func(h []byte) bool { return bytes.Equal(h, sum) }) {
			hashes = append(hashes, sum)
		}
	}
	add(body, "")
	plain := bytes.ReplaceAll(body, []byte("\r\n"), []byte("\n"))
	add(plain, "")
	for _, end := range []string{"\n", "\r\n"} {
		lines := bytes.ReplaceAll(bytes.TrimRight(plain, "\n"), []byte("\n"), []byte(end))
		add(lines, "")
		add(lines, end)
	}
	return hashes
}
