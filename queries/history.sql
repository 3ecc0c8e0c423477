-- name: NextExpiredEvents :many
SELECT id, received_at FROM hookledger.events
WHERE received_at < @before AND (received_at, id) > (@after_time::timestamptz, @after_id::bigint)
ORDER BY received_at, id LIMIT @max_events;

-- name: EventsInOpenCases :many
-- Which of the events are of an open case's payments, or of its customer.
WITH held AS MATERIALIZED (
    SELECT t.term FROM hookledger.cases c JOIN hookledger.case_terms t ON t.case_id = c.id WHERE c.closed_at IS NULL
    UNION
    SELECT (SELECT f.owner_term FROM hookledger.all_facts f WHERE f.event_id = c.event_id LIMIT 1) FROM hookledger.cases c WHERE c.closed_at IS NULL
)
SELECT f.event_id FROM hookledger.all_facts f
WHERE f.event_id = ANY(@ids::bigint[])
  AND EXISTS (SELECT 1 FROM held h WHERE h.term <> 0 AND h.term IN (f.owner_term, f.link_term, f.object_term, f.invoice_term));

-- name: RemoveEvents :execrows
-- Everything of these events that is found by their id, apart from their bodies.
WITH receipts AS (
    DELETE FROM hookledger.receipts r WHERE r.event_id = ANY(@ids::bigint[])
), conflicts AS (
    DELETE FROM hookledger.conflicts c WHERE c.event_id = ANY(@ids::bigint[])
), archived AS (
    DELETE FROM hookledger.archived_bodies a WHERE a.event_id = ANY(@ids::bigint[]) RETURNING a.object, a.byte_offset, a.byte_length
), blanks AS (
    INSERT INTO hookledger.archive_blanks (object, byte_offset, byte_length) SELECT object, byte_offset, byte_length FROM archived ON CONFLICT DO NOTHING
), settled AS (
    DELETE FROM hookledger.settled s WHERE s.event_id = ANY(@ids::bigint[])
), attempts AS (
    DELETE FROM hookledger.attempts t WHERE t.event_id = ANY(@ids::bigint[])
), facts AS (
    DELETE FROM hookledger.payment_facts f WHERE f.event_id = ANY(@ids::bigint[])
), undelivered AS (
    DELETE FROM hookledger.undelivered_payments u WHERE u.event_id = ANY(@ids::bigint[])
), erased AS (
    DELETE FROM hookledger.erased_events x WHERE x.event_id = ANY(@ids::bigint[])
)
DELETE FROM hookledger.events e WHERE e.id = ANY(@ids::bigint[]);

-- name: RemoveOrphans :exec
-- What is left of removed events in tables that have no index by event. Each call takes one of 256 slices of them, by
-- the first byte of their hashed keys, and looks only at events up to last_id.
WITH effects AS (
    DELETE FROM hookledger.effects f
    WHERE f.key >= 'hl_' || lpad(to_hex(sqlc.arg(slice)::bigint), 2, '0') AND f.key < 'hl_' || lpad(to_hex(sqlc.arg(slice)::bigint), 2, '0') || 'g'
      AND f.event_id <= @last_id::bigint AND NOT EXISTS (SELECT 1 FROM hookledger.events e WHERE e.id = f.event_id)
)
DELETE FROM hookledger.entity_marks m
WHERE m.entity_key >= set_byte('\x00', 0, sqlc.arg(slice)::bigint::integer) AND m.entity_key <= set_byte(decode(repeat('ff', 64), 'hex'), 0, sqlc.arg(slice)::bigint::integer)
  AND m.sent[4] <= @last_id::bigint AND NOT EXISTS (SELECT 1 FROM hookledger.events e WHERE e.id = m.sent[4] OR e.id = m.succeeded[4]);

-- name: RemoveOrphanedTerms :exec
SELECT hookledger.remove_orphaned_terms((sqlc.arg(slice)::bigint - 128) << 56, ((sqlc.arg(slice)::bigint - 128) << 56) + ((1::bigint << 56) - 1), @last_id::bigint);

-- name: RemoveOrphanedCases :exec
WITH disputes AS (
    DELETE FROM hookledger.disputes d WHERE d.event_id <= @last_id::bigint AND NOT EXISTS (SELECT 1 FROM hookledger.events e WHERE e.id = d.event_id)
), cases AS (
    DELETE FROM hookledger.cases c WHERE c.event_id <= @last_id::bigint AND NOT EXISTS (SELECT 1 FROM hookledger.events e WHERE e.id = c.event_id)
    RETURNING c.id
)
DELETE FROM hookledger.case_terms t WHERE t.case_id IN (SELECT id FROM cases);
