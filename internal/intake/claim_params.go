package intake

import (
	"bytes"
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
		Contents:      joinContents(claims),
	}
	if p.Contents == nil {
		p.Contents = []byte{} // Nil would be NULL.
	}
	start := int32(1)
	for i, c := range claims {
		position := int32(i + 1)
		p.KeyOrder, p.ContentStarts = append(p.KeyOrder, position), append(p.ContentStarts, start)
		start += p.ContentSizes[i]
		for _, route := range c.routes {
			p.WorkPositions = append(p.WorkPositions, position)
			p.WorkRoutes = append(p.WorkRoutes, route.ID)
			p.WorkDestinations = append(p.WorkDestinations, route.StepIDs[0])
			p.WorkCreateWaitMs = append(p.WorkCreateWaitMs, createWait(route, c.entityKey, c.Identity.Phase))
		}
	}
	slices.SortFunc(p.KeyOrder, func(a, b int32) int { return bytes.Compare(p.Keys[a-1], p.Keys[b-1]) })
	return p
}

// joinContents makes one value, because an array of bodies would be copied several times over on each side.
func joinContents(claims []*claim) []byte {
	if len(claims) == 1 {
		return claims[0].stored.content // It may be very large, and Join would copy it.
	}
	return bytes.Join(column(claims, func(c *claim) []byte { return c.stored.content }), nil)
}

func column[T any](claims []*claim, value func(*claim) T) []T {
	values := make([]T, len(claims))
	for i, c := range claims {
		values[i] = value(c)
	}
	return values
}
