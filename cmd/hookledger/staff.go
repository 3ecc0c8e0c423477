package main

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/hookledger/hookledger/cmd/hookledger/app"
	"github.com/hookledger/hookledger/internal/staff"
)

type reasonFlag struct {
	Reason string `help:"Why, for the audit log."`
}

// withStaff serves the user and token commands, which need a database and no settings.
func (g *Globals) withStaff(ctx context.Context, use func(*staff.Service) error) error {
	return g.withServices(ctx, nil, func(s *app.Services) error { return use(s.Staff) })
}

// report says what has been done, unless it failed.
func (g *Globals) report(err error, format string, args ...any) error {
	if err == nil {
		g.printf(format, args...)
	}
	return err
}

func (g *Globals) printTable(rows [][]string) error {
	table := tabwriter.NewWriter(g.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		if _, err := fmt.Fprintln(table, strings.Join(row, "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}

func timeOrNever(at *time.Time) string {
	if at == nil {
		return "never"
	}
	return at.Local().Format(time.RFC3339)
}
