-- name: RegisterDestination :exec
INSERT INTO hookledger.destinations (name) VALUES (@name) ON CONFLICT DO NOTHING;

-- name: LockDestination :one
-- SKIP LOCKED alone can neither exclude an entity nor enforce a shared limit, so steps are leased under this lock.
SELECT (paused_at IS NOT NULL)::boolean AS paused, (opened_at IS NOT NULL)::boolean AS breaker_open
FROM hookledger.destinations WHERE name = @name FOR NO KEY UPDATE;

-- name: DestinationsWithWork :many
-- Those of the given steps' destinations that may be called now and have something due. Held work is not even looked at.
SELECT DISTINCT step.destination::text AS destination
FROM (SELECT unnest(sqlc.arg(destinations)::text[]) AS destination, unnest(sqlc.arg(routes)::text[]) AS route) step
CROSS JOIN (SELECT unnest(ARRAY[false, true]) AS replayed) class
WHERE CASE WHEN EXISTS (
    SELECT 1 FROM hookledger.destinations d
    WHERE d.name = step.destination AND (d.paused_at IS NOT NULL OR (d.opened_at IS NOT NULL AND d.probe_at > now()))
) THEN false ELSE (
    SELECT q.due_at <= now() FROM hookledger.queue q
    WHERE q.destination = step.destination AND q.route = step.route AND (q.replay_id IS NOT NULL) = class.replayed
      AND q.status IN ('pending', 'failed') AND NOT q.behind
    ORDER BY q.due_at LIMIT 1
) END;

-- name: FindUntried :many
-- A probe for an open breaker: a due delivery that has never been tried, since one that has failed may do so by itself.
-- It takes the first route that has one, and the newest there. Only the two ends of each route's due work are read, so
-- that a long backlog of failures costs nothing.
SELECT c.id, c.due_at
FROM (SELECT unnest(@routes::text[]) AS name) route
CROSS JOIN (SELECT unnest(ARRAY[false, true]) AS replayed) class
CROSS JOIN LATERAL (
    (SELECT q.id, q.due_at, q.attempt FROM hookledger.queue q
     WHERE q.destination = @destination::text AND q.route = route.name AND (q.replay_id IS NOT NULL) = class.replayed
       AND q.status IN ('pending', 'failed') AND NOT q.behind AND q.due_at <= now()
     ORDER BY q.due_at DESC, q.id DESC LIMIT 100)
    UNION ALL
    (SELECT q.id, q.due_at, q.attempt FROM hookledger.queue q
     WHERE q.destination = @destination::text AND q.route = route.name AND (q.replay_id IS NOT NULL) = class.replayed
       AND q.status IN ('pending', 'failed') AND NOT q.behind AND q.due_at <= now()
     ORDER BY q.due_at, q.id LIMIT 100)
) c
WHERE c.attempt = 0
ORDER BY array_position(@routes::text[], route.name), class.replayed, c.due_at DESC, c.id DESC
LIMIT 1;

-- name: LeaseSteps :many
-- Leases as many of a destination's due steps as its limits allow. It runs after LockDestination, and is one statement
-- because each part needs the rows of the one before, and a second round trip would be made under that lock.
--
-- Rows that are in its way are set aside, so that no later search meets them again. One of them is returned, with a
-- status other than processing, to say that there may be more work beyond. passed_over counts the few that it has left
-- at the front instead, which the next search must look past.
--
-- Its plan is made once, often for an empty queue, so the wrong ways in are shut:
--   * OFFSET 0 keeps a subquery a lookup for each row. Without it, it can become a join that reads a whole index.
--   * = ANY(ARRAY(...)) reaches rows by the primary key, where a join to the list could scan the queue.
--   * id + 0 keeps id out of that lookup, which would otherwise try every pair of event_id and id.
--   * greatest(due_at, now()) = now() and array_position say "is due" and "is one of the routes" in forms that queue_due
--     cannot serve, so the search goes by the entity's few rows and not by all that is due.
WITH allowance AS (
    -- 1. How many calls may start now.
    SELECT d.opened_at IS NOT NULL AS probing, credit.since AS credit_since, busy.entities AS busy_entities,
           greatest(0, CASE
               WHEN d.paused_at IS NOT NULL THEN 0
               -- One probe at a time. An untried delivery waits out the second between probes, but no longer back-off.
               WHEN d.opened_at IS NOT NULL THEN (busy.calls = 0 AND (
                   d.probe_at <= now() OR (@untried_id::bigint <> 0 AND d.probe_at > statement_timestamp() + interval '1 second')))::integer
               ELSE least(
                   @room::integer,
                   -- After an outage, concurrency ramps up over three seconds.
                   ceil(sqlc.arg(concurrency)::integer * least(1, greatest(0.001, extract(epoch FROM now() - d.closed_at) / 3))) - busy.calls,
                   floor(extract(epoch FROM statement_timestamp() - credit.since) * nullif(@rate::float8, 0)) + 1)
           END)::integer AS allowed
    FROM hookledger.destinations d
    CROSS JOIN LATERAL (
        -- Unused rate is kept for a tenth of a second, which bridges the gaps between leases and allows no real burst.
        SELECT greatest(d.next_call_at, statement_timestamp() - interval '100 milliseconds') AS since
    ) credit
    CROSS JOIN (
        SELECT count(*) AS calls, array_agg(l.entity_key) AS entities FROM hookledger.queue l
        WHERE l.destination = @destination::text AND l.status = 'processing' AND l.lease_until > now()
    ) busy
    WHERE d.name = @destination
), scan_limit AS (
    SELECT CASE WHEN allowed = 0 THEN 0 ELSE allowed + @lookahead::integer END AS size FROM allowance
), due AS (
    -- 2. The candidates, in the order of their claim to a slot: live work before replayed, then the first of each route,
    -- the second of each, and so on, with the routes in the caller's order. A probe is the untried delivery if one is
    -- given, and otherwise the least recently tried of all, or one event that always fails would be every probe.
    SELECT c.*, class.replayed AND NOT (SELECT probing FROM allowance) AS yields,
           coalesce(c.entity_key = ANY((SELECT busy_entities FROM allowance)::bytea[]), false) AS entity_busy,
           CASE WHEN (SELECT probing FROM allowance) THEN 0
                ELSE c.place * cardinality(@routes::text[]) + array_position(@routes::text[], route.name) END AS turn
    FROM (SELECT unnest(@routes::text[]) AS name) route
    CROSS JOIN (SELECT unnest(ARRAY[false, true]) AS replayed) class
    CROSS JOIN LATERAL (
        -- Numbered outside, because a query that locks rows cannot have a window function.
        SELECT oldest.*, row_number() OVER (ROWS UNBOUNDED PRECEDING) AS place FROM (
            SELECT q.event_id, q.id, q.route, q.entity_key, q.order_rule, q.version, q.phase, q.active, q.create_by, q.due_at
            FROM hookledger.queue q
            WHERE q.destination = @destination AND q.route = route.name AND (q.replay_id IS NOT NULL) = class.replayed
              AND q.status IN ('pending', 'failed') AND NOT q.behind
              AND q.due_at BETWEEN coalesce(sqlc.narg(untried_due_at)::timestamptz, '-infinity')
                               AND coalesce(sqlc.narg(untried_due_at)::timestamptz, now())
              AND @untried_id::bigint IN (0, q.id + 0)
            ORDER BY q.due_at, q.id
            LIMIT (SELECT size FROM scan_limit)
            FOR NO KEY UPDATE SKIP LOCKED
        ) oldest
    ) c
    ORDER BY yields, turn, c.due_at, c.id
    LIMIT (SELECT size FROM scan_limit)
), judged AS MATERIALIZED (
    -- 3. Whether each candidate's entity lets it go. MATERIALIZED has that worked out once for both of the parts below.
    SELECT c.event_id, c.id, older.event_id AS older_event_id, older.id AS older_id, row_number() OVER (ROWS UNBOUNDED PRECEDING) AS place, CASE
        WHEN c.entity_key IS NULL THEN 'take'
        -- The commonest case of the next one, and it takes no look-up.
        WHEN c.entity_busy THEN 'behind'
        -- Another event has the entity's turn on this route, or is ahead at this destination.
        WHEN EXISTS (
            SELECT 1 FROM hookledger.queue s
            WHERE s.entity_key = c.entity_key AND s.active AND s.id <> c.id
              AND (s.route = c.route OR (s.destination = @destination AND (
                  s.status = 'processing' OR NOT c.active OR (s.order_rule, s.version, s.phase, s.id) < (c.order_rule, c.version, c.phase, c.id))))
            OFFSET 0
        ) THEN 'behind'
        -- The oldest goes in its place if nothing else can hold that one up, so versions that arrived shuffled cost no writes.
        WHEN older.id IS NOT NULL THEN CASE WHEN older.unhindered AND EXISTS (
            SELECT 1 FROM hookledger.queue s WHERE s.event_id = older.event_id AND s.id + 0 = older.id AND s.token = older.token
            FOR NO KEY UPDATE SKIP LOCKED
        ) THEN 'swap' ELSE 'behind' END
        -- It is an update that waits for the destination to have accepted its entity.
        WHEN c.create_by > now() AND NOT EXISTS (
            SELECT 1 FROM hookledger.entity_marks m
            WHERE m.entity_key = c.entity_key AND m.destination = @destination AND m.succeeded IS NOT NULL
            OFFSET 0
        ) THEN 'early'
        ELSE 'take'
    END AS verdict
    FROM due c
    -- The oldest that is due here. One that waits for a retry, or that failed as a probe, does not block its entity.
    LEFT JOIN LATERAL (
        SELECT s.event_id, s.id, s.token,
               s.route = c.route AND (s.create_by > now()) IS NOT TRUE AND NOT (SELECT probing FROM allowance) AS unhindered
        FROM hookledger.queue s
        WHERE NOT c.active AND NOT c.entity_busy AND s.entity_key = c.entity_key AND s.destination = @destination AND s.status IN ('pending', 'failed')
          AND (s.order_rule, s.version, s.phase, s.id) < (c.order_rule, c.version, c.phase, c.id)
          AND greatest(s.due_at, now()) = now() AND array_position(@routes::text[], s.route) IS NOT NULL
          AND NOT (s.status = 'failed' AND (SELECT probing FROM allowance))
        ORDER BY s.order_rule, s.version, s.phase, s.id LIMIT 1
    ) older ON true
), chosen AS (
    SELECT coalesce(older_event_id, event_id) AS event_id, coalesce(older_id, id) AS id FROM judged WHERE verdict IN ('take', 'swap')
    GROUP BY 1, 2 ORDER BY min(place) LIMIT (SELECT allowed FROM allowance)
), waiting AS (
    SELECT event_id, id FROM judged WHERE verdict = 'behind' OR verdict = 'swap' AND older_id = ANY(ARRAY(SELECT id FROM chosen))
), in_the_way AS (
    SELECT event_id, id FROM waiting
    WHERE (SELECT count(*) FROM chosen) < (SELECT allowed FROM allowance) OR (SELECT count(*) FROM waiting) > 2 * sqlc.arg(concurrency)::integer
    UNION ALL
    SELECT event_id, id FROM judged WHERE verdict = 'early'
), leased AS (
    -- 4. The leases. The new token fences off whoever held one before.
    UPDATE hookledger.queue q
    SET status = 'processing', active = true, behind = false, token = q.token + 1, attempt = q.attempt + 1, worker = @worker,
        moved_at = statement_timestamp(), lease_until = statement_timestamp() + @lease::interval,
        probe = (SELECT probing FROM allowance)
    WHERE q.event_id = ANY(ARRAY(SELECT event_id FROM chosen)) AND q.id + 0 = ANY(ARRAY(SELECT id FROM chosen))
    -- Not q.*: every column costs time in setting the statement up.
    RETURNING q.event_id, q.id, q.token, q.status, q.queued_at, q.source, q.route, q.done, q.entity_key, q.version, q.versioned,
              q.order_rule, q.phase, q.generation, q.attempt, q.failures, q.probe, q.replay_id, q.body_sha256, q.include_stale
), set_aside AS (
    -- 5. Those that must wait leave the due work, until WakeNextInLine or EndWaitForCreate brings them back.
    -- A join to judged would repeat the index scan for each of its rows.
    UPDATE hookledger.queue q
    SET behind = q.id <> ALL(ARRAY(SELECT id FROM judged WHERE verdict = 'early')),
        active = q.active AND q.id <> ALL(ARRAY(SELECT id FROM judged WHERE verdict = 'early')),
        due_at = CASE WHEN q.id = ANY(ARRAY(SELECT id FROM judged WHERE verdict = 'early')) THEN q.create_by ELSE q.due_at END
    WHERE q.event_id = ANY(ARRAY(SELECT event_id FROM in_the_way))
      AND q.id + 0 = ANY(ARRAY(SELECT id FROM in_the_way))
    RETURNING q.event_id, q.id, q.token, q.status, q.queued_at, q.source, q.route, q.done, q.entity_key, q.version, q.versioned,
              q.order_rule, q.phase, q.generation, q.attempt, q.failures, q.probe, q.replay_id, q.body_sha256, q.include_stale
), spent AS (
    -- 6. The rate that was used, and when to probe next. Only probes with deliveries that have failed before back off.
    UPDATE hookledger.destinations d
    SET next_call_at = coalesce(a.credit_since + (SELECT count(*) FROM leased) / nullif(@rate::float8, 0) * interval '1 second', d.next_call_at),
        probes = d.probes + (a.probing AND @untried_id::bigint = 0)::integer,
        probe_at = now() + interval '1 second' * CASE WHEN @untried_id::bigint <> 0 THEN 1 ELSE least(60, power(2, least(d.probes + 1, 6))) END
    FROM allowance a
    WHERE d.name = @destination AND (a.probing OR @rate::float8 > 0) AND EXISTS (SELECT 1 FROM leased)
)
SELECT t.event_id, t.id, t.token, t.status, t.queued_at, t.source, t.route, t.done, t.entity_key, t.version, t.versioned,
       t.order_rule, t.phase, t.generation, t.attempt, t.failures, t.probe, t.replay_id, t.body_sha256, t.include_stale,
       m.sent::bigint[] AS sent, hookledger.succeeded_mark(m.sent, m.succeeded)::bigint[] AS succeeded,
       greatest(0, (SELECT count(*) FROM waiting) - (SELECT count(*) FROM in_the_way))::integer AS passed_over,
       (t.queued_at > now() - interval '100 milliseconds')::boolean AS just_queued
FROM (SELECT * FROM leased UNION ALL (SELECT * FROM set_aside LIMIT 1)) t
-- An attempt moves its entity's marks as it gives up the entity's turn, so these are current for whoever gets that turn.
LEFT JOIN LATERAL (
    SELECT ma.sent, ma.succeeded FROM hookledger.entity_marks ma
    WHERE ma.entity_key = t.entity_key AND ma.destination = @destination
    OFFSET 0
) m ON true;

-- name: LoadSteps :many
-- The events of leased steps.
SELECT e.id, e.key, e.tenant, e.event_id, e.type, e.entity, e.origin, e.body_sha256 FROM hookledger.events e WHERE e.id = ANY(@ids::bigint[]);

-- name: LoadTrails :many
SELECT id, trail FROM hookledger.events WHERE id = ANY(@ids::bigint[]);

-- name: RenewLeases :many
WITH held AS (
    SELECT q.event_id, q.id
    FROM hookledger.queue q
    JOIN (SELECT unnest(@ids::bigint[]) AS id, unnest(@tokens::bigint[]) AS token) mine ON q.id + 0 = mine.id AND q.token = mine.token
    WHERE q.event_id = ANY(@event_ids::bigint[])
    FOR NO KEY UPDATE OF q SKIP LOCKED
)
UPDATE hookledger.queue q SET lease_until = now() + @lease::interval
WHERE q.event_id = ANY(@event_ids::bigint[]) AND q.id + 0 = ANY(ARRAY(SELECT id FROM held))
RETURNING q.id;

-- name: StandingLeases :many
-- The tokens that these events' deliveries are in flight under. It locks nothing, so it never waits for staff.
SELECT event_id, id, token FROM hookledger.queue WHERE event_id = ANY(@event_ids::bigint[]) AND lease_until IS NOT NULL;

-- name: RequireLease :exec
-- Fails the transaction unless the delivery is still at this token, and keeps it there.
SELECT hookledger.require_lease(@event_id::bigint, @id::bigint, @token::bigint);

-- name: HasTakenEffect :one
SELECT EXISTS (SELECT 1 FROM hookledger.effects WHERE key = @key);
