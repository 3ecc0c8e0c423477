-- name: ReadBodies :many
-- Those of the copies that are in the database. A missing or null hash means the copy that the event's row describes.
-- One that is over max_bytes has only its size, which bounds the memory of a read.
SELECT b.event_id::bigint AS event_id, b.sha256::bytea AS sha256, b.size::integer AS size, b.headers::bytea AS headers,
       b.body::bytea AS body, b.packed::bytea AS packed
FROM hookledger.bodies_of(@event_ids::bigint[], @hashes::bytea[], @max_bytes::integer) b;

-- name: PlaceOfBody :one
-- What became of a copy that ReadBodies has not found.
SELECT e.sha256::bytea AS sha256, a.object, a.byte_offset, a.byte_length,
       (e.is_first OR EXISTS (SELECT 1 FROM hookledger.receipts r WHERE r.event_id = e.id AND r.body_sha256 = e.sha256)
           OR e.first_sha256 IS NOT DISTINCT FROM e.sha256)::boolean AS received,
       EXISTS (SELECT 1 FROM hookledger.erased_events x WHERE x.event_id = e.id) AS erased
FROM (
    SELECT ev.id, ev.first_sha256, coalesce(sqlc.narg(sha256)::bytea, ev.body_sha256) AS sha256,
           coalesce(sqlc.narg(sha256)::bytea = ev.body_sha256, true) AS is_first
    FROM hookledger.events ev WHERE ev.id = @event_id
) e
LEFT JOIN hookledger.archived_bodies a ON a.event_id = e.id AND a.sha256 = e.sha256;
