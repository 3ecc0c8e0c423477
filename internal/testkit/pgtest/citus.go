package pgtest

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/hookledger/hookledger/internal/db"
	"github.com/hookledger/hookledger/internal/localpg"
	"github.com/hookledger/hookledger/internal/spread"
)

// citusVariable names the folder of a PostgreSQL's programs that has Citus. Where it is set, every server of the tests is
// a coordinator with two workers, and every migrated database is spread.
const citusVariable = "HOOKLEDGER_TEST_CITUS"

// OnCitus reports whether the tests' ledgers are spread.
func OnCitus() bool { return os.Getenv(citusVariable) != "" }

// NeedCitus skips the test unless they are.
func NeedCitus(tb testing.TB) {
	tb.Helper()
	if !OnCitus() {
		tb.Skip("this needs Citus: set " + citusVariable + " to the bin folder of a PostgreSQL that has it")
	}
}

// nodeOptions fits a server's options to a node of a Citus cluster.
func nodeOptions(options localpg.Options, port int) localpg.Options {
	const preload = "shared_preload_libraries = '"
	libraries := preload + "citus'"
	for _, line := range options.Settings {
		if others, ok := strings.CutPrefix(line, preload); ok {
			libraries = preload + "citus," + others
		}
	}
	return localpg.Options{Port: port, Settings: slices.Concat(options.Settings, []string{
		libraries, "wal_level = logical", "max_wal_senders = 20", "max_replication_slots = 20", "max_worker_processes = 100",
		"citus.node_conninfo = 'sslmode=disable'", "citus.recover_2pc_interval = 1s", "citus.enable_statistics_collection = off",
		"citus.local_hostname = '127.0.0.1'",
	})}
}

func (s *server) startWorkers(ctx context.Context, settings []string) error {
	for range 2 {
		port, err := freePort(ctx)
		if err != nil {
			return err
		}
		worker, err := startNode(ctx, nodeOptions(localpg.Options{Settings: settings}, port), s.password)
		if err != nil {
			return err
		}
		s.workers = append(s.workers, worker)
	}
	return nil
}

func (s *server) nodes() []*server { return append([]*server{s}, s.workers...) }

// joinWorkers makes a cluster of a database that every node has.
func (s *server) joinWorkers(ctx context.Context, database string) error {
	for _, node := range s.nodes() {
		err := node.execIn(ctx, database, "CREATE EXTENSION citus", fmt.Sprintf(
			"INSERT INTO pg_dist_authinfo VALUES (0, '%s', 'password=%s'), (0, '%s', 'password=%[2]s')", owner, s.password, localpg.Superuser))
		if err != nil {
			return err
		}
	}
	statements := []string{fmt.Sprintf("SELECT citus_set_coordinator_host('127.0.0.1', %d)", s.port)}
	for _, worker := range s.workers {
		statements = append(statements, fmt.Sprintf("SELECT citus_add_node('127.0.0.1', %d)", worker.port))
	}
	return s.execIn(ctx, database, statements...)
}

// makeLedger creates a migrated database. On Citus it is spread as well, unless that is left to the test.
func (s *server) makeLedger(ctx context.Context, database string, spreadIt bool) error {
	for _, node := range s.nodes() {
		if err := node.exec(ctx, "CREATE DATABASE "+database+" OWNER "+owner); err != nil {
			return err
		}
	}
	if OnCitus() {
		if err := s.joinWorkers(ctx, database); err != nil {
			return err
		}
	}
	url := s.cluster.URL(owner, database)
	if err := db.Migrate(ctx, url); err != nil || !OnCitus() || !spreadIt {
		return err
	}
	pool, err := db.Open(ctx, url, 1)
	if err != nil {
		return err
	}
	defer pool.Close()
	_, err = spread.Run(ctx, pool, func(string) {})
	return err
}

// closeTemplate ends Citus's own connections to a database, which would keep it from being copied.
func (s *server) closeTemplate(ctx context.Context, database string) error {
	if err := s.execIn(ctx, database, "CALL citus_cleanup_orphaned_resources()"); err != nil {
		return err
	}
	for _, node := range s.nodes() {
		err := node.execIn(ctx, "postgres", "ALTER DATABASE "+database+" ALLOW_CONNECTIONS false",
			"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '"+database+"'",
			"ALTER ROLE "+owner+" SET citus.max_adaptive_executor_pool_size = 1") // A copy does not get the database's settings.
		if err != nil {
			return err
		}
	}
	return nil
}

// Unspread is Durable on Citus, with a ledger that has yet to be spread.
func Unspread(tb testing.TB) *Cluster {
	tb.Helper()
	NeedCitus(tb)
	return startCluster(tb, false, nil)
}

// Workers are the cluster's Citus workers, which the test may stop, crash and slow down.
func (c *Cluster) Workers() (workers []*Cluster) {
	for _, worker := range c.server.workers {
		workers = append(workers, &Cluster{tb: c.tb, server: worker, port: worker.port})
	}
	return workers
}
