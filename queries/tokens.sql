-- name: InsertToken :execrows
INSERT INTO hookledger.tokens (name, role, hash, created_by, expires_at)
VALUES (@name, @role, @hash, @created_by, now() + nullif(@lifetime::interval, '0'))
ON CONFLICT (name) WHERE revoked_at IS NULL DO NOTHING;

-- name: ListTokens :many
SELECT name, role, created_by, created_at, expires_at, last_used_at, coalesce(expires_at <= now(), false)::boolean AS expired
FROM hookledger.tokens WHERE revoked_at IS NULL ORDER BY name;

-- A token's use is written down once a minute at most, so that a busy client's requests do not queue on its row.
-- name: UseToken :one
WITH found AS (
    SELECT t.id, t.name, t.role FROM hookledger.tokens t
    WHERE t.hash = @hash AND t.revoked_at IS NULL AND (t.expires_at IS NULL OR t.expires_at > now())
), touched AS (
    UPDATE hookledger.tokens t SET last_used_at = now() FROM found
    WHERE t.id = found.id AND (t.last_used_at IS NULL OR t.last_used_at < now() - interval '1 minute')
)
SELECT name, role FROM found;

-- name: RevokeToken :execrows
UPDATE hookledger.tokens SET revoked_at = now() WHERE name = @name AND revoked_at IS NULL;
