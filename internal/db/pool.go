package db

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

const connectTimeout = 5 * time.Second

// Open returns a pool of at most maxConns connections. It connects on first use, so it succeeds while the database is
// away.
func Open(ctx context.Context, url string, maxConns int32) (*pgxpool.Pool, error) {
	settings, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	settings.MaxConns = maxConns
	settings.MaxConnIdleTime = 5 * time.Minute
	settings.MaxConnLifetimeJitter = 5 * time.Minute
	return pgxpool.NewWithConfig(ctx, settings)
}

func parseURL(url string) (*pgxpool.Config, error) {
	settings, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, fmt.Errorf("the database URL is unreadable: %w", err)
	}
	conn := settings.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if _, named := conn.RuntimeParams["application_name"]; !named {
		conn.RuntimeParams["application_name"] = "hookledger"
	}
	return settings, nil
}
