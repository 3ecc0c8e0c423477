-- name: IsSpread :one
SELECT hookledger.is_spread()::boolean;

-- name: CommitInTwoPhases :exec
-- For a transaction that writes local tables and may write a spread one.
SELECT hookledger.commit_in_two_phases();

-- name: AwaitWorkers :exec
SELECT hookledger.await_workers();

-- name: ShardSizes :many
-- What each worker holds of each table, as JSON; or why it did not answer.
SELECT w.worker::text AS worker, w.answered::boolean AS answered, w.answer::text AS answer
FROM hookledger.ask_workers($$
    SELECT coalesce(json_agg(shard), '[]') FROM (
        SELECT regexp_replace(c.relname, '_[0-9]+$', '') AS name, coalesce(pg_total_relation_size(c.oid), 0) AS bytes, c.reltuples::bigint AS rows
        FROM pg_class c
        WHERE c.relnamespace = 'hookledger'::regnamespace AND c.relkind = 'r' AND c.relname ~ '_[0-9]{6,}$'
    ) shard$$) w;

-- name: SilentWorkers :many
SELECT w.worker::text FROM hookledger.ask_workers('SELECT 1') w WHERE NOT w.answered;
