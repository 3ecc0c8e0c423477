-- name: LockEventForAccepting :one
SELECT body_sha256 FROM hookledger.events WHERE id = @id FOR NO KEY UPDATE;

-- name: ReplaceEvent :exec
-- Makes the event's row describe an accepted copy. Its deliveries go on naming the copy that each was for.
WITH old AS (
    SELECT o.body_sha256, o.routing, o.received_at, o.source FROM hookledger.events o WHERE o.id = @id
), ended AS (
    UPDATE hookledger.settled s SET body_sha256 = nullif(coalesce(s.body_sha256, old.body_sha256), @body_sha256::bytea)
    FROM old WHERE s.event_id = @id
), unfinished AS (
    UPDATE hookledger.queue q SET body_sha256 = nullif(coalesce(q.body_sha256, old.body_sha256), @body_sha256::bytea)
    FROM old WHERE q.event_id = @id
), counted AS (
    INSERT INTO hookledger.traffic_log (at, source, unrouted)
    SELECT old.received_at, old.source, (@routing::text = 'unrouted')::integer - (old.routing = 'unrouted')::integer FROM old
), not_from_memory AS (
    -- An indexer takes the first copy from memory if the row still has its claim's time. This also waits for one that has it.
    UPDATE hookledger.index_queue i SET queued_at = now() WHERE @id::bigint = ANY(i.event_ids)
), to_index AS (
    INSERT INTO hookledger.index_queue (event_ids) VALUES (ARRAY[@id::bigint])
)
UPDATE hookledger.events e
SET first_sha256 = coalesce(e.first_sha256, e.body_sha256), body_sha256 = @body_sha256, fingerprint = @fingerprint,
    type = @type, entity = @entity, entity_term = nullif(@entity_term::bigint, 0), routing = @routing, api_version = @api_version,
    version = CASE WHEN @versioned::boolean THEN @version::bigint END, version_is_time = @version_is_time, phase = @phase,
    trail = @trail, order_rule = @order_rule
WHERE e.id = @id;

-- name: MarksOfOtherEvents :many
-- What an entity's marks would be if one of its events had never been sent.
SELECT sent.step AS destination, max(sent.mark)::bigint[] AS sent, (max(sent.mark) FILTER (WHERE sent.result = 'ok'))::bigint[] AS succeeded
FROM (
    SELECT a.step, a.result, ARRAY[
        coalesce(e.version, 0), e.phase, CASE WHEN a.stale THEN 0 ELSE (date_part('epoch', a.started_at) * 1000000)::bigint END, e.id
    ] || array_remove(ARRAY[e.order_rule::bigint], 0) AS mark
    FROM hookledger.events e CROSS JOIN LATERAL (SELECT * FROM hookledger.all_attempts t WHERE t.event_id = e.id OFFSET 0) a
    WHERE e.entity_term = @entity_term::bigint AND e.entity = @entity AND e.source || '' = @source::text AND e.tenant || '' = @tenant::text
      AND e.id <> @event_id AND e.order_rule = @order_rule AND (e.version IS NOT NULL OR e.phase = 0)
) sent
GROUP BY sent.step;

-- name: ForgetMarksOfEvent :many
DELETE FROM hookledger.entity_marks WHERE entity_key = @entity_key AND @event_id::bigint IN (sent[4], succeeded[4])
RETURNING destination;

-- name: RestoreMark :exec
INSERT INTO hookledger.entity_marks AS m (entity_key, destination, sent, succeeded) VALUES (@entity_key, @destination, @sent, @succeeded)
ON CONFLICT (entity_key, destination) DO UPDATE
SET sent = hookledger.newer_mark(m.sent, excluded.sent),
    succeeded = hookledger.newer_mark(hookledger.succeeded_mark(m.sent, m.succeeded), excluded.succeeded);

-- name: AcceptedCopiesNotInForce :many
-- Copies that an earlier release accepted without changing their events' rows.
SELECT latest.event_id, latest.body_sha256
FROM (
    SELECT DISTINCT ON (c.event_id) c.event_id, c.body_sha256 FROM hookledger.conflicts c
    WHERE c.state = 'accepted' ORDER BY c.event_id, c.resolved_at DESC
) latest
JOIN hookledger.events e ON e.id = latest.event_id
WHERE e.body_sha256 <> latest.body_sha256;

-- name: QueueReplacedForIndexing :exec
-- Queues those of the events that have had a copy accepted.
INSERT INTO hookledger.index_queue (event_ids)
SELECT array_agg(DISTINCT c.event_id) FROM hookledger.conflicts c WHERE c.event_id = ANY(@event_ids::bigint[]) AND c.state = 'accepted'
HAVING count(*) > 0;
