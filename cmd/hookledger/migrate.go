package main

import (
	"context"

	"github.com/hookledger/hookledger/cmd/hookledger/app"
)

type migrateCommand struct{}

func (migrateCommand) Run(ctx context.Context, g *Globals) error {
	return g.withServices(ctx, nil, func(*app.Services) error {
		g.printf("The schema is up to date.\n")
		return nil
	})
}
