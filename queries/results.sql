-- Every statement here tests the fencing token itself, so the result of a worker that has lost its lease changes nothing.

-- name: RecordAttempts :many
-- Locks the rows that are still at the given token and returns their ids. For each with a result, it records the attempt
-- and moves its entity's marks.
WITH held AS (
    SELECT q.event_id, q.id, q.token, q.moved_at, q.replay_id, q.attempt, q.probe, q.source, q.destination, q.worker, q.entity_key,
           q.order_rule, q.version, q.versioned, q.phase, r.result, r.http_status, r.stale, r.repeated, r.error, r.reply
    FROM hookledger.queue q
    JOIN (
        SELECT unnest(@ids::bigint[]) AS id, unnest(@tokens::bigint[]) AS token, unnest(@results::text[]) AS result,
               unnest(@http_statuses::integer[]) AS http_status, unnest(@stale::boolean[]) AS stale, unnest(@repeated::boolean[]) AS repeated,
               unnest(@errors::text[]) AS error, unnest(@replies::text[]) AS reply
    ) r ON q.id + 0 = r.id AND q.token = r.token
    WHERE q.event_id = ANY(@event_ids::bigint[])
    ORDER BY q.event_id, q.id
    FOR UPDATE OF q
), recorded AS (
    INSERT INTO hookledger.attempts (event_id, delivery_id, token, started_at, finished_at, replay_id, number,
        http_status, stale, repeated, probe, step, result, worker, error, reply)
    SELECT h.event_id, h.id, h.token, h.moved_at, statement_timestamp(), h.replay_id, h.attempt,
           nullif(h.http_status, 0), h.stale, h.repeated, h.probe, h.destination, h.result, h.worker, h.error, nullif(h.reply, '')
    FROM held h WHERE h.result <> ''
), counted AS (
    INSERT INTO hookledger.traffic_log (at, source, failed)
    SELECT statement_timestamp(), h.source, count(*) FROM held h WHERE h.result NOT IN ('', 'ok') GROUP BY h.source
), marked AS (
    INSERT INTO hookledger.entity_marks AS m (entity_key, destination, sent, succeeded)
    SELECT s.entity_key, s.destination, max(s.mark), max(s.mark) FILTER (WHERE s.result = 'ok')
    FROM (
        SELECT h.entity_key, h.destination, h.result, ARRAY[
            h.version, h.phase, CASE WHEN h.stale THEN 0 ELSE (date_part('epoch', h.moved_at) * 1000000)::bigint END, h.event_id
        ] || array_remove(ARRAY[h.order_rule::bigint], 0) AS mark
        -- An event without a version is never stale, but its create still ends the wait of its updates.
        FROM held h WHERE h.result <> '' AND h.entity_key IS NOT NULL AND (h.versioned OR h.phase = 0)
    ) s
    GROUP BY s.entity_key, s.destination
    ORDER BY s.entity_key, s.destination
    ON CONFLICT (entity_key, destination) DO UPDATE
    SET sent = hookledger.newer_mark(m.sent, excluded.sent),
        succeeded = hookledger.newer_mark(hookledger.succeeded_mark(m.sent, m.succeeded), excluded.succeeded)
)
SELECT id FROM held;

-- name: SettleDeliveries :many
WITH gone AS (
    DELETE FROM hookledger.queue q
    USING (SELECT unnest(@ids::bigint[]) AS id, unnest(@tokens::bigint[]) AS token, unnest(@outcomes::text[]) AS outcome) r
    WHERE q.event_id = ANY(@event_ids::bigint[]) AND q.id + 0 = r.id AND q.token = r.token
    RETURNING q.event_id, q.id, q.source, q.queued_at, q.replay_id, q.generation, q.route, q.body_sha256,
              -- When a route has lost the steps that were left, its last step is one that was done earlier.
              (CASE WHEN r.outcome = 'delivered' AND q.destination = ANY(q.skipped) THEN 'stale'
                    WHEN r.outcome = 'filtered' THEN 'dismissed' ELSE r.outcome END)::text AS outcome, r.outcome = 'filtered' AS filtered,
              CASE WHEN r.outcome = 'stale' THEN q.skipped || q.destination ELSE nullif(q.skipped, '{}') END AS skipped
), kept AS (
    INSERT INTO hookledger.settled (event_id, id, queued_at, settled_at, replay_id, generation, route, outcome, skipped, body_sha256, filtered)
    SELECT g.event_id, g.id, g.queued_at, statement_timestamp(), g.replay_id, g.generation, g.route, g.outcome, g.skipped, g.body_sha256, g.filtered
    FROM gone g
)
INSERT INTO hookledger.traffic_log (at, source, delivered, delay_ms_sum, delay_ms_max)
SELECT statement_timestamp(), gone.source, count(*), extract(epoch FROM sum(statement_timestamp() - gone.queued_at)) * 1000,
       extract(epoch FROM max(statement_timestamp() - gone.queued_at)) * 1000
FROM gone WHERE gone.outcome = 'delivered' GROUP BY gone.source
RETURNING source, delivered, delay_ms_sum;

-- name: SettleAtOnce :many
-- What RecordAttempts and SettleDeliveries do, in one row and one pass, for the usual delivery: its last step has
-- succeeded at the first attempt. No id may be given twice.
WITH gone AS (
    DELETE FROM hookledger.queue q
    WHERE q.event_id = ANY(@event_ids::bigint[]) AND q.token = (@tokens::bigint[])[array_position(@ids::bigint[], q.id)]
    RETURNING q.event_id, q.id, q.token, q.source, q.queued_at, q.moved_at, q.replay_id, q.generation, q.route, q.body_sha256, q.skipped,
              q.destination, q.worker, q.entity_key, q.order_rule, q.version, q.versioned, q.phase
), kept AS (
    INSERT INTO hookledger.settled (event_id, id, queued_at, settled_at, replay_id, generation, route, outcome, skipped, body_sha256,
        http_status, token, started_at, step, worker)
    SELECT g.event_id, g.id, g.queued_at, statement_timestamp(), g.replay_id, g.generation, g.route, 'delivered', nullif(g.skipped, '{}'), g.body_sha256,
           nullif((@http_statuses::smallint[])[array_position(@ids::bigint[], g.id)], 0), g.token, g.moved_at, g.destination, g.worker
    FROM gone g
), marked AS (
    INSERT INTO hookledger.entity_marks AS m (entity_key, destination, sent, succeeded)
    SELECT g.entity_key, g.destination, max(ARRAY[g.version, g.phase, (date_part('epoch', g.moved_at) * 1000000)::bigint, g.event_id]
        || array_remove(ARRAY[g.order_rule::bigint], 0)), '{}'
    FROM gone g WHERE g.entity_key IS NOT NULL AND (g.versioned OR g.phase = 0)
    GROUP BY g.entity_key, g.destination
    ORDER BY g.entity_key, g.destination
    ON CONFLICT (entity_key, destination) DO UPDATE
    SET sent = hookledger.newer_mark(m.sent, excluded.sent), succeeded = CASE
        WHEN cardinality(m.succeeded) = 0 THEN m.succeeded ELSE hookledger.newer_mark(m.succeeded, excluded.sent) END
)
INSERT INTO hookledger.traffic_log (at, source, delivered, delay_ms_sum, delay_ms_max)
SELECT statement_timestamp(), gone.source, count(*), extract(epoch FROM sum(statement_timestamp() - gone.queued_at)) * 1000,
       extract(epoch FROM max(statement_timestamp() - gone.queued_at)) * 1000
FROM gone GROUP BY gone.source
RETURNING source, delivered, delay_ms_sum;

-- name: AdvanceDeliveries :exec
-- Moves deliveries on to their next step. Each keeps its entity's turn unless that would hold the entity up for a held
-- destination, or let it overtake an older event there.
UPDATE hookledger.queue q
SET status = 'pending', token = q.token + 1, lease_until = NULL, moved_at = now(), probe = false, attempt = 0, cause = '',
    destination = r.destination,
    done = q.done || q.destination,
    skipped = CASE WHEN r.skipped THEN q.skipped || q.destination ELSE q.skipped END,
    active = q.entity_key IS NOT NULL
        AND NOT EXISTS (
            SELECT 1 FROM hookledger.destinations d
            WHERE d.name = r.destination AND (d.paused_at IS NOT NULL OR d.opened_at IS NOT NULL))
        AND NOT EXISTS (
            SELECT 1 FROM hookledger.queue s
            WHERE s.entity_key = q.entity_key AND s.destination = r.destination AND s.status IN ('pending', 'failed')
              AND (s.order_rule, s.version, s.phase, s.id) < (q.order_rule, q.version, q.phase, q.id) AND greatest(s.due_at, now()) = now()
            OFFSET 0)
FROM (
    SELECT unnest(@ids::bigint[]) AS id, unnest(@tokens::bigint[]) AS token,
           unnest(@destinations::text[]) AS destination, unnest(@skipped::boolean[]) AS skipped
) r
WHERE q.event_id = ANY(@event_ids::bigint[]) AND q.id + 0 = r.id AND q.token = r.token;

-- name: RescheduleDeliveries :exec
-- Leaves deliveries at their step, due after a delay or dead.
UPDATE hookledger.queue q
SET status = r.status, token = q.token + 1, lease_until = NULL, moved_at = now(), probe = false, active = false,
    behind = false, unreadable = false, failures = r.failures, cause = coalesce(nullif(r.cause, ''), q.cause),
    due_at = now() + r.delay_ms * interval '1 millisecond',
    attempt = q.attempt - r.untried::integer,
    create_by = CASE WHEN NOT r.hurried THEN q.create_by END
FROM (
    SELECT unnest(@ids::bigint[]) AS id, unnest(@tokens::bigint[]) AS token, unnest(@statuses::text[]) AS status,
           unnest(@failures::integer[]) AS failures, unnest(@causes::text[]) AS cause,
           unnest(@delays_ms::bigint[]) AS delay_ms, unnest(@untried::boolean[]) AS untried,
           unnest(@hurried::boolean[]) AS hurried
) r
WHERE q.event_id = ANY(@event_ids::bigint[]) AND q.id + 0 = r.id AND q.token = r.token;

-- name: WakeNextInLine :exec
-- Puts the oldest delivery that waits behind each of these entities, at each destination, back among the due.
WITH waiting AS MATERIALIZED (
    SELECT k.entity_key FROM (SELECT unnest(@entity_keys::bytea[]) AS entity_key) k
    WHERE EXISTS (SELECT 1 FROM hookledger.queue b WHERE b.behind AND b.entity_key = k.entity_key OFFSET 0)
), head AS (
    SELECT h.event_id, h.id
    FROM waiting w CROSS JOIN hookledger.destinations d
    CROSS JOIN LATERAL (
        SELECT b.event_id, b.id FROM hookledger.queue b
        WHERE b.behind AND b.entity_key = w.entity_key AND b.destination = d.name
        ORDER BY b.order_rule, b.version, b.phase, b.id LIMIT 1
        FOR NO KEY UPDATE SKIP LOCKED
    ) h
)
UPDATE hookledger.queue q SET behind = false
WHERE q.event_id = ANY(ARRAY(SELECT event_id FROM head)) AND q.id + 0 = ANY(ARRAY(SELECT id FROM head));

-- name: EndWaitForCreate :exec
-- The destination now knows these entities, so their updates need wait no longer.
WITH early AS (
    SELECT w.event_id, w.id
    FROM (SELECT unnest(@entity_keys::bytea[]) AS entity_key) k
    CROSS JOIN LATERAL (
        SELECT e.event_id, e.id FROM hookledger.queue e
        WHERE e.entity_key = k.entity_key AND e.destination = @destination::text AND e.status IN ('pending', 'failed')
          AND e.due_at = e.create_by
        FOR NO KEY UPDATE SKIP LOCKED
    ) w
)
UPDATE hookledger.queue q SET due_at = q.queued_at
WHERE q.event_id = ANY(ARRAY(SELECT event_id FROM early)) AND q.id + 0 = ANY(ARRAY(SELECT id FROM early));
