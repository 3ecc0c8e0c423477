package intake

import (
	"bytes"
	"context"
	"slices"

	"github.com/hookledger/hookledger/internal/db"
)

// claimParams turns claims with distinct keys into the columns of one statement. Positions count from one, as SQL's do.
func claimParams(claims []*claim) db.ClaimEventsParams {
	p := db.ClaimEventsParams{
		Keys:          column(claims, func(c *claim) []byte { return c.key }),
		Sources:       column(claims, func(c *claim) string { return c.Source.ID }),
		Tenants:       column(claims, func(c *claim) string { return c.Identity.Tenant }),
		EventIds:      column(claims, func(c *claim) string { return c.Identity.EventID }),
		Types:         column(claims, func(c *claim) string { return c.Identity.Type }),
		Entities:      column(claims, func(c *claim) string { return c.Identity.Entity }),
		EntityTerms:   column(claims, func(c *claim) int64 { return c.entityTerm }),
		EntityKeys:    column(claims, func(c *claim) []byte { return c.entityKey }),
		Versions:      column(claims, func(c *claim) int64 { return c.Identity.Version }),
		Versioned:     column(claims, func(c *claim) bool { return c.Identity.Versioned }),
		VersionIsTime: column(claims, func(c *claim) bool { return c.Identity.VersionIsTime }),
		OrderRules:    column(claims, func(c *claim) int16 { return c.Source.OrderRuleNumber }),
		Phases:        column(claims, func(c *claim) int16 { return int16(c.Identity.Phase) }),
		Origins:       column(claims, func(c *claim) string { return string(c.Origin) }),
		Routings:      column(claims, func(c *claim) string { return string(c.routing) }),
		APIVersions:   column(claims, func(c *claim) string { return c.Identity.APIVersion }),
		Unreadable:    column(claims, func(c *claim) string { return c.Identity.Unreadable }),
		Hashes:        column(claims, func(c *claim) []byte { return c.sha256[:] }),
		Fingerprints:  column(claims, func(c *claim) []byte { return c.Identity.Fingerprint[:] }),
		Trails:        column(claims, func(c *claim) []byte { return c.Identity.PreviousAttributeHashes }),
		ReplayIds:     column(claims, func(c *claim) int64 { return c.ReplayID }),
		IncludeStale:  column(claims, func(c *claim) bool { return c.IncludeStale }),
		Headers:       column(claims, func(c *claim) []byte { return c.stored.headers }),
		ContentSizes:  column(claims, func(c *claim) int32 { return int32(len(c.stored.content)) }),
		UnpackedSizes: column(claims, func(c *claim) int32 { return c.stored.unpackedSize }),
		// One value, because an array of bodies would be copied several times over on each side.
		Contents: bytes.Join(column(claims, func(c *claim) []byte { return c.stored.content }), nil),
	}
	if p.Contents == nil {
		p.Contents = []byte{} // Nil would be NULL.
	}
	start := int32(1)
	for i, c := range claims {
		position := int32(i + 1)
		p.KeyOrder, p.ContentStarts = append(p.KeyOrder, position), append(p.ContentStarts, start)
		start += p.ContentSizes[i]
		for range c.routes {
			p.WorkPositions = append(p.WorkPositions, position)
		}
		c.appendWork(&p.WorkRoutes, &p.WorkDestinations, &p.WorkCreateWaitMs)
	}
	slices.SortFunc(p.KeyOrder, func(a, b int32) int { return bytes.Compare(p.Keys[a-1], p.Keys[b-1]) })
	return p
}

func (c *claim) params() db.ClaimOneEventParams {
	id := &c.Identity
	p := db.ClaimOneEventParams{
		Key: c.key, Source: c.Source.ID, Tenant: id.Tenant, EventID: id.EventID, Type: id.Type, Entity: id.Entity, EntityTerm: c.entityTerm, EntityKey: c.entityKey,
		Version: id.Version, Versioned: id.Versioned, VersionIsTime: id.VersionIsTime, OrderRule: c.Source.OrderRuleNumber, Phase: int16(id.Phase),
		Origin: string(c.Origin), Routing: string(c.routing), APIVersion: id.APIVersion, Unreadable: id.Unreadable,
		Hash: c.sha256[:], Fingerprint: id.Fingerprint[:], Trail: id.PreviousAttributeHashes, ReplayID: c.ReplayID, IncludeStale: c.IncludeStale,
		Headers: c.stored.headers, Content: c.stored.content, UnpackedSize: c.stored.unpackedSize,
	}
	c.appendWork(&p.WorkRoutes, &p.WorkDestinations, &p.WorkCreateWaitMs)
	return p
}

// appendWork adds a delivery for each of the claim's routes.
func (c *claim) appendWork(routes, destinations *[]string, createWaitMs *[]int64) {
	for _, route := range c.routes {
		*routes, *destinations = append(*routes, route.ID), append(*destinations, route.StepIDs[0])
		*createWaitMs = append(*createWaitMs, createWait(route, c.entityKey, c.Identity.Phase))
	}
}

// claiming is the statement that stores claims with distinct keys, and says which of them won.
func claiming(ctx context.Context, claims []*claim, won *[]db.ClaimEventsRow) db.Statement {
	if len(claims) > 1 {
		params := claimParams(claims)
		return func(q *db.Queries) (err error) { *won, err = q.ClaimEvents(ctx, params); return err }
	}
	params := claims[0].params()
	return func(q *db.Queries) error {
		rows, err := q.ClaimOneEvent(ctx, params)
		for _, row := range rows {
			*won = append(*won, db.ClaimEventsRow(row))
		}
		return err
	}
}

func column[T any](claims []*claim, value func(*claim) T) []T {
	values := make([]T, len(claims))
	for i, c := range claims {
		values[i] = value(c)
	}
	return values
}
