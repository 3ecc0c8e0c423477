package delivery

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/provider"
	"github.com/hookledger/hookledger/internal/route"
)

// A Plan says what accepting a conflicting copy would do now.
type Plan struct {
	// WhyUnsent is set when no route would take the copy.
	WhyUnsent string
	// SkippedAt are the destinations where a route would skip it as stale.
	SkippedAt []string
	// GoesBack says that its version is older than that of the copy that it replaces, which then no longer counts.
	GoesBack bool

	// accepted is event as the copy describes it.
	event, accepted ledger.Event
	identity        provider.Identity
	routes          []*config.Route
	routing         ledger.Routing
}

// Routes names the routes that would take the copy.
func (p Plan) Routes() []string {
	names := make([]string, len(p.routes))
	for i, r := range p.routes {
		names[i] = r.Name
	}
	return names
}

// PlanAcceptance reads a copy as it would be read if it had come first.
func (d *Actions) PlanAcceptance(ctx context.Context, eventID int64, hash []byte) (p Plan, err error) {
	if p.event, err = d.ledger.Event(ctx, eventID); err != nil {
		return p, err
	}
	source := d.settings.Load().SourceByID(p.event.SourceID)
	if source == nil {
		return p, fault.Conflict("source %s is no longer configured, so this copy cannot be read: put the source back, or dismiss the copy", p.event.Source)
	}
	body, err := d.ledger.Body(ctx, eventID, hash)
	if fault.CodeOf(err) == fault.CodeNotFound {
		return p, fault.Conflict("event %d has no open conflict with that hash", eventID)
	} else if err != nil {
		return p, err
	}
	p.identity, p.accepted = source.Sender.Identify(body.Header, body.Bytes), p.event
	a := &p.accepted
	a.BodySHA256, a.Entity, a.OrderRule = hash, p.identity.Entity, source.OrderRuleNumber
	a.Version, a.Versioned, a.Phase = p.identity.Version, p.identity.Versioned, p.identity.Phase
	p.GoesBack = a.Entity != "" && a.Entity == p.event.Entity && a.OrderRule == p.event.OrderRule && compareVersions(*a, p.event) < 0

	if source.Mode == config.Record {
		p.routing, p.WhyUnsent = ledger.Recorded, fmt.Sprintf(`source %s has mode = "record"`, source.Name)
		return p, nil
	}
	readable := p.identity
	readable.Unreadable = "" // Somebody has looked at it.
	if p.routing, p.routes = ledger.Routed, route.For(source, readable, body.Header, body.Bytes); len(p.routes) == 0 {
		p.routing, p.WhyUnsent = ledger.Unrouted, fmt.Sprintf("no route of %s takes the type %q", source.Name, p.identity.Type)
		if len(route.ByType(source, p.identity.Type)) > 0 {
			p.WhyUnsent = fmt.Sprintf("it passes the filter of no route of %s", source.Name)
		}
	}
	p.SkippedAt, err = d.skippedAt(ctx, p, body)
	return p, err
}

// skippedAt judges the copy as a worker would.
func (d *Actions) skippedAt(ctx context.Context, p Plan, body ledger.Body) (destinations []string, err error) {
	marks, err := marksOfOthers(ctx, d.pool, p.accepted)
	if err != nil {
		return nil, err
	}
	for _, mark := range marks {
		skips := func(r *config.Route) bool { return r.SkipStale && slices.Contains(r.StepIDs, mark.Destination) }
		if mark.Succeeded == nil || !slices.ContainsFunc(p.routes, skips) {
			continue
		}
		newest, err := d.ledger.Event(ctx, mark.Succeeded[markEvent])
		if err != nil && fault.CodeOf(err) != fault.CodeNotFound { // History may have expired.
			return nil, err
		}
		a := p.accepted
		s := step{
			lease:  &lease{LeaseStepsRow: db.LeaseStepsRow{EventID: a.ID, Version: a.Version, Versioned: a.Versioned, Phase: int16(a.Phase), OrderRule: a.OrderRule}},
			header: body.Header, body: body.Bytes, previousAttributeHashes: map[int64][]byte{newest.ID: newest.PreviousAttributeHashes},
		}
		if s.olderThan(mark.Succeeded) {
			destinations = append(destinations, d.settings.Load().Names.Destinations.Name(mark.Destination))
		}
	}
	slices.Sort(destinations)
	return destinations, nil
}

func marksOfOthers(ctx context.Context, on db.Batcher, e ledger.Event) ([]db.MarksOfOtherEventsRow, error) {
	if e.Entity == "" {
		return nil, nil
	}
	return db.Pinned(ctx, on, func(q *db.Queries) ([]db.MarksOfOtherEventsRow, error) {
		return q.MarksOfOtherEvents(ctx, db.MarksOfOtherEventsParams{
			EntityTerm: ledger.Term(e.Entity), Entity: e.Entity, Source: e.SourceID, Tenant: e.Tenant, EventID: e.ID, OrderRule: e.OrderRule,
		})
	})
}

// replaceEvent makes the event's row describe the copy, and has it indexed again.
func (p Plan) replaceEvent(ctx context.Context, tx pgx.Tx) error {
	id, old, now := p.identity, p.event, p.accepted
	params := db.ReplaceEventParams{
		ID: now.ID, BodySHA256: now.BodySHA256, Fingerprint: id.Fingerprint[:], Type: id.Type, Entity: id.Entity, Routing: string(p.routing),
		APIVersion: id.APIVersion, Versioned: id.Versioned, Version: id.Version, VersionIsTime: id.VersionIsTime, Phase: int16(id.Phase),
		Trail: id.PreviousAttributeHashes, OrderRule: now.OrderRule,
	}
	if id.Entity != "" {
		params.EntityTerm = ledger.Term(id.Entity)
	}
	q := db.New(tx)
	if err := q.ReplaceEvent(ctx, params); err != nil {
		return fmt.Errorf("replacing event %d: %w", now.ID, err)
	}
	if old.Entity == now.Entity && compareVersions(old, now) == 0 {
		return nil
	}
	// The replaced copy's version no longer counts, or a wrong one would make its entity's later events stale.
	others, err := marksOfOthers(ctx, tx, old)
	if err != nil {
		return err
	}
	forgotten, err := q.ForgetMarksOfEvent(ctx, db.ForgetMarksOfEventParams{EntityKey: old.EntityKey(), EventID: old.ID})
	for _, mark := range others {
		if err == nil && slices.Contains(forgotten, mark.Destination) {
			err = q.RestoreMark(ctx, db.RestoreMarkParams{EntityKey: old.EntityKey(), Destination: mark.Destination, Sent: mark.Sent, Succeeded: mark.Succeeded})
		}
	}
	return err
}
