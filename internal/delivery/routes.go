package delivery

import (
	"context"
	"slices"

	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/fault"
	"github.com/hookledger/hookledger/internal/ledger"
	"github.com/hookledger/hookledger/internal/loop"
	"github.com/hookledger/hookledger/internal/route"
)

// routesOf returns today's routes for a stored event. It reads the body only if a filter needs it. Where that is gone,
// the type alone decides.
func (d *Actions) routesOf(ctx context.Context, source *config.Source, event ledger.Event) ([]*config.Route, error) {
	routes := route.ByType(source, event.Type)
	if !route.HasFilter(routes) {
		return routes, nil
	}
	body, err := d.ledger.Body(ctx, event.ID, nil)
	if fault.CodeOf(err) == fault.CodeGone {
		return routes, nil
	} else if err != nil {
		return nil, err
	}
	loop.Moved(ctx)
	return route.For(source, event.Identity(), body.Header, body.Bytes), nil
}

// Untaken returns those of a source's stored events that no route would take today, or not the one that is named.
func (d *Actions) Untaken(ctx context.Context, source *config.Source, eventIDs []int64, routeName string) (untaken []int64, err error) {
	events, err := d.ledger.Events(ctx, eventIDs)
	if err != nil {
		return nil, err
	}
	for _, event := range events {
		routes, err := d.routesOf(ctx, source, event)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(routes, func(r *config.Route) bool { return routeName == "" || r.Name == routeName }) {
			untaken = append(untaken, event.ID)
		}
	}
	return untaken, nil
}
