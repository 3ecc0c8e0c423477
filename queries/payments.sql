-- name: EventsByTerms :many
-- The newest events under each term, as an indexed word, as an entity, and as a provider's event id or a body's hash.
SELECT indexed.event_id::bigint AS event_id
FROM hookledger.events_under(sqlc.arg(terms)::bigint[], NULL, 'apart', sqlc.arg(per_term)::integer) indexed
UNION
SELECT found.id
FROM unnest(sqlc.arg(terms)::bigint[]) AS wanted (term), LATERAL (
    (SELECT e.id FROM hookledger.events e WHERE e.entity_term = wanted.term ORDER BY e.id DESC LIMIT sqlc.arg(per_term)::integer)
    UNION ALL
    (SELECT k.id FROM hookledger.events k
     WHERE sqlc.arg(event_ids_too)::boolean AND k.key > int8send(wanted.term)
        AND k.key <= int8send(wanted.term) || decode(repeat('ff', 20), 'hex')
     LIMIT sqlc.arg(per_term)::integer)
    UNION ALL
    (SELECT h.id FROM hookledger.events h
     WHERE sqlc.arg(event_ids_too)::boolean AND substr(coalesce(h.first_sha256, h.body_sha256), 1, 7) = substr(int8send(wanted.term), 1, 7)
     LIMIT sqlc.arg(per_term)::integer)
) found
ORDER BY 1 DESC;

-- name: EventsAround :many
SELECT earlier.event_id::bigint AS event_id
FROM hookledger.events_under(sqlc.arg(terms)::bigint[], array_fill(sqlc.arg(event_id)::bigint, ARRAY[cardinality(sqlc.arg(terms)::bigint[])]), 'before', sqlc.arg(each_way)::integer) earlier
UNION
SELECT later.event_id
FROM hookledger.events_under(sqlc.arg(terms)::bigint[], array_fill(sqlc.arg(event_id)::bigint - 1, ARRAY[cardinality(sqlc.arg(terms)::bigint[])]), 'after', sqlc.arg(each_way)::integer) later;

-- name: PackedCardsAround :many
-- PaymentsNear cannot tell a packed fact's card. So for those of the payments that may be near one, this gives the events
-- that arrived beside them under their card's term.
WITH old AS (
    SELECT array_agg(p.term) AS terms, array_agg(p.id) AS ids
    FROM (SELECT unnest(@terms::bigint[]) AS term, unnest(@ids::bigint[]) AS id, unnest(@paid_at::bigint[]) AS paid_at) p
    WHERE p.paid_at <= (SELECT u.paid_at + @max_gap::bigint FROM hookledger.packed_until u WHERE u.one)
)
SELECT earlier.event_id::bigint AS event_id FROM old, hookledger.events_under(old.terms, old.ids, 'before', @each_way::integer) earlier
UNION
SELECT later.event_id FROM old, hookledger.events_under(old.terms, old.ids, 'after', @each_way::integer) later;

-- name: FactsOfEvents :many
SELECT e.id, e.source, e.tenant, e.event_id, e.type, e.received_at, e.body_sha256, f.fact::bytea AS fact
FROM hookledger.events e,
    LATERAL (SELECT p.stored AS fact FROM hookledger.all_facts p WHERE p.event_id = e.id LIMIT 1) f
WHERE e.id = ANY (sqlc.arg(ids)::bigint[]);

-- name: HandlingOfEvents :many
SELECT e.id, e.origin,
    (SELECT count(*) + 1 FROM hookledger.receipts r WHERE r.event_id = e.id)::bigint AS copies,
    EXISTS (SELECT 1 FROM hookledger.conflicts c WHERE c.event_id = e.id AND c.state <> 'dismissed' OFFSET 0) AS conflict,
    EXISTS (SELECT 1 FROM hookledger.queue q WHERE q.event_id = e.id OFFSET 0) AS unfinished,
    (e.id IN (SELECT hookledger.gone_copies(sqlc.arg(ids)::bigint[], NULL)))::boolean AS pruned
FROM hookledger.events e
WHERE e.id = ANY (sqlc.arg(ids)::bigint[]);

-- name: DeliveryOfEvents :many
-- An event that was in trouble and is being tried again is still failing. The function is spared for the usual event, all
-- of whose deliveries have succeeded.
SELECT asked.id::bigint AS id, (CASE
    WHEN found.state = 'waiting' AND EXISTS (SELECT 1 FROM hookledger.undelivered_payments k WHERE k.event_id = asked.id OFFSET 0) THEN 'failing'
    ELSE found.state END)::text AS delivery
FROM unnest(sqlc.arg(ids)::bigint[]) AS asked (id), LATERAL (
    SELECT CASE WHEN bool_or(s.outcome <> 'delivered') OR EXISTS (SELECT 1 FROM hookledger.queue q WHERE q.event_id = asked.id OFFSET 0)
        THEN hookledger.event_delivery(asked.id) WHEN count(*) > 0 THEN 'delivered'
        WHEN (SELECT e.origin FROM hookledger.events e WHERE e.id = asked.id) = 'backfill' THEN 'backfilled' ELSE 'unrouted' END AS state
    FROM hookledger.settled s WHERE s.event_id = asked.id OFFSET 0) found;

-- name: StepsOfEvents :many
SELECT event_id, step, count(*) FILTER (WHERE result = 'ok' AND NOT repeated) AS succeeded,
    count(*) FILTER (WHERE result IN ('unknown', 'lost')) AS unanswered
FROM hookledger.all_attempts
WHERE event_id = ANY (sqlc.arg(ids)::bigint[])
GROUP BY event_id, step
ORDER BY event_id, min(started_at);

-- name: HashesOfCopies :many
SELECT DISTINCT event_id, body_sha256 FROM hookledger.receipts
WHERE event_id = ANY (sqlc.arg(ids)::bigint[]) AND difference <> 'identical';

-- name: TypesNeverSent :many
-- A type that other sources have sent more often than the cap is left out, since "never" cannot be shown cheaply.
SELECT wanted.type::text
FROM unnest(sqlc.arg(types)::text[]) AS wanted (type)
WHERE (
    SELECT count(*) <= 2000 AND count(*) FILTER (WHERE newest.source = sqlc.arg(source)::text) = 0
    FROM (
        SELECT e.source FROM hookledger.events e WHERE e.type BETWEEN wanted.type AND wanted.type
        ORDER BY e.type DESC, e.received_at DESC LIMIT 2001) newest);

-- name: AdvanceDispute :exec
INSERT INTO hookledger.disputes AS d
    (source, tenant, id, event_id, as_of, stage, due_by, lapses, open, payment_term, purchase_term, inquiry)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
ON CONFLICT (source, tenant, id) DO UPDATE
SET event_id = excluded.event_id, as_of = excluded.as_of, stage = excluded.stage, due_by = excluded.due_by,
    lapses = excluded.lapses, open = excluded.open, payment_term = excluded.payment_term, purchase_term = excluded.purchase_term,
    inquiry = excluded.inquiry
WHERE (NOT excluded.inquiry, excluded.as_of, excluded.stage, excluded.due_by) > (NOT d.inquiry, d.as_of, d.stage, d.due_by);

-- name: ForgetDispute :execrows
DELETE FROM hookledger.disputes WHERE source = $1 AND tenant = $2 AND id = $3 AND event_id = $4;

-- name: OpenDisputeEvents :many
-- Those that wait for our answer come first, soonest deadline first.
SELECT event_id, count(*) OVER () AS total FROM hookledger.open_disputes
ORDER BY stage, due_by = 0, due_by, event_id
LIMIT sqlc.arg(max_disputes)::integer;

-- name: AddNote :one
INSERT INTO hookledger.notes (source, tenant, subject, author, text) VALUES ($1, $2, $3, $4, $5)
RETURNING id, written_at;

-- name: NotesOfSubjects :many
-- + 0 keeps it from walking all notes by id.
SELECT n.id, n.written_at, n.author, n.text FROM hookledger.notes n
WHERE n.subject = ANY (sqlc.arg(subjects)::text[]) AND n.source = @source AND n.tenant = @tenant
ORDER BY n.id + 0 DESC LIMIT sqlc.arg(max_notes)::integer;
