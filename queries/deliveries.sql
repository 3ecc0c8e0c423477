-- name: ListUnfinished :many
-- Oldest first. "Everything that matches" is this listing too, so an action takes exactly what a page showed.
SELECT u.*, e.event_id AS provider_event_id, e.type AS event_type, e.entity, now()::timestamptz AS now
FROM (
    SELECT w.*
    FROM hookledger.unfinished w
    WHERE (w.event_id, w.id) > (@after_event::bigint, @after_id::bigint)
      AND (cardinality(@event_ids::bigint[]) IS NULL OR w.event_id = ANY(@event_ids))
      AND (cardinality(@statuses::text[]) IS NULL OR w.status = ANY(@statuses))
      AND (@source::text = '' OR w.source = @source)
      AND (@route::text = '' OR w.route = @route)
      AND (@destination::text = '' OR w.destination = @destination)
      AND (@worker::text = '' OR (w.worker = @worker AND w.status = 'processing'))
      AND (@cause::text = '' OR w.cause = @cause)
      AND (@replay_id::bigint = 0 OR w.replay_id = @replay_id)
      AND (NOT @stuck_only::boolean OR w.stuck)
      AND (@reason::text = '' OR hookledger.unfinished_reason(w.reason, w.route, @routes::text[]) = @reason)
    ORDER BY w.event_id, w.id
    LIMIT @row_limit
) u
CROSS JOIN LATERAL (SELECT ev.event_id, ev.type, ev.entity FROM hookledger.events ev WHERE ev.id = u.event_id LIMIT 1) e
ORDER BY u.event_id, u.id;

-- name: SettledOfEvents :many
SELECT * FROM hookledger.settled WHERE event_id = ANY(@event_ids::bigint[]) ORDER BY event_id, id;

-- name: AttemptsOfEvent :many
SELECT * FROM hookledger.all_attempts WHERE event_id = @event_id ORDER BY delivery_id, token;

-- name: LockUnfinishedOfEvents :many
SELECT event_id, id, token, status, route, generation, unreadable
FROM hookledger.queue
WHERE event_id = ANY(@event_ids::bigint[])
ORDER BY event_id, id
FOR UPDATE;

-- name: ResumeForReplay :exec
UPDATE hookledger.queue q
SET status = 'pending', token = q.token + 1, moved_at = now(), due_at = now(), behind = false, failures = 0,
    replay_id = coalesce(nullif(@replay_id::bigint, 0), q.replay_id), generation = r.generation, include_stale = @include_stale
FROM (SELECT unnest(@ids::bigint[]) AS id, unnest(@generations::integer[]) AS generation) r
WHERE q.event_id = ANY(@event_ids::bigint[]) AND q.id + 0 = r.id;

-- name: StandingCopies :many
-- The copy that stands for each event, and whether it can still be read. The event's row names it, unless an
-- earlier release accepted a copy and the row has not been brought up to date.
WITH standing AS MATERIALIZED (
    SELECT e.id, coalesce((
        SELECT c.body_sha256 FROM hookledger.conflicts c
        WHERE c.event_id = e.id AND c.state = 'accepted' ORDER BY c.resolved_at DESC LIMIT 1), e.body_sha256) AS sha256
    FROM hookledger.events e WHERE e.id = ANY(@event_ids::bigint[])
)
SELECT s.id, s.sha256::bytea AS sha256,
       (s.id NOT IN (SELECT hookledger.gone_copies(array_agg(t.id), array_agg(t.sha256)) FROM standing t))::boolean AS kept
FROM standing s;

-- name: GrantAttempt :exec
-- One attempt now for an event's failed and dead deliveries, without a fresh schedule.
UPDATE hookledger.queue SET status = 'pending', token = token + 1, moved_at = now(), due_at = now(), behind = false
WHERE event_id = @event_id AND status IN ('failed', 'dead') AND NOT unreadable;

-- name: EventStatus :one
SELECT hookledger.event_status(@event_id::bigint)::text;

-- name: QueueEnd :one
SELECT coalesce(max(event_id), 0)::bigint AS last_event_id, now()::timestamptz AS now FROM hookledger.queue;

-- name: SucceededMarks :many
-- The newest snapshot of each entity that succeeded at a destination. position counts from 1.
SELECT given.position::integer AS position, mark.succeeded::bigint[] AS succeeded,
       (SELECT e.trail FROM hookledger.events e WHERE e.id = mark.succeeded[4])::bytea AS trail
FROM generate_subscripts(@destinations::text[], 1) AS given(position), LATERAL (
    SELECT hookledger.succeeded_mark(m.sent, m.succeeded) AS succeeded FROM hookledger.entity_marks m
    WHERE m.entity_key = (@entity_keys::bytea[])[given.position] AND m.destination = (@destinations::text[])[given.position] COLLATE "C"
      AND m.succeeded IS NOT NULL
    LIMIT 1) mark;
