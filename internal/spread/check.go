package spread

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hookledger/hookledger/internal/fault"
)

const oldestCitus = 13

// Missing words what stands in the way of spreading.
func Missing(things ...string) error {
	return fault.Conflict("the ledger cannot be spread, and nothing was changed:\n  - %s", strings.Join(things, "\n  - "))
}

// Check says what the server lacks, if anything. It writes nothing, and needs no ledger.
func Check(ctx context.Context, pool *pgxpool.Pool) error {
	missing, err := checkExtension(ctx, pool)
	if err == nil && len(missing) == 0 {
		missing, err = checkCluster(ctx, pool)
	}
	if err != nil {
		return fmt.Errorf("looking for Citus: %w", err)
	} else if len(missing) > 0 {
		return Missing(missing...)
	}
	return nil
}

func checkExtension(ctx context.Context, pool *pgxpool.Pool) (missing []string, err error) {
	var (
		available, loaded bool
		major             *int
	)
	err = pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'citus'), current_setting('citus.version', true) IS NOT NULL,
		(SELECT split_part(extversion, '.', 1)::integer FROM pg_extension WHERE extname = 'citus')`).Scan(&available, &loaded, &major)
	if !available {
		missing = append(missing, fmt.Sprintf("Citus is not installed on this server. Install Citus %d or newer on it and on each worker", oldestCitus))
	}
	if !loaded {
		missing = append(missing, "Citus is not loaded. Put citus first in shared_preload_libraries, and restart PostgreSQL")
	}
	if major == nil {
		missing = append(missing, "This database lacks the extension. As a superuser, run CREATE EXTENSION citus in it, here and on each worker")
	} else if *major < oldestCitus {
		missing = append(missing, fmt.Sprintf("The extension is at version %d, and %d or newer is needed", *major, oldestCitus))
	}
	return missing, err
}

func checkCluster(ctx context.Context, pool *pgxpool.Pool) (missing []string, err error) {
	var isWorker, known, holdsShards, logical bool
	err = pool.QueryRow(ctx, `SELECT (SELECT groupid <> 0 FROM pg_dist_local_group), EXISTS (SELECT FROM pg_dist_node WHERE groupid = 0),
		EXISTS (SELECT FROM pg_dist_node WHERE groupid = 0 AND noderole = 'primary' AND shouldhaveshards), current_setting('wal_level') = 'logical'`,
	).Scan(&isWorker, &known, &holdsShards, &logical)
	if err != nil {
		return nil, err
	} else if isWorker {
		return []string{"The database URL leads to a worker. Give the coordinator's"}, nil
	}
	if !known {
		missing = append(missing, "The workers cannot find the coordinator. As a superuser, run SELECT citus_set_coordinator_host('HOST', PORT)")
	}
	if !logical {
		missing = append(missing, "Rows are moved by logical replication. Set wal_level = logical on the coordinator, and restart it")
	}
	rows, _ := pool.Query(ctx, "SELECT nodename || ':' || nodeport, success, result FROM run_command_on_workers('SELECT 1') ORDER BY 1") // CollectRows reports it.
	workers, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		Address  string
		Answered bool
		Answer   string
	}])
	if len(workers) == 0 {
		missing = append(missing, "There are no workers. As a superuser, run SELECT citus_add_node('HOST', PORT) for each")
	} else if holdsShards {
		missing = append(missing, "The coordinator would keep a share itself. As a superuser, run SELECT citus_set_node_property('HOST', PORT, 'shouldhaveshards', false) for it")
	}
	for _, worker := range workers {
		if !worker.Answered {
			missing = append(missing, fmt.Sprintf("The worker %s does not answer this role (%s). See that it runs, and that its pg_hba.conf lets the role in", worker.Address, worker.Answer))
		}
	}
	return missing, err
}
