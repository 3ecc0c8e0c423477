package staff

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/hookledger/hookledger/internal/audit"
	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/fault"
)

// tokenPrefix lets a person or a secret scanner recognise a token that has leaked.
const tokenPrefix = "hl_"

// Token is an API token, without its secret.
type Token struct {
	Name                string
	Role                Role
	CreatedBy           string
	CreatedAt           time.Time
	ExpiresAt, LastUsed *time.Time
	Expired             bool
}

// Bearer is who is behind a request to the API.
type Bearer struct {
	Actor audit.Actor
	Role  Role
}

// AddToken makes a token and returns its secret, which cannot be read again. A lifetime of zero never ends.
func (s *Service) AddToken(ctx context.Context, by audit.Actor, name string, role Role, lifetime time.Duration) (secret string, err error) {
	if name, err = cleanTokenName(name); err != nil {
		return "", err
	}
	if role, err = ParseRole(string(role)); err != nil {
		return "", err
	}
	if lifetime < 0 {
		return "", fault.Invalid("a token cannot expire in the past")
	}
	secret = tokenPrefix + rand.Text()
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		added, err := db.New(tx).InsertToken(ctx, db.InsertTokenParams{
			Name: name, Role: string(role), Hash: digest(secret), CreatedBy: by.Name, Lifetime: lifetime,
		})
		if err != nil {
			return fmt.Errorf("add a token: %w", err)
		}
		if added == 0 {
			return fault.Conflict("there is already a token named %q: revoke it, or choose another name", name)
		}
		return audit.Record(ctx, tx, audit.Entry{Actor: by, Action: "token.add", Target: "token:" + name, Detail: "as " + string(role)})
	})
	if err != nil {
		return "", err
	}
	return secret, nil
}

// Tokens lists by name the tokens that have not been revoked.
func (s *Service) Tokens(ctx context.Context) ([]Token, error) {
	rows, err := s.queries.ListTokens(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tokens: %w", err)
	}
	tokens := make([]Token, len(rows))
	for i, row := range rows {
		tokens[i] = Token{
			Name: row.Name, Role: Role(row.Role), CreatedBy: row.CreatedBy, CreatedAt: row.CreatedAt,
			ExpiresAt: row.ExpiresAt, LastUsed: row.LastUsedAt, Expired: row.Expired,
		}
	}
	return tokens, nil
}

// RevokeToken ends a token at once, and frees its name.
func (s *Service) RevokeToken(ctx context.Context, by audit.Actor, name, reason string) error {
	name, err := cleanTokenName(name)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		revoked, err := db.New(tx).RevokeToken(ctx, name)
		if err != nil {
			return fmt.Errorf("revoke a token: %w", err)
		}
		if revoked == 0 {
			return fault.NotFound("there is no token named %q", name)
		}
		return audit.Record(ctx, tx, audit.Entry{Actor: by, Action: "token.revoke", Target: "token:" + name, Reason: reason})
	})
}

// TokenBearer returns who a token's secret stands for, or ErrUnknown.
func (s *Service) TokenBearer(ctx context.Context, secret string) (Bearer, error) {
	if !strings.HasPrefix(secret, tokenPrefix) {
		return Bearer{}, ErrUnknown
	}
	row, err := s.queries.UseToken(ctx, digest(secret))
	if errors.Is(err, pgx.ErrNoRows) {
		return Bearer{}, ErrUnknown
	}
	if err != nil {
		return Bearer{}, fmt.Errorf("read a token: %w", err)
	}
	return Bearer{Actor: audit.Actor{Name: "token:" + row.Name}, Role: Role(row.Role)}, nil
}

func cleanTokenName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if name == "" || utf8.RuneCountInString(name) > 80 || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fault.Invalid("a token's name is 1 to 80 printable characters")
	}
	return name, nil
}
