-- name: PlanPacking :one
-- The newest event before a time, how far packing has got, whether a reindexing has made rows of that since, and whether
-- anything must still see every fact as a row.
SELECT coalesce((SELECT e.id FROM hookledger.events e WHERE e.received_at < @before ORDER BY e.received_at DESC, e.id DESC LIMIT 1), 0)::bigint AS last_old_event,
       u.done_event, (u.done_event > 0 AND EXISTS (SELECT 1 FROM hookledger.index_rules r WHERE r.finished_at > u.done_at AND r.done > 0))::boolean AS reindexed,
       EXISTS (SELECT 1 FROM hookledger.case_backlog b WHERE b.before_id > 0) AS checking_for_cases
FROM hookledger.packed_until u;

-- name: RaisePackedUntil :exec
UPDATE hookledger.packed_until
SET last_event = greatest(last_event, @last_event), paid_at = greatest(paid_at, @paid_at)
WHERE one;

-- name: FinishPacking :exec
UPDATE hookledger.packed_until SET done_event = greatest(done_event, @done_event), done_at = @done_at WHERE one;

-- name: NextFactToPack :one
SELECT event_id FROM hookledger.payment_facts WHERE event_id BETWEEN @from_id AND @to_id ORDER BY event_id LIMIT 1;

-- name: FactsToPack :many
SELECT event_id, paid_at, card_twin, coalesce(packed, convert_to(fact, 'UTF8'))::bytea AS stored
FROM hookledger.payment_facts WHERE event_id BETWEEN @from_id AND @to_id ORDER BY event_id;

-- name: PackFacts :exec
-- Replaces the rows of some events of one block, which is not packed yet.
WITH moved AS (
    DELETE FROM hookledger.payment_facts f WHERE f.event_id = ANY(@ids::bigint[])
    RETURNING f.event_id, f.is_payment, f.owner_term, f.link_term, f.invoice_term,
              nullif(f.object_term, (SELECT e.entity_term FROM hookledger.events e WHERE e.id = f.event_id)) AS object_term
)
INSERT INTO hookledger.packed_facts (block, is_payment, owner_terms, link_terms, object_terms, invoice_terms, facts)
SELECT @block::bigint, array_agg(m.is_payment ORDER BY n), array_agg(m.owner_term ORDER BY n), array_agg(m.link_term ORDER BY n),
       array_agg(m.object_term ORDER BY n), array_agg(m.invoice_term ORDER BY n), @facts::bytea
FROM generate_series(0, 99) n LEFT JOIN moved m ON m.event_id % 100 = n;

-- name: TakePackedFacts :many
DELETE FROM hookledger.packed_facts WHERE block = ANY(@blocks::bigint[]) RETURNING block, facts;

-- name: ScopesOfEvents :many
SELECT id, source, tenant FROM hookledger.events WHERE id = ANY(@ids::bigint[]);

-- name: PackTerms :one
SELECT p.to_term::bigint AS after_term, p.to_event::bigint AS after_event
FROM hookledger.pack_terms(@after_term::bigint, @after_event::bigint, @last_id::bigint, @most::integer) p;

-- name: VacuumPackedTerms :exec
-- Packing rewrites every run. With this between its batches, each batch uses the room of the one before.
VACUUM (SKIP_LOCKED, TRUNCATE false) hookledger.packed_terms;
