-- The demo delivers its week of history in seconds, and then moves the records of that work back to when it would
-- have happened.

-- name: Unfinished :one
SELECT count(*) FILTER (WHERE status <> 'dead') AS moving, count(*) FILTER (WHERE status = 'failed') AS failed,
       count(*) FILTER (WHERE status = 'processing' AND destination = 'warehouse') AS shipping,
       count(*) FILTER (WHERE status <> 'dead' AND route = 'subscriptions') AS subscribing,
       (SELECT count(*) FROM hookledger.index_queue) AS unindexed,
       (SELECT count(*) FROM hookledger.reconciling WHERE complete_to < now() - interval '1 hour') AS unreconciled
FROM hookledger.queue;

-- name: BackdateArrivals :exec
-- Takes each arrival's event and time, in the order in which they were claimed.
WITH arrival AS (
    SELECT given.event_id, given.at, row_number() OVER (PARTITION BY given.event_id ORDER BY given.n) AS nth
    FROM (SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@times::timestamptz[]) AS at, generate_subscripts(@event_ids, 1) AS n) given
), events AS (
    UPDATE hookledger.events e SET received_at = a.at FROM arrival a WHERE a.event_id = e.id AND a.nth = 1
)
UPDATE hookledger.receipts r SET received_at = a.at
FROM (SELECT c.id, c.event_id, 1 + row_number() OVER (PARTITION BY c.event_id ORDER BY c.id) AS nth FROM hookledger.receipts c) later
JOIN arrival a ON a.event_id = later.event_id AND a.nth = later.nth
WHERE r.event_id = later.event_id AND r.id = later.id;

-- name: BackdateBodies :exec
UPDATE hookledger.bodies SET received_at = @at WHERE event_id = @event_id;

-- name: BackdateAttempts :exec
-- Each attempt starts after the one before and, if it is a retry, after its wait.
WITH timed AS (
    SELECT a.event_id, a.delivery_id, a.token, e.received_at,
           (18 + (a.event_id * 37 + a.token * 11) % 90) * interval '1 millisecond' AS took,
           coalesce((@waits_ms::bigint[])[a.number - 1], 4) * interval '1 millisecond' AS waited
    FROM hookledger.all_attempts a JOIN hookledger.events e ON e.id = a.event_id
), placed AS (
    SELECT event_id, delivery_id, token, took,
           received_at + sum(waited + took) OVER (PARTITION BY delivery_id ORDER BY token) AS finished_at
    FROM timed
), at_once AS (
    UPDATE hookledger.settled s SET started_at = p.finished_at - p.took, settled_at = p.finished_at
    FROM placed p WHERE (p.event_id, p.delivery_id, p.token) = (s.event_id, s.id, s.token)
)
UPDATE hookledger.attempts a SET started_at = p.finished_at - p.took, finished_at = p.finished_at
FROM placed p WHERE (p.event_id, p.delivery_id, p.token) = (a.event_id, a.delivery_id, a.token);

-- name: BackdateDeliveries :exec
WITH dead AS (
    UPDATE hookledger.queue q
    SET queued_at = e.received_at, due_at = e.received_at,
        moved_at = coalesce((SELECT max(a.finished_at) FROM hookledger.attempts a WHERE a.event_id = q.event_id), e.received_at)
    FROM hookledger.events e WHERE e.id = q.event_id
), applied AS (
    UPDATE hookledger.effects f SET applied_at = e.received_at FROM hookledger.events e WHERE e.id = f.event_id
)
UPDATE hookledger.settled s
SET queued_at = e.received_at,
    settled_at = coalesce((SELECT max(a.finished_at) FROM hookledger.all_attempts a WHERE a.event_id = s.event_id AND a.delivery_id = s.id), e.received_at)
FROM hookledger.events e WHERE e.id = s.event_id;

-- name: ForgetCounts :exec
WITH logged AS (DELETE FROM hookledger.traffic_log) DELETE FROM hookledger.traffic;

-- name: Count :exec
INSERT INTO hookledger.traffic (minutes, minute, source, received, unrouted, duplicates, conflicts, delivered, failed,
    delay_ms_sum, delay_ms_max, backlog, oldest_wait_ms)
SELECT length.minutes, date_bin(length.minutes * interval '1 minute', w.at, 'epoch'), e.source,
       count(*) FILTER (WHERE w.what = 'first'), count(*) FILTER (WHERE w.what = 'first' AND e.routing = 'unrouted'),
       count(*) FILTER (WHERE w.what IN ('identical', 'formatting', 'volatile')), count(*) FILTER (WHERE w.what = 'content'),
       count(*) FILTER (WHERE w.what = 'delivered'), count(*) FILTER (WHERE w.what = 'failed'), sum(w.delay_ms), max(w.delay_ms),
       count(DISTINCT w.event_id) FILTER (WHERE w.what = 'failed'), coalesce(max(w.delay_ms) FILTER (WHERE w.delay_ms > 1000), 0)
FROM (
    SELECT s.event_id, s.settled_at AS at, 'delivered' AS what, extract(epoch FROM s.settled_at - s.queued_at) * 1000 AS delay_ms
    FROM hookledger.settled s WHERE s.outcome = 'delivered'
    UNION ALL
    SELECT a.event_id, a.finished_at, 'failed', 0 FROM hookledger.attempts a WHERE a.result <> 'ok'
    UNION ALL
    SELECT f.id, f.received_at, 'first', 0 FROM hookledger.events f
    UNION ALL
    SELECT r.event_id, r.received_at, r.difference, 0 FROM hookledger.receipts r
) w JOIN hookledger.events e ON e.id = w.event_id, (SELECT unnest(ARRAY[1, 15]) AS minutes) length
GROUP BY 1, 2, 3;

-- name: RecordProcess :exec
INSERT INTO hookledger.processes (name, up_since, seen_at, stopped, version, settings_hash, reads_compact)
VALUES (@name, @up_since, @seen_at, @stopped, 'demo', @settings_hash, true);

-- name: RecordReconciling :exec
INSERT INTO hookledger.reconciling (source, complete_from, complete_to, next_at)
SELECT unnest(@sources::text[]), @complete_from::timestamptz, @complete_to::timestamptz, now();

-- name: BackdateHangingCall :exec
UPDATE hookledger.queue q SET queued_at = e.received_at, due_at = e.received_at, moved_at = e.received_at
FROM hookledger.events e WHERE e.id = q.event_id AND q.event_id = ANY(@event_ids::bigint[]) AND q.destination = 'warehouse';
