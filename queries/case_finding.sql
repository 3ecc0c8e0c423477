-- name: QueueCaseChecks :exec
INSERT INTO hookledger.case_queue (notable, ordinary, email_terms, stale_terms)
VALUES (coalesce(@notable::bigint[], '{}'), coalesce(@ordinary::bigint[], '{}'), coalesce(@email_terms::bigint[], '{}'),
    coalesce(@stale_terms::bigint[], '{}'));

-- name: TryCaseLock :one
-- One process finds cases at a time, so no case is opened twice, and a term is watched before the next event is screened.
SELECT pg_try_advisory_xact_lock('hookledger.cases'::regclass::oid::integer, 0);

-- name: TakeCaseChecks :many
WITH oldest AS (
    SELECT id, cardinality(notable) + cardinality(ordinary) AS events FROM hookledger.case_queue ORDER BY id LIMIT 200
), counted AS (
    SELECT id, sum(events) OVER (ORDER BY id) - events AS ahead FROM oldest
)
DELETE FROM hookledger.case_queue
WHERE case_queue.id = ANY (ARRAY(SELECT counted.id FROM counted WHERE counted.ahead < @max_events::bigint))
RETURNING notable, ordinary, email_terms, stale_terms;

-- name: TakeCaseReviews :many
-- The cases that time, or a replaced fact, may have changed.
WITH due AS (
    UPDATE hookledger.cases SET review_at = NULL
    WHERE cases.id = ANY (ARRAY(SELECT c.id FROM hookledger.cases c WHERE c.review_at <= now() ORDER BY c.review_at LIMIT 100))
    RETURNING id
)
SELECT id FROM due
UNION
SELECT t.case_id FROM hookledger.case_terms t WHERE t.term = ANY (@stale_terms::bigint[]);

-- name: WatchedEvents :many
-- Those of the events that name something watched, or whose email the event before or after has under another customer.
-- That is enough to notice the first event of a second record, after which both are watched.
-- An event is nearly always the newest with its email, and then one look-up answers for both sides.
WITH newest AS (
    SELECT other.pivot::bigint AS pivot, other.event_id::bigint AS event_id FROM hookledger.events_under(@email_terms::bigint[], @ids::bigint[], 'apart', 1) other
), overtaken AS (
    SELECT array_agg(w.term) AS terms, array_agg(w.id) AS ids FROM (SELECT unnest(@email_terms::bigint[]) AS term, unnest(@ids::bigint[]) AS id) w
    WHERE (w.id IN (SELECT n.pivot FROM newest n WHERE n.event_id > n.pivot)) IS TRUE -- IS TRUE keeps it a hash table.
)
SELECT f.event_id FROM hookledger.payment_facts f
WHERE EXISTS (SELECT 1 FROM hookledger.watched_terms) AND f.event_id = ANY (@ids::bigint[])
    AND EXISTS (SELECT 1 FROM hookledger.watched_terms w WHERE w.term = ANY (ARRAY[f.owner_term, f.link_term, f.object_term, f.invoice_term]) OFFSET 0)
UNION
SELECT beside.pivot FROM (
    SELECT n.pivot, n.event_id FROM newest n WHERE n.event_id < n.pivot
    UNION ALL
    SELECT earlier.pivot, earlier.event_id FROM overtaken, hookledger.events_under(overtaken.terms, overtaken.ids, 'before', 1) earlier
    UNION ALL
    SELECT later.pivot, later.event_id FROM overtaken, hookledger.events_under(overtaken.terms, overtaken.ids, 'after', 1) later
) beside
WHERE (SELECT o.owner_term FROM hookledger.all_facts o WHERE o.event_id = beside.event_id LIMIT 1)
    <> (SELECT p.owner_term FROM hookledger.payment_facts p WHERE p.event_id = beside.pivot);

-- name: PaymentsNear :many
-- For each of the events that tells of money taken, others that may tell of a second payment for the same thing: by the
-- same customer or card within max_gap, or for the same order or invoice at any time. It errs towards too many, and
-- leaves out only what is plainly the same payment or another order. OFFSET 0 keeps each step a look-up by index.
WITH paid AS MATERIALIZED (
    SELECT p.event_id, p.owner_term, p.link_term, p.object_term, p.order_term, p.invoice_term, p.card_twin, p.paid_at
    FROM hookledger.payment_facts p WHERE p.event_id = ANY (@ids::bigint[]) AND (p.twin <> 0 OR p.card_twin <> 0)
    ORDER BY p.owner_term
), referenced AS (
    SELECT array_agg(p.order_term) || array_agg(p.invoice_term) AS terms, array_agg(p.event_id) || array_agg(p.event_id) AS ids FROM paid p
)
SELECT f.event_id, near.event_id::bigint AS near_id
FROM paid f, LATERAL (
    SELECT own.event_id, own.object_term, own.link_term FROM (
        SELECT o.event_id, o.object_term, o.link_term, o.order_term FROM hookledger.payment_facts o
        WHERE f.owner_term <> 0 AND o.owner_term = f.owner_term AND o.twin <> 0 AND o.owner_term <> 0
            AND o.paid_at BETWEEN f.paid_at - @max_gap::bigint AND f.paid_at + @max_gap::bigint
        ORDER BY o.paid_at LIMIT @per_key::integer) own
    WHERE f.order_term = 0 OR own.order_term IN (0, f.order_term)
    UNION ALL
    (SELECT c.event_id, c.object_term, c.link_term FROM hookledger.payment_facts c
     WHERE f.card_twin <> 0 AND c.card_twin = f.card_twin AND c.card_twin <> 0
        AND c.paid_at BETWEEN f.paid_at - @max_gap::bigint AND f.paid_at + @max_gap::bigint
     ORDER BY c.paid_at LIMIT @per_key::integer)
) near
WHERE near.object_term NOT IN (f.object_term, f.link_term) AND near.link_term <> f.object_term
UNION
SELECT hit.pivot, hit.event_id
FROM referenced, hookledger.events_under(referenced.terms, referenced.ids, 'apart', @per_key::integer) hit,
    LATERAL (SELECT p.object_term, p.link_term FROM hookledger.all_facts p WHERE p.event_id = hit.event_id AND p.may_be_paid LIMIT 1) other,
    LATERAL (SELECT p.object_term, p.link_term FROM hookledger.payment_facts p WHERE p.event_id = hit.pivot OFFSET 0) this
WHERE other.object_term NOT IN (this.object_term, this.link_term) AND other.link_term <> this.object_term;

-- name: EventsBesidePacked :many
-- Those of the events that the two queries above cannot screen: they are packed, or were paid near one that is.
SELECT asked.id::bigint AS id FROM hookledger.packed_until u, unnest(@ids::bigint[]) AS asked (id)
WHERE u.one AND u.last_event > 0 AND (asked.id <= u.last_event OR (
    SELECT (f.twin <> 0 OR f.card_twin <> 0) AND f.paid_at <= u.paid_at + @max_gap::bigint FROM hookledger.payment_facts f WHERE f.event_id = asked.id));

-- name: WatchTerms :exec
INSERT INTO hookledger.watched_terms (term) SELECT unnest(@terms::bigint[]) ON CONFLICT DO NOTHING;

-- name: CaseBacklog :one
SELECT * FROM hookledger.case_backlog;

-- name: TakeCaseBacklog :many
-- The next facts from before there were cases, newest first.
WITH taken AS (
    SELECT f.event_id, coalesce(f.packed, convert_to(f.fact, 'UTF8'))::bytea AS fact FROM hookledger.payment_facts f
    WHERE f.event_id < (SELECT b.before_id FROM hookledger.case_backlog b)
    ORDER BY f.event_id DESC LIMIT @max_facts::integer
), moved AS (
    UPDATE hookledger.case_backlog SET before_id = coalesce((SELECT min(event_id) FROM taken), 0)
)
SELECT event_id, fact FROM taken;

-- name: AwaitDeliveryWatch :exec
-- Processes take turns, so that each event is noticed once.
SELECT pg_advisory_xact_lock('hookledger.undelivered_payments'::regclass::oid::integer, 0);

-- name: NoticeUndelivered :one
-- Looks at the next unfinished and the next dismissed deliveries, and queues the payment events that are newly in trouble.
-- It gives the places to go on from, which are zero at the end.
WITH unfinished AS (
    SELECT u.event_id, u.status IN ('failed', 'dead') OR u.stuck AS troubled FROM hookledger.unfinished u
    WHERE u.event_id > @after_unfinished::bigint ORDER BY u.event_id LIMIT @page::integer
), dismissed AS (
    SELECT s.event_id FROM hookledger.settled s
    WHERE s.outcome = 'dismissed' AND s.event_id > @after_dismissed::bigint ORDER BY s.event_id LIMIT @page::integer
), noticed AS (
    INSERT INTO hookledger.undelivered_payments (event_id)
    SELECT seen.event_id FROM (SELECT event_id FROM unfinished WHERE troubled UNION SELECT event_id FROM dismissed) seen
    WHERE CASE WHEN EXISTS (SELECT 1 FROM hookledger.undelivered_payments k WHERE k.event_id = seen.event_id OFFSET 0) THEN false
        WHEN EXISTS (SELECT 1 FROM hookledger.payment_facts f WHERE f.event_id = seen.event_id AND f.is_payment OFFSET 0)
        THEN hookledger.event_delivery(seen.event_id) IN ('dead', 'dismissed', 'failing', 'stuck') END
    LIMIT @max_noticed::integer
    RETURNING event_id
), queued AS (
    INSERT INTO hookledger.case_queue (notable) SELECT array_agg(event_id) FROM noticed HAVING count(*) > 0
)
SELECT (SELECT CASE WHEN count(*) = @page::integer THEN max(event_id) ELSE 0 END FROM unfinished)::bigint AS after_unfinished,
    (SELECT CASE WHEN count(*) = @page::integer THEN max(event_id) ELSE 0 END FROM dismissed)::bigint AS after_dismissed;

-- name: NoticeDelivered :one
-- Looks at the next events that were in trouble, and queues those that have been taken since.
WITH known AS (
    SELECT k.event_id FROM hookledger.undelivered_payments k WHERE k.event_id > @after::bigint ORDER BY k.event_id LIMIT @page::integer
), noticed AS (
    DELETE FROM hookledger.undelivered_payments
    WHERE undelivered_payments.event_id = ANY (ARRAY(
        SELECT event_id FROM known WHERE hookledger.event_delivery(event_id) IN ('delivered', 'stale', 'unrouted')))
    RETURNING event_id
), queued AS (
    INSERT INTO hookledger.case_queue (notable) SELECT array_agg(event_id) FROM noticed HAVING count(*) > 0
)
SELECT (CASE WHEN count(*) = @page::integer THEN max(event_id) ELSE 0 END)::bigint FROM known;
