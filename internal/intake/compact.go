package intake

import (
	"context"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/pack"
)

// Compact reports whether new rows may take their smaller forms. In a rollout they may not, for as long as a release
// that cannot read them is running.
func (in *Intake) Compact() bool { return !in.besideOlder.Load() }

// LookForOlderReleases decides what Compact says.
func (in *Intake) LookForOlderReleases(ctx context.Context) error {
	running, err := db.New(in.pool).OlderReleaseMayRun(ctx)
	if err != nil {
		return fmt.Errorf("looking for processes of an older release: %w", err)
	}
	in.besideOlder.Store(running)
	return nil
}

// Outlasting is the loop that notices when the last of them has gone.
func (in *Intake) Outlasting() loop.Loop {
	return loop.Loop{Name: "looking for older releases", Every: 2 * time.Second, Round: func(ctx context.Context) error {
		if in.Compact() {
			return nil
		}
		return in.LookForOlderReleases(ctx)
	}}
}

// A storedForm is what a row of hookledger.bodies holds of a copy.
type storedForm struct {
	headers, content []byte
	// unpackedSize is negative if content is the body itself.
	unpackedSize int32
}

func (in *Intake) storedForm(headers, body []byte) storedForm {
	if in.Compact() {
		if packed := pack.Pack(headers, body); packed != nil {
			return storedForm{headers: []byte{}, content: packed, unpackedSize: int32(len(headers) + len(body))}
		}
	}
	return storedForm{headers: headers, content: body, unpackedSize: -1}
}
