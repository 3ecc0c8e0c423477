package ledger

import (
	"bytes"
	"context"
	"fmt"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/provider"
)

// UnknownDifference is the verdict on two bodies whose hashes differ, when too little is left to say how.
const UnknownDifference provider.Difference = "unknown"

// A Side is one of two copies that are compared.
type Side struct {
	Copy
	// Body is nil once it is pruned.
	Body *Body
}

// A Comparison says how two copies differ.
type Comparison struct {
	A, B       Side
	Difference provider.Difference
	// Changes is empty unless both bodies are kept.
	Changes []provider.Change
}

// Compare compares any two copies, of one event or of two. Without their bodies it still judges from what is kept for
// ever: hashes, the verdicts on receipts, and the fingerprint of each event's first copy.
func (l *Ledger) Compare(ctx context.Context, a, b Copy) (Comparison, error) {
	c := Comparison{A: Side{Copy: a}, B: Side{Copy: b}}
	for _, side := range []*Side{&c.A, &c.B} {
		if body, err := l.Body(ctx, side.Event.ID, side.BodySHA256); err == nil {
			side.Body = &body
		} else if fault.CodeOf(err) != fault.CodeGone {
			return Comparison{}, err
		}
	}
	sender, err := l.senderOf(a.Event.Source)
	if err != nil {
		return Comparison{}, err
	}
	if c.A.Body != nil && c.B.Body != nil {
		c.Changes = sender.Changes(c.A.Body.Header, c.A.Body.Bytes, c.B.Body.Header, c.B.Body.Bytes)
	}
	c.Difference, err = l.verdict(ctx, sender, c.A, c.B)
	return c, err
}

func (l *Ledger) verdict(ctx context.Context, sender *provider.Sender, a, b Side) (provider.Difference, error) {
	sameEvent := a.Event.ID == b.Event.ID
	switch {
	case bytes.Equal(a.BodySHA256, b.BodySHA256):
		return provider.Identical, nil
	case sameEvent && a.likeFirst() && b.likeFirst():
		return provider.Formatting, nil
	case sameEvent && a.likeFirst():
		return b.Difference, nil
	case sameEvent && b.likeFirst():
		return a.Difference, nil
	}
	var prints [2]provider.Fingerprint
	for i, side := range []Side{a, b} {
		switch {
		case side.Body != nil:
			prints[i] = sender.Fingerprint(side.Body.Header, side.Body.Bytes)
		case side.likeFirst():
			stored, err := db.New(l.pool).FingerprintOfEvent(ctx, side.Event.ID)
			if err != nil {
				return "", fmt.Errorf("reading the fingerprint of event %d: %w", side.Event.ID, err)
			}
			copy(prints[i][:], stored)
		default:
			return UnknownDifference, nil
		}
	}
	return provider.Compare(prints[0], prints[1]), nil
}

// likeFirst reports whether the copy decodes to the same values as its event's first, and so shares its fingerprint.
func (c Copy) likeFirst() bool {
	return c.Difference == provider.First || c.Difference == provider.Formatting
}

// senderOf falls back, for a source that has left the settings, on a sender that takes no field for volatile.
func (l *Ledger) senderOf(source string) (*provider.Sender, error) {
	if configured := l.settings.Load().Sources[source]; configured != nil {
		return configured.Sender, nil
	}
	return provider.New(provider.Spec{Provider: "standard"})
}
