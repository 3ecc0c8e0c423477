-- name: CommitLazily :exec
-- The index commits with the removal of its queue rows, so a commit that a crash takes back is simply done again.
SELECT set_config('synchronous_commit', 'off', true);

-- name: TakeUnindexed :many
WITH oldest AS (
    SELECT id, cardinality(event_ids) AS events FROM hookledger.index_queue
    ORDER BY id LIMIT sqlc.arg(max_rows)::integer FOR UPDATE SKIP LOCKED
), counted AS (
    SELECT id, sum(events) OVER (ORDER BY id) - events AS ahead FROM oldest
)
DELETE FROM hookledger.index_queue
WHERE index_queue.id = ANY (ARRAY(SELECT counted.id FROM counted WHERE counted.ahead < sqlc.arg(max_events)::bigint))
RETURNING event_ids, queued_at;

-- name: QueueForIndexing :exec
INSERT INTO hookledger.index_queue (event_ids) VALUES (sqlc.arg(event_ids)::bigint[]);

-- name: EventsToRead :many
SELECT e.id, e.source, e.tenant, e.event_id, e.type, e.entity_term, e.body_sha256, e.received_at
FROM hookledger.events e WHERE e.id = ANY (sqlc.arg(ids)::bigint[]);

-- name: ArchivedCopies :many
SELECT event_id, sha256 FROM hookledger.archived_bodies WHERE event_id = ANY (sqlc.arg(ids)::bigint[]);

-- name: AddSearchTerms :copyfrom
-- A new event has no terms to conflict with, so COPY can write a page of rows at a time.
INSERT INTO hookledger.search_terms (term, event_id) VALUES ($1, $2);

-- name: AddPaymentFacts :copyfrom
INSERT INTO hookledger.payment_facts
    (event_id, owner_term, link_term, twin, paid_at, object_term, order_term, invoice_term, is_payment, fact, card_twin, packed)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12);

-- name: StoredFacts :many
SELECT * FROM hookledger.payment_facts WHERE event_id = ANY (sqlc.arg(ids)::bigint[]);

-- name: RemovePaymentFacts :exec
DELETE FROM hookledger.payment_facts WHERE event_id = ANY (sqlc.arg(ids)::bigint[]);

-- name: AddMissingSearchTerms :exec
INSERT INTO hookledger.search_terms (term, event_id)
SELECT unnest(sqlc.arg(terms)::bigint[]), unnest(sqlc.arg(event_ids)::bigint[])
ON CONFLICT DO NOTHING;

-- name: RemoveSearchTerms :exec
SELECT hookledger.remove_terms(sqlc.arg(terms)::bigint[], sqlc.arg(event_ids)::bigint[]);

-- name: UnindexedBacklog :one
-- Counts no further than the cap.
SELECT coalesce(sum(cardinality(event_ids)), 0)::bigint
FROM (SELECT event_ids FROM hookledger.index_queue ORDER BY id LIMIT 5000) oldest;

-- name: EventsInWindow :many
-- Newest first, from just before the given time and id.
SELECT id FROM hookledger.events
WHERE received_at >= sqlc.arg(since)::timestamptz
    AND (received_at, id) < (sqlc.arg(before)::timestamptz, sqlc.arg(before_id)::bigint)
ORDER BY received_at DESC, id DESC LIMIT sqlc.arg(max_events)::integer;

-- name: SourceEventsInWindow :many
-- With source = x, the planner may walk events_by_time instead, through the whole ledger for a quiet source.
SELECT id FROM hookledger.events
WHERE (source, received_at) >= (sqlc.arg(source)::text, sqlc.arg(since)::timestamptz)
    AND (source, received_at, id) < (sqlc.arg(source)::text, sqlc.arg(before)::timestamptz, sqlc.arg(before_id)::bigint)
ORDER BY source DESC, received_at DESC, id DESC LIMIT sqlc.arg(max_events)::integer;
