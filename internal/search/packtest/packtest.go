// Package packtest packs a ledger's history as a prune would, however little and however recent it is.
package packtest

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/search"
)

// All packs the facts and terms of every event so far.
func All(t testing.TB, pool *pgxpool.Pool) {
	t.Helper()
	var lastEvent int64
	err := pool.QueryRow(t.Context(), "SELECT coalesce(max(id), 0) FROM hookledger.events").Scan(&lastEvent)
	packing := search.NewPacking(lastEvent, time.Now().AddDate(100, 0, 0))
	for _, batch := range []func(context.Context, pgx.Tx) (bool, error){packing.Facts, packing.Terms} {
		for more := true; more && err == nil; {
			err = pgx.BeginFunc(t.Context(), pool, func(tx pgx.Tx) (err error) { more, err = batch(t.Context(), tx); return err })
		}
	}
	if err != nil {
		t.Fatalf("packing: %v", err)
	}
}

// EitherWay runs a test twice. In the second run its pack is All, and in the first it does nothing.
func EitherWay(t *testing.T, test func(t *testing.T, pack func(*pgxpool.Pool))) {
	t.Run("in rows", func(t *testing.T) { t.Parallel(); test(t, func(*pgxpool.Pool) {}) })
	t.Run("packed", func(t *testing.T) { t.Parallel(); test(t, func(pool *pgxpool.Pool) { All(t, pool) }) })
}
