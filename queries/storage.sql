-- name: TableSizes :many
-- Every table with its indexes. The count of rows is the planner's estimate, negative before it has one.
SELECT c.relname::text AS name, coalesce(pg_total_relation_size(c.oid), 0)::bigint AS bytes, c.reltuples::bigint AS rows,
       c.relispartition::boolean AS is_partition
FROM pg_catalog.pg_class c
WHERE c.relnamespace = 'hookledger'::regnamespace AND c.relkind = 'r'
ORDER BY c.relname;

-- name: RecordSize :exec
INSERT INTO hookledger.sizes (day, measured_at, bytes)
VALUES ((now() AT TIME ZONE 'UTC')::date, now(), @bytes)
ON CONFLICT (day) DO UPDATE SET measured_at = excluded.measured_at, bytes = excluded.bytes;

-- name: PastSizes :many
SELECT measured_at, bytes FROM hookledger.sizes
WHERE day < (now() AT TIME ZONE 'UTC')::date AND day >= (now() AT TIME ZONE 'UTC')::date - @days::integer
ORDER BY day;

-- name: VacuumBlockers :many
-- What keeps PostgreSQL from clearing away dead rows. It shows a role only its own sessions' times, so the others are
-- judged by how many transactions have begun since. A session of another database matters once it has written.
SELECT kind::text, name::text, role::text, application::text, state::text,
       coalesce(extract(epoch FROM now() - since), 0)::bigint AS seconds, transactions::bigint
FROM (
    SELECT 'session' AS kind, a.pid::text AS name, a.usename::text AS role, coalesce(a.application_name, '') AS application,
           coalesce(a.state, '') AS state, a.xact_start AS since, greatest(age(a.backend_xmin), age(a.backend_xid)) AS transactions
    FROM pg_catalog.pg_stat_activity a
    WHERE a.pid <> pg_backend_pid() AND a.usename IS NOT NULL
      AND (a.datname IS NULL OR a.datname = current_database() OR a.backend_xid IS NOT NULL)
    UNION ALL
    SELECT 'prepared', p.gid, p.owner::text, '', '', p.prepared, age(p.transaction) FROM pg_catalog.pg_prepared_xacts p
    UNION ALL
    SELECT 'slot', s.slot_name::text, '', '', '', NULL, age(s.xmin) FROM pg_catalog.pg_replication_slots s
) holder
WHERE transactions IS NOT NULL
  AND coalesce(since <= now() - sqlc.arg(min_age)::interval, transactions >= @min_transactions::integer)
ORDER BY transactions DESC LIMIT 10;
