-- name: Heartbeat :exec
-- Extends the process's current stretch, or begins a new one if its last beat is too long ago.
WITH extended AS (
    UPDATE hookledger.processes p SET seen_at = now(), settings_hash = @settings_hash, secrets_hash = @secrets_hash, stopped = @stopped,
        stalled = coalesce(@stalled::text[], '{}')
    WHERE p.name = @name AND p.seen_at > now() - @patience::interval
    RETURNING 1
)
INSERT INTO hookledger.processes (name, up_since, seen_at, stopped, version, settings_hash, secrets_hash, stalled, reads_compact)
SELECT @name, now(), now(), @stopped, @version, @settings_hash, @secrets_hash, coalesce(@stalled::text[], '{}'), true
WHERE NOT EXISTS (SELECT 1 FROM extended);

-- name: ProcessesSince :many
SELECT name, up_since, seen_at, version, settings_hash, secrets_hash, stalled,
       (NOT stopped AND seen_at > now() - @patience::interval)::boolean AS alive
FROM hookledger.processes
WHERE seen_at >= @since
ORDER BY up_since;

-- name: OlderReleaseMayRun :one
-- It cannot start on this schema, but it may be running still, or be frozen or cut off for a while.
SELECT EXISTS (SELECT 1 FROM hookledger.processes WHERE NOT reads_compact AND NOT stopped AND seen_at > now() - interval '10 minutes');
