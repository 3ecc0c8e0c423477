-- name: CountBodiesBetween :one
SELECT count(*) FROM hookledger.bodies WHERE received_at >= @since AND received_at < @before;

-- name: NextOldEvents :many
-- Reads the primary key alone, so that passing over spared bodies does not pull them into the cache.
SELECT event_id, min(received_at)::timestamptz AS received_at, count(*) AS bodies
FROM hookledger.bodies
WHERE event_id > @after_id AND received_at < @before
GROUP BY event_id ORDER BY event_id LIMIT @max_events;

-- name: HoldsOfEvents :many
-- One snapshot, so that an event on its way from the index queue to the payment events is seen in one or the other.
SELECT q.event_id, 'unfinished'::text AS hold FROM hookledger.queue q WHERE q.event_id = ANY(@ids::bigint[])
UNION ALL
SELECT c.event_id, 'conflict' FROM hookledger.conflicts c WHERE c.state = 'open' AND c.event_id = ANY(@ids::bigint[])
UNION ALL
SELECT p.event_id, 'payment' FROM hookledger.payment_events p WHERE p.event_id = ANY(@ids::bigint[])
UNION ALL
SELECT waiting.id::bigint, 'unindexed'
FROM (SELECT unnest(i.event_ids) AS id FROM hookledger.index_queue i WHERE @highest_id::bigint >= ANY(i.event_ids)) waiting
WHERE waiting.id = ANY(@ids::bigint[]);

-- name: EventsInDispute :many
-- Which of the events are those of a customer with an open dispute. It walks from each event to its customer, through
-- its payment where it names none, because a customer's history has no bound. IS TRUE keeps the IN a hash table.
WITH disputed AS MATERIALIZED (
    SELECT d.source, d.tenant, d.term FROM hookledger.disputed_terms d
), own AS MATERIALIZED (
    SELECT e.id, e.source, e.tenant, fact.owner_term, fact.term
    FROM hookledger.events e, LATERAL (
        SELECT f.owner_term, unnest(ARRAY[f.link_term, f.invoice_term, CASE WHEN f.is_payment THEN f.object_term ELSE 0 END]) AS term
        FROM hookledger.all_facts f WHERE f.event_id = e.id
    ) fact
    WHERE e.id = ANY(@ids::bigint[]) AND EXISTS (SELECT 1 FROM disputed)
), theirs AS MATERIALIZED (
    SELECT d.source, d.tenant, d.term FROM disputed d
    UNION ALL
    SELECT link.source, link.tenant, link.term
    FROM (SELECT DISTINCT o.source, o.tenant, o.term FROM own o WHERE o.term <> 0) link,
        LATERAL (SELECT hookledger.events_naming(link.term, 1000) AS event_id) found,
        LATERAL (SELECT f.owner_term FROM hookledger.all_facts f WHERE f.event_id = found.event_id OFFSET 0) fact
    WHERE ((link.source, link.tenant, fact.owner_term) IN (SELECT d.source, d.tenant, d.term FROM disputed d)) IS TRUE
)
SELECT DISTINCT o.id FROM own o
WHERE (o.source, o.tenant, o.owner_term) IN (SELECT d.source, d.tenant, d.term FROM disputed d)
   OR (o.source, o.tenant, o.term) IN (SELECT t.source, t.tenant, t.term FROM theirs t);

-- name: IndexQueueEnds :one
SELECT coalesce(min(id), 0)::bigint AS first, coalesce(max(id), 0)::bigint AS last FROM hookledger.index_queue;

-- name: SizesOfBodies :many
-- Neither function unpacks a body.
SELECT event_id, sha256, received_at, coalesce(octet_length(headers)::bigint + octet_length(body), unpacked_size)::bigint AS bytes,
       coalesce(pg_column_size(headers)::bigint + pg_column_size(body), pg_column_size(packed))::bigint AS stored_bytes
FROM hookledger.bodies
WHERE event_id = ANY(@ids::bigint[]) AND received_at >= @earliest AND received_at <= @latest
ORDER BY event_id, sha256;

-- name: DeleteBodies :execrows
DELETE FROM hookledger.bodies
WHERE event_id = ANY(@ids::bigint[]) AND received_at >= @earliest AND received_at <= @latest;

-- name: RecordArchivedBodies :exec
-- A copy can bring back bytes that were archived before. The newer place has just been verified, so it wins.
INSERT INTO hookledger.archived_bodies (event_id, sha256, object, byte_offset, byte_length)
SELECT unnest(@event_ids::bigint[]), unnest(@hashes::bytea[]), unnest(@objects::text[]),
       unnest(@offsets::bigint[]), unnest(@lengths::bigint[])
ON CONFLICT (event_id, sha256) DO UPDATE
SET object = excluded.object, byte_offset = excluded.byte_offset, byte_length = excluded.byte_length;

-- name: EventsOfMonth :one
-- The range of the events that have a body in it, which is empty if there are none.
SELECT coalesce(min(event_id), 0)::bigint AS low, coalesce(max(event_id), -1)::bigint AS high
FROM hookledger.bodies WHERE received_at >= @since AND received_at < @before;

-- name: MonthIsHeld :one
-- Whether anything received in a month must be spared. It runs while the receiver waits, so it starts from the holds,
-- which are few, and never reads through the month. While a dispute is open, any event about a customer counts, and
-- the batches find out whose it is.
WITH span AS (SELECT @low::bigint AS low, @high::bigint AS high)
SELECT EXISTS (
    SELECT 1 FROM span s, LATERAL (
        SELECT s.low AS event_id WHERE @any_body::boolean
        UNION ALL
        SELECT q.event_id FROM hookledger.queue q WHERE q.event_id BETWEEN s.low AND s.high
        UNION ALL
        SELECT c.event_id FROM hookledger.conflicts c WHERE c.state = 'open' AND c.event_id BETWEEN s.low AND s.high
        UNION ALL
        SELECT p.event_id FROM hookledger.payment_events p WHERE @payments::boolean AND p.event_id BETWEEN s.low AND s.high
        UNION ALL
        SELECT unnest(i.event_ids) FROM hookledger.index_queue i WHERE s.high >= ANY(i.event_ids)
        UNION ALL
        SELECT f.event_id FROM hookledger.all_facts f
        WHERE EXISTS (SELECT 1 FROM hookledger.open_disputes) AND f.event_id BETWEEN s.low AND s.high
    ) held
    WHERE held.event_id BETWEEN s.low AND s.high AND hookledger.has_body_between(held.event_id, @since::timestamptz, @before::timestamptz)
);

-- name: NextOldReplies :many
SELECT finished_at, event_id, delivery_id, token FROM hookledger.attempts
WHERE reply IS NOT NULL AND finished_at >= @after_time AND finished_at < @before
  AND (finished_at, event_id, delivery_id, token)
      > (@after_time::timestamptz, @after_event::bigint, @after_delivery::bigint, @after_token::bigint)
ORDER BY finished_at, event_id, delivery_id, token LIMIT @max_rows;

-- name: ClearReplies :execrows
UPDATE hookledger.attempts SET reply = NULL
WHERE event_id = ANY(@ids::bigint[]) AND reply IS NOT NULL AND finished_at >= @earliest AND finished_at <= @latest;
