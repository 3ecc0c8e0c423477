package spread

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/db"
)

// Shards is how many parts each table gets, and so the most workers that it can use. A claim writes to each of them.
const Shards = 8

// tables are in order. hookledger.is_spread goes by the first, so it is true before any body is on a worker.
var tables = []struct{ name, column string }{{"search_terms", "term"}, {"bodies", "event_id"}}

// Run spreads the tables of a migrated ledger that are not spread yet, while it is in use, and returns how many those
// were. starting is told of each. If it is cut short, the ledger works on, and it can be run again.
func Run(ctx context.Context, pool *pgxpool.Pool, starting func(table string)) (moved int, err error) {
	if older, err := db.New(pool).OlderReleaseMayRun(ctx); err != nil {
		return 0, err
	} else if older {
		return 0, Missing("A process of an older release is running, and could not use a spread ledger. Upgrade or stop it; one that was killed counts for 10 minutes")
	}
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig) // Of its own, for the session's lock and settings.
	if err != nil {
		return 0, err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	for _, sql := range []string{
		"SET client_connection_check_interval = '1s'", // Or a move would go on after this process had ended.
		"SET statement_timeout = '10s'",
		"SELECT pg_advisory_lock(hashtext('hookledger spread'))",
		"SET statement_timeout = 0",
		"DROP VIEW IF EXISTS hookledger.event_terms", // Only an older release reads it, and it joins a local table.
	} {
		if _, err := conn.Exec(ctx, sql); db.IsCancelled(err) && ctx.Err() == nil {
			return 0, Missing("Another hookledger spread is at work on this database. Wait until it has ended")
		} else if err != nil {
			return 0, fmt.Errorf("%s: %w", sql, err)
		}
	}
	var database string
	if err := conn.QueryRow(ctx, "SELECT current_database()").Scan(&database); err != nil {
		return 0, err
	}
	for _, table := range tables {
		var done bool
		name := "hookledger." + table.name
		err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_dist_partition WHERE logicalrelid = $1::regclass AND partmethod = 'h')", name).Scan(&done)
		if err == nil && !done {
			starting(table.name)
			_, err = conn.Exec(ctx, fmt.Sprintf("SELECT create_distributed_table_concurrently('%s', '%s', colocate_with => 'none', shard_count => %d)", name, table.column, Shards))
			moved++
		}
		if err != nil {
			return 0, fmt.Errorf("%s could not be moved, and is where it was: %w", table.name, err)
		}
	}
	// Or each statement opens a connection for every shard.
	_, err = conn.Exec(ctx, "ALTER ROLE CURRENT_USER IN DATABASE "+pgx.Identifier{database}.Sanitize()+" SET citus.max_adaptive_executor_pool_size = 1")
	return moved, err
}
