package delivery

import (
	"cmp"
	"context"
	"slices"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/ledger"
)

// load gathers what leased steps need in order to run. For events that this process has just received, and that
// tie with no other, it asks the database nothing.
func (d *dispatcher) load(ctx context.Context, leases []*lease) ([]step, error) {
	var (
		steps   = make([]step, len(leases))
		missing = db.ReadBodiesParams{MaxBytes: smallBody}
		hashes  = map[int64][]byte{}
		tied    []int64
	)
	for i, l := range leases {
		steps[i] = step{lease: l, previousAttributeHashes: hashes}
		tied = append(tied, l.tiedEvents()...)
		if e := d.w.Intake.Recent(l.EventID, l.QueuedAt); e != nil && l.BodySHA256 == nil {
			steps[i].event = db.LoadStepsRow{Key: e.Key, Tenant: e.Tenant, EventID: e.EventID, Type: e.Type, Entity: e.Entity, Origin: string(e.Origin)}
			steps[i].stored = &ledger.Stored{Headers: e.Headers, Body: e.Body}
			steps[i].passedFilter = l.Attempt == 1 && slices.Contains(e.Passed, l.route)
			continue
		}
		missing.EventIds, missing.Hashes = append(missing.EventIds, l.EventID), append(missing.Hashes, l.BodySHA256)
	}
	if len(missing.EventIds)+len(tied) == 0 {
		return steps, nil
	}

	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var (
		events []db.LoadStepsRow
		marked []db.LoadTrailsRow
		bodies = make(map[ledger.BodyKey]ledger.Stored, len(missing.EventIds))
	)
	statements := []db.Statement{
		db.PinnedPlans(ctx),
		func(q *db.Queries) (err error) { events, err = q.LoadSteps(ctx, missing.EventIds); return err },
		ledger.ReadStored(ctx, missing, bodies),
	}
	if len(tied) > 0 {
		statements = append(statements, func(q *db.Queries) (err error) { marked, err = q.LoadTrails(ctx, tied); return err })
	}
	err := db.Pipeline(ctx, d.w.Pool, statements...)
	for i := range steps {
		s := &steps[i]
		if at := slices.IndexFunc(events, func(e db.LoadStepsRow) bool { return e.ID == s.EventID }); at >= 0 && s.stored == nil {
			s.event = events[at]
			if stored, ok := bodies[ledger.BodyKey{EventID: s.EventID, SHA256: cmp.Or(string(s.BodySHA256), string(s.event.BodySHA256))}]; ok {
				s.stored = &stored
			}
		}
	}
	for _, event := range marked {
		hashes[event.ID] = event.Trail
	}
	return steps, err
}
