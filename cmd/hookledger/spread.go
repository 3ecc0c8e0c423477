package main

import (
	"context"
	"errors"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/hookledger/hookledger/cmd/hookledger/app"
	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/spread"
)

type spreadCommand struct{}

func (spreadCommand) Run(ctx context.Context, g *Globals) error {
	if g.DatabaseURL == "" {
		return spread.Missing("The private database has no Citus. Give a Citus coordinator with --database-url")
	}
	pool, err := db.Open(ctx, g.DatabaseURL, 1)
	if err != nil {
		return err
	}
	err = spread.Check(ctx, pool) // Before migrating, which is a change too.
	if pool.Close(); err != nil {
		return err
	}
	return g.withServices(ctx, nil, func(services *app.Services) error {
		moved, err := spread.Run(ctx, services.Pool, func(table string) {
			g.printf("Moving %s to the workers.\n", strings.ReplaceAll(table, "_", " "))
		})
		if err != nil && ctx.Err() != nil {
			return errors.New("stopped before the end; the ledger is whole, and this command can be run again")
		} else if err != nil {
			return err
		}
		if moved == 0 {
			g.printf("The ledger is spread already.\n")
		} else {
			g.printf("The ledger is spread. Restart each running hookledger in turn, so that it opens fewer connections to the workers.\n")
			if err := audit.Record(ctx, services.Pool, audit.Entry{Actor: audit.CommandLine, Action: "storage.spread", Target: "bodies and search terms"}); err != nil {
				return err
			}
		}
		measured, err := services.Retention.Storage(ctx)
		for _, worker := range measured.Workers {
			if worker.Problem != "" {
				g.printf("  %s does not answer: %s\n", worker.Address, worker.Problem)
			} else {
				g.printf("  %s holds %s.\n", worker.Address, humanize.IBytes(uint64(worker.Bytes)))
			}
		}
		return err
	})
}
