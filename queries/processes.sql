-- name: Heartbeat :exec
-- Extends the process's current stretch, or begins a new one if its last beat is too long ago.
WITH extended AS (
    UPDATE hookledger.processes p SET seen_at = now(), settings_hash = @settings_hash, stopped = @stopped
    WHERE p.name = @name AND p.seen_at > now() - @patience::interval
    RETURNING 1
)
INSERT INTO hookledger.processes (name, up_since, seen_at, stopped, version, settings_hash)
SELECT @name, now(), now(), @stopped, @version, @settings_hash
WHERE NOT EXISTS (SELECT 1 FROM extended);

-- name: ProcessesSince :many
SELECT name, up_since, seen_at, version, settings_hash,
       (NOT stopped AND seen_at > now() - @patience::interval)::boolean AS alive
FROM hookledger.processes
WHERE seen_at >= @since
ORDER BY up_since;

-- name: AdoptKeyRule :one
-- Records how a source is keyed and returns the rule that stands. It replaces another only when told to, or while the
-- source has no events that could look new.
INSERT INTO hookledger.sources AS s (name, key_rule) VALUES (@name, @key_rule)
ON CONFLICT (name) DO UPDATE SET key_rule = CASE
    WHEN @rekey::boolean OR hookledger.first_received(s.name) IS NULL
    THEN excluded.key_rule ELSE s.key_rule END
RETURNING key_rule;
