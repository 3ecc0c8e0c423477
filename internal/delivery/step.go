package delivery

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/hookledger/hookledger/internal/archive"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/pack"
)

const (
	// Bodies up to smallBody come with their batch. Larger ones are read singly, within a budget per destination.
	smallBody     = 64 << 10
	bigBodyBudget = 64 << 20
	// archivedBodyGuess is set aside for a body that is no longer in the database, until the archive tells its size.
	archivedBodyGuess = 1 << 20
	giveBackDelay     = time.Second
)

// A step is a lease with all that is needed to run it.
type step struct {
	*lease
	event db.LoadStepsRow
	// stored is nil for a body that has left the database.
	stored *ledger.Stored
	header http.Header
	body   []byte
	// shaped is what the destination's body expression made of it.
	shaped []byte
	stale  bool
	// passedFilter says that this very filter held when the event arrived, a moment ago.
	passedFilter bool
	// previousAttributeHashes are those of the marked events that it ties with, by their ids.
	previousAttributeHashes map[int64][]byte
}

// StepKey returns the idempotency key of an event's step. Applications store it, so its making never changes.
func StepKey(eventKey []byte, destinationID string, generation int32) string {
	parts := binary.BigEndian.AppendUint32(make([]byte, 0, 96), uint32(generation))
	parts = append(append(append(parts, byte(len(eventKey))), eventKey...), destinationID...)
	sum := sha256.Sum256(parts)
	return "hl_" + hex.EncodeToString(sum[:16])
}

func (s *step) key() string { return StepKey(s.event.Key, s.destination.ID, s.Generation) }

// start runs each of a batch of leases in a goroutine of its own. Every lease yields exactly one result.
func (d *dispatcher) start(ctx context.Context, leases []*lease) {
	steps, err := d.load(ctx, leases)
	if err != nil {
		d.w.Log.Warn("leased steps are given back", "destination", d.name(), "error", err)
	}
	for i, l := range leases {
		if err != nil {
			d.results <- l.givenBack()
			continue
		}
		go func() {
			d.results <- d.w.leases.whileHeld(ctx, l, func(ctx context.Context) result { return d.runStep(ctx, &steps[i]) })
		}()
	}
}

func (d *dispatcher) runStep(ctx context.Context, s *step) result {
	switch {
	case slices.Contains(s.Done, d.id): // Its route has lost the steps that were left.
		return s.through(attempt{})
	case s.source == nil:
		return s.failed(unsent("its source is no longer configured", "source "+d.w.Settings.Load().Names.Sources.Name(s.Source)+" is no longer configured"))
	}
	release, err := d.readBody(ctx, s)
	switch {
	case fault.CodeOf(err) == fault.CodeGone:
		r := s.failed(unsent("the body was pruned", err.Error()))
		r.status = ledger.Dead
		return r
	case errors.Is(err, pack.ErrDamaged):
		return s.failed(unsent(pack.ErrDamaged.Error(), err.Error()))
	case ctx.Err() != nil, err != nil && s.stored != nil:
		return s.givenBack()
	case err != nil:
		return s.failed(unsent("the archive cannot be read", err.Error()))
	}
	defer release()

	s.stale = s.olderThan(s.Sent)
	if s.route.SkipStale && !s.IncludeStale && s.olderThan(s.Succeeded) {
		return s.skipped()
	}
	switch r, ended := s.shape(d.w.Settings.Load().Server.MaxBody); {
	case ended:
		return r
	case d.w.leases.mayHaveLapsed(s.lease): // Sending now could put older state after another worker's newer.
		return s.givenBack()
	case s.destination.Function != "":
		return d.callInLane(ctx, s)
	}
	return s.after(ctx, d.http.call(ctx, s))
}

// readBody gives the step its body, and returns what frees the memory set aside for it.
func (d *dispatcher) readBody(ctx context.Context, s *step) (release func(), err error) {
	if s.stored != nil && s.stored.Body != nil {
		s.header, s.body = ledger.DecodeHeaders(s.stored.Headers), s.stored.Body
		return func() {}, nil
	}
	if s.stored != nil {
		return d.readWithin(ctx, s, int64(s.stored.Size), archive.AnySize)
	}
	// It holds nothing while it waits for the larger amount, so two such steps cannot wait for each other.
	release, err = d.readWithin(ctx, s, archivedBodyGuess, archivedBodyGuess)
	if large, ok := errors.AsType[*archive.TooLargeError](err); ok {
		return d.readWithin(ctx, s, large.Size, archive.AnySize)
	}
	return release, err
}

// readWithin waits for size bytes of the budget, or all of it, and reads the body unless it is archived and over limit.
func (d *dispatcher) readWithin(ctx context.Context, s *step, size, limit int64) (release func(), err error) {
	size = min(size, bigBodyBudget)
	if err := d.bigBodies.Acquire(ctx, size); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	body, err := d.w.Ledger.BodyWithin(ctx, s.EventID, s.BodySHA256, limit)
	if err != nil {
		d.bigBodies.Release(size)
		return nil, err
	}
	s.header, s.body = body.Header, body.Bytes
	return func() { d.bigBodies.Release(size) }, nil
}
