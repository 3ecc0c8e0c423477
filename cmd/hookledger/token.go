package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/config"
	"github.com/hookledger/hookledger/internal/staff"
)

type tokenCommand struct {
	Add    tokenAddCommand    `cmd:"" help:"Make a token, and print it this once."`
	List   tokenListCommand   `cmd:"" help:"List the tokens."`
	Revoke tokenRevokeCommand `cmd:"" help:"End a token at once."`
}

type tokenAddCommand struct {
	Name    string     `arg:"" help:"What the audit log will call it."`
	Role    staff.Role `required:"" enum:"support,operator,admin" help:"One of: ${enum}."`
	Expires string     `placeholder:"AGE" help:"How long it works, such as 12h or 90d. Default: until it is revoked."`
}

func (c tokenAddCommand) Run(ctx context.Context, g *Globals) (err error) {
	var lifetime time.Duration
	if c.Expires != "" {
		if lifetime, err = config.ParseAge(c.Expires); err != nil {
			return fmt.Errorf("--expires: %w", err)
		}
		if lifetime == 0 {
			return errors.New("--expires must be more than zero: leave it out for a token that never expires")
		}
	}
	return g.withStaff(ctx, func(s *staff.Service) error {
		secret, err := s.AddToken(ctx, audit.CommandLine, c.Name, c.Role, lifetime)
		return g.report(err, "%s\n", secret)
	})
}

type tokenListCommand struct{}

func (tokenListCommand) Run(ctx context.Context, g *Globals) error {
	return g.withStaff(ctx, func(s *staff.Service) error {
		tokens, err := s.Tokens(ctx)
		if err != nil {
			return err
		}
		rows := [][]string{{"NAME", "ROLE", "MADE BY", "LAST USED", "EXPIRES"}}
		for _, token := range tokens {
			expires := timeOrNever(token.ExpiresAt)
			if token.Expired {
				expires += " (expired)"
			}
			rows = append(rows, []string{token.Name, string(token.Role), token.CreatedBy, timeOrNever(token.LastUsed), expires})
		}
		return g.printTable(rows)
	})
}

type tokenRevokeCommand struct {
	Name string `arg:"" help:"The token's name."`
	reasonFlag
}

func (c tokenRevokeCommand) Run(ctx context.Context, g *Globals) error {
	return g.withStaff(ctx, func(s *staff.Service) error {
		return g.report(s.RevokeToken(ctx, audit.CommandLine, c.Name, c.Reason), "The token %s no longer works.\n", c.Name)
	})
}
