-- name: LaterCopies :many
-- The distinct bodies among an event's later receipts, oldest first. The wanted one comes before all, so the limit never cuts it.
SELECT body_sha256, min(received_at)::timestamptz AS received_at, count(*) AS receipts,
       (array_agg(origin ORDER BY id))[1]::text AS origin, (array_agg(difference ORDER BY id))[1]::text AS difference
FROM hookledger.receipts
WHERE event_id = @event_id
GROUP BY body_sha256
ORDER BY body_sha256 = @wanted::bytea DESC, min(id)
LIMIT @row_limit;

-- name: FingerprintOfEvent :one
SELECT fingerprint FROM hookledger.events WHERE id = @id;

-- name: ListConflictingCopies :many
SELECT event_id, body_sha256, state, found_at, resolved_at
FROM hookledger.conflicts
WHERE (event_id, body_sha256) < (@before_event::bigint, @before_sha256::bytea)
  AND (NOT @open::boolean OR state = 'open') AND (@open OR state <> 'open') AND (@source::text = '' OR source = @source)
ORDER BY event_id DESC, body_sha256 DESC
LIMIT @row_limit;

-- name: CountOpenConflictingCopies :one
SELECT count(*) FROM hookledger.conflicts WHERE state = 'open' AND (@source::text = '' OR source = @source);
