package pgtest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/localpg"
)

const migratedTemplate = "migrated"

var (
	// started is the test binary's shared server, once a test has asked for it.
	started   atomic.Pointer[server]
	databases atomic.Int64
)

var sharedServer = sync.OnceValues(func() (*server, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s, err := startServer(ctx, localpg.Options{Settings: []string{
		"fsync = off", "full_page_writes = off", "wal_level = minimal", "max_wal_senders = 0",
		"shared_buffers = 128MB", "max_wal_size = 512MB", "autovacuum_naptime = 1min",
		// Each parallel test may run several programs, and each of those has several pools.
		"max_connections = 1000",
	}})
	started.Store(s)
	return s, err
})

var migrateTemplate = sync.OnceValue(func() error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s := started.Load()
	if err := s.makeLedger(ctx, migratedTemplate, true); err != nil || !OnCitus() {
		return err
	}
	return s.closeTemplate(ctx, migratedTemplate)
})

// Main runs a package's tests and then removes their server. Call it from TestMain.
func Main(m *testing.M) {
	code := m.Run()
	if s := started.Load(); s != nil {
		if err := s.remove(); err != nil {
			fmt.Fprintln(os.Stderr, "remove the test database:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// URL returns a migrated database of the test's own.
func URL(tb testing.TB) string {
	tb.Helper()
	s := mustServer(tb)
	if err := migrateTemplate(); err != nil {
		tb.Fatalf("migrate the test database: %v", err)
	}
	return createDatabase(tb, s, migratedTemplate)
}

// EmptyURL returns a database of the test's own that has not been migrated.
func EmptyURL(tb testing.TB) string {
	tb.Helper()
	return createDatabase(tb, mustServer(tb), "template0")
}

// Pool returns a pool on a migrated database of the test's own.
func Pool(tb testing.TB) *pgxpool.Pool {
	tb.Helper()
	return Connect(tb, URL(tb))
}

// Connect opens a pool, set up as Hookledger's own are, that closes when the test ends.
func Connect(tb testing.TB, url string) *pgxpool.Pool {
	tb.Helper()
	pool, err := db.Open(context.WithoutCancel(tb.Context()), url, 16)
	if err != nil {
		tb.Fatalf("connect to the test database: %v", err)
	}
	tb.Cleanup(pool.Close)
	return pool
}

func mustServer(tb testing.TB) *server {
	tb.Helper()
	s, err := sharedServer()
	if err != nil {
		tb.Fatalf("start PostgreSQL for the tests: %v", err)
	}
	return s
}

func createDatabase(tb testing.TB, s *server, template string) string {
	tb.Helper()
	name := fmt.Sprintf("test_%d", databases.Add(1))
	for _, node := range s.nodes() {
		if err := node.exec(tb.Context(), fmt.Sprintf("CREATE DATABASE %s OWNER %s TEMPLATE %s", name, owner, template)); err != nil {
			tb.Fatalf("create a test database: %v", err)
		}
	}
	tb.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		for _, node := range s.nodes() {
			// On Citus, a prepared transaction or its own daemon can keep a database until the server goes.
			if err := node.exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil && !OnCitus() {
				tb.Errorf("drop the test database: %v", err)
			}
		}
	})
	return s.cluster.URL(owner, name)
}
