-- name: AddLedgerReplayEvents :many
-- One statement, so that one snapshot decides who belongs. Work in flight, work of a route that is gone, and events
-- whose id was unreadable, are counted and left alone.
WITH unfinished AS MATERIALIZED (
    SELECT u.event_id, bool_or(u.status = ANY(@statuses::text[])) AS asked,
        bool_or(u.status = ANY(@statuses::text[]) AND u.status IN ('failed', 'dead') AND q.route = ANY(@routes::text[])) AS resumable
    FROM hookledger.latest_unfinished u JOIN hookledger.queue q ON q.event_id = u.event_id AND q.id = u.id
    WHERE q.source = @source AND (@route::text = '' OR q.route = @route)
    GROUP BY u.event_id
), chosen AS (
    SELECT e.id, e.received_at, e.type, u.resumable AND e.unreadable = '' AS sendable
    FROM unfinished u JOIN hookledger.events e ON e.id = u.event_id
    WHERE u.asked AND e.received_at >= @window_from AND e.received_at < @window_to
    UNION ALL
    SELECT e.id, e.received_at, e.type, e.unreadable = ''
    FROM hookledger.events e
    WHERE @statuses::text[] && '{settled,unrouted,recorded}'::text[]
      AND e.origin <> 'backfill' AND e.source = @source AND e.received_at >= @window_from AND e.received_at < @window_to
      AND ('settled' = ANY(@statuses::text[])
        OR (e.routing = ANY(@statuses::text[]) AND NOT EXISTS (SELECT 1 FROM hookledger.settled s WHERE s.event_id = e.id)))
      AND e.type LIKE ANY(@route_patterns::text[])
      AND NOT EXISTS (SELECT 1 FROM unfinished u WHERE u.event_id = e.id)
), added AS (
    INSERT INTO hookledger.replay_events (replay_id, position, occurred_at, event_id, type, state, forecast)
    SELECT @replay_id, c.id, c.received_at, c.id, c.type, CASE
        WHEN NOT c.sendable OR NOT c.type LIKE ANY(@routed_patterns::text[]) THEN 'untouched'
        WHEN c.id IN (SELECT hookledger.gone_copies(array_agg(t.id), NULL) FROM chosen t WHERE t.type LIKE ANY(@type_patterns::text[])) THEN 'bodiless'
        ELSE 'waiting' END,
        CASE WHEN NOT c.type LIKE ANY(@routed_patterns::text[]) THEN 'unrouted' END
    FROM chosen c WHERE c.type LIKE ANY(@type_patterns::text[])
    RETURNING type, state, forecast
)
SELECT type, state, coalesce(forecast, '')::text AS forecast, count(*) AS events FROM added GROUP BY 1, 2, 3;

-- name: CopyPreviewedEvents :many
WITH added AS (
    INSERT INTO hookledger.replay_events (replay_id, position, occurred_at, event_id, type, state, forecast)
    SELECT @replay_id, p.position, p.occurred_at, p.event_id, p.type, p.state, p.forecast
    FROM hookledger.replay_events p WHERE p.replay_id = @preview_id
    RETURNING type, state, forecast
)
SELECT type, state, coalesce(forecast, '')::text AS forecast, count(*) AS events FROM added GROUP BY 1, 2, 3;

-- name: ForecastSkipping :execrows
-- IS TRUE serves as in MoveReplayEvents.
UPDATE hookledger.replay_events m SET forecast = 'to_skip'
WHERE m.replay_id = @replay_id AND m.state = 'waiting' AND (m.event_id = ANY(@event_ids::bigint[])) IS TRUE
  AND (m.occurred_at, m.position) > (@after_time::timestamptz, @after_position::bigint)
  AND (m.occurred_at, m.position) <= (@last_time::timestamptz, @last_position::bigint);

-- name: AddPulledReplayEvents :many
-- Returns the positions of the events that this replay had not met before.
INSERT INTO hookledger.replay_events (replay_id, position, occurred_at, event_id, state, type, key, label, reference, headers, body, forecast)
SELECT @replay_id, unnest(@positions::bigint[]), unnest(@times::timestamptz[]), nullif(unnest(@event_ids::bigint[]), 0),
    unnest(@states::text[]), unnest(@types::text[]), unnest(@keys::bytea[]), unnest(@labels::text[]),
    unnest(@refs::text[]), unnest(@headers::bytea[]), unnest(@bodies::bytea[]), nullif(unnest(@forecasts::text[]), '')
ON CONFLICT (replay_id, key) WHERE key IS NOT NULL DO NOTHING
RETURNING position;

-- name: AddReplayTypes :exec
INSERT INTO hookledger.replay_types AS t (replay_id, type, api_version, found, taken)
SELECT @replay_id, given.type, given.api_version, sum(given.found), sum(given.taken)
FROM (SELECT unnest(@types::text[]) AS type, unnest(@api_versions::text[]) AS api_version,
    unnest(@found::bigint[]) AS found, unnest(@taken::bigint[]) AS taken) given
GROUP BY given.type, given.api_version
ON CONFLICT (replay_id, type, api_version) DO UPDATE SET found = t.found + excluded.found, taken = t.taken + excluded.taken;

-- name: NextReplayEvents :many
-- The oldest events that wait, as many as fit in max_bytes and at least one.
SELECT sized.position, sized.occurred_at, sized.event_id, sized.reference, sized.headers, sized.body FROM (
    SELECT m.position, m.occurred_at, m.event_id, m.reference, m.headers, m.body,
        sum(octet_length(m.body)) OVER (ORDER BY m.occurred_at, m.position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
    FROM hookledger.replay_events m
    WHERE m.replay_id = @replay_id AND m.state = 'waiting'
      AND (m.occurred_at, m.position) > (@after_time::timestamptz, @after_position::bigint)
    ORDER BY m.occurred_at, m.position LIMIT @row_limit) sized
WHERE coalesce(sized.earlier, 0) < @max_bytes::bigint
ORDER BY sized.occurred_at, sized.position;

-- name: MoveReplayEvents :many
-- Returns the new state of each event that was still in old_state, so that none is counted twice. IS TRUE keeps the
-- list of positions out of the index condition, where it would repeat the scan for each.
UPDATE hookledger.replay_events m
SET state = (@states::text[])[array_position(@positions::bigint[], m.position)],
    event_id = nullif((@event_ids::bigint[])[array_position(@positions::bigint[], m.position)], 0),
    reference = NULL, headers = NULL, body = NULL
WHERE m.replay_id = @replay_id AND m.state = @old_state AND (m.position = ANY(@positions::bigint[])) IS TRUE
  AND (m.occurred_at, m.position) >= (@first_time::timestamptz, @first_position::bigint)
  AND (m.occurred_at, m.position) <= (@last_time::timestamptz, @last_position::bigint)
RETURNING m.state;

-- name: JudgeClaimedEvents :many
-- Who put each event in the ledger is read from the ledger itself, so the answer is the same after a crash between a
-- claim and its counting.
SELECT e.id, (CASE
    WHEN EXISTS (SELECT 1 FROM hookledger.queue q WHERE q.event_id = e.id AND q.replay_id = @replay_id::bigint OFFSET 0)
      OR EXISTS (SELECT 1 FROM hookledger.settled s WHERE s.event_id = e.id AND s.replay_id = @replay_id::bigint OFFSET 0) THEN 'queued'
    WHEN e.origin <> @origin OR e.routing = 'routed' THEN 'known'
    WHEN e.routing = 'recorded' THEN 'recorded'
    ELSE 'untouched' END)::text AS state
FROM hookledger.events e WHERE e.id = ANY(@event_ids::bigint[]);

-- name: JudgeQueuedEvents :many
-- What has become of the deliveries of the events in one state. One that is neither in the queue nor settled under this
-- replay was taken by another, which takes only what has failed. Where routes differ, dismissed outranks skipped, and
-- skipped outranks delivered.
SELECT m.position, m.occurred_at, m.event_id::bigint AS event_id, (CASE
    WHEN work.is_open THEN 'queued'
    WHEN work.is_open IS NULL THEN (
        SELECT CASE WHEN bool_or(s.outcome = 'dismissed') THEN 'dismissed' WHEN bool_or(s.outcome = 'stale') THEN 'skipped'
                    WHEN count(*) > 0 THEN 'settled' ELSE 'failed' END
        FROM hookledger.settled s WHERE s.event_id = m.event_id AND s.replay_id = m.replay_id)
    ELSE 'failed' END)::text AS state
FROM hookledger.replay_events m, LATERAL (
    SELECT bool_or(q.status IN ('pending', 'processing') AND q.failures = 0) AS is_open
    FROM hookledger.queue q WHERE q.event_id = m.event_id AND q.replay_id = m.replay_id) work
WHERE m.replay_id = @replay_id AND m.state = @state
  AND (m.occurred_at, m.position) > (@after_time::timestamptz, @after_position::bigint)
ORDER BY m.occurred_at, m.position LIMIT @row_limit;

-- name: FindEventsBySnapshot :many
-- For records that carry no webhook id. n counts from 1.
SELECT given.n::integer AS n, match.id
FROM generate_subscripts(@terms::bigint[], 1) AS given(n), LATERAL (
    SELECT e.id FROM hookledger.events e
    WHERE e.entity_term = (@terms::bigint[])[given.n] AND e.entity = (@entities::text[])[given.n]
      AND e.source || '' = @source::text AND e.tenant || '' = (@tenants::text[])[given.n] AND e.type || '' = (@types::text[])[given.n]
      AND (NOT (@versioned::boolean[])[given.n] OR e.version = (@versions::bigint[])[given.n])
    LIMIT 1) match;

-- name: ListReplayEvents :many
SELECT page.position, page.occurred_at, page.state, page.type, page.event_id, coalesce(page.forecast, '')::text AS forecast,
    coalesce(page.label, (SELECT left(e.event_id, 200) FROM hookledger.events e WHERE e.id = page.event_id), '')::text AS label,
    (CASE WHEN page.event_id IS NULL THEN '' ELSE coalesce(hookledger.event_outcome(page.event_id), hookledger.event_status(page.event_id)) END)::text AS status
FROM (
    SELECT m.position, m.occurred_at, m.state, m.type, m.event_id, m.label, m.forecast
    FROM unnest(@states::text[]) AS wanted(state), LATERAL (
        SELECT r.position, r.occurred_at, r.state, r.type, r.event_id, r.label, r.forecast FROM hookledger.replay_events r
        WHERE r.replay_id = @replay_id AND r.state = wanted.state COLLATE "C" AND (@forecast::text = '' OR r.forecast = @forecast)
          AND (r.occurred_at, r.position) > (@after_time::timestamptz, @after_position::bigint)
        ORDER BY r.occurred_at, r.position LIMIT @row_limit) m
    ORDER BY m.occurred_at, m.position LIMIT @row_limit) page
ORDER BY page.occurred_at, page.position;

-- name: GroupReplayLeftovers :many
-- The unfinished deliveries of a replay's first events in one state, by destination and cause.
SELECT q.destination, q.cause, count(*) AS deliveries,
    coalesce(bool_or(d.paused_at IS NOT NULL), false)::boolean AS paused,
    coalesce(bool_or(d.opened_at IS NOT NULL), false)::boolean AS breaker_open
FROM (SELECT m.event_id FROM hookledger.replay_events m WHERE m.replay_id = @replay_id AND m.state = @state
      ORDER BY m.occurred_at, m.position LIMIT @row_limit) sample
CROSS JOIN LATERAL (SELECT u.destination, u.cause FROM hookledger.queue u
      WHERE u.event_id = sample.event_id AND u.replay_id = @replay_id OFFSET 0) q
LEFT JOIN hookledger.destinations d ON d.name = q.destination
GROUP BY q.destination, q.cause ORDER BY 3 DESC, 1, 2 LIMIT 20;

-- name: DeleteReplayEvents :execrows
DELETE FROM hookledger.replay_events m WHERE m.ctid = ANY(ARRAY(
    SELECT r.ctid FROM hookledger.replay_events r WHERE r.replay_id = @replay_id AND r.state = ANY(@states::text[]) LIMIT @row_limit));

-- name: PlanAfresh :exec
-- For the rest of the transaction, plans fit their parameters: a window may hold ten events or ten million.
SELECT set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true);

-- name: LeaveUntaken :many
-- Takes out of a listing the events that the routes' filters refuse. IS TRUE serves as in MoveReplayEvents.
WITH untaken AS (
    UPDATE hookledger.replay_events m SET state = 'untouched', forecast = 'unrouted'
    WHERE m.replay_id = @replay_id AND m.state = 'waiting' AND (m.event_id = ANY(@event_ids::bigint[])) IS TRUE
      AND (m.occurred_at, m.position) > (@after_time::timestamptz, @after_position::bigint)
      AND (m.occurred_at, m.position) <= (@last_time::timestamptz, @last_position::bigint)
    RETURNING m.type
)
SELECT type, count(*) AS events FROM untaken GROUP BY type;
