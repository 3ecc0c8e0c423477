package pgtest

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/pack"
)

// StoredText is the headers and bytes of every body in the database, unpacked.
func StoredText(t testing.TB, pool *pgxpool.Pool) string {
	t.Helper()
	var all, headers, body, packed []byte
	rows, _ := pool.Query(t.Context(), "SELECT headers, body, packed FROM hookledger.bodies") // ForEachRow reports it.
	_, err := pgx.ForEachRow(rows, []any{&headers, &body, &packed}, func() error {
		headers, body, err := pack.Open(headers, body, packed)
		all = append(append(all, headers...), body...)
		return err
	})
	if err != nil {
		t.Fatalf("reading the stored bodies: %v", err)
	}
	return string(all)
}
