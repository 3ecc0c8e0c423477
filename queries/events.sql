-- name: EventsByID :many
SELECT e.id, e.received_at, e.key, e.source, e.tenant, e.event_id, e.type, e.entity, e.version, e.version_is_time,
       e.phase, e.origin, e.routing, e.api_version, e.unreadable, e.body_sha256, e.trail, e.order_rule,
       coalesce(e.first_sha256, e.body_sha256)::bytea AS first_sha256, coalesce(hookledger.event_outcome(e.id), '')::text AS outcome,
       hookledger.event_status(e.id)::text AS status,
       (1 + (SELECT count(*) FROM hookledger.receipts r WHERE r.event_id = e.id))::bigint AS copies,
       (SELECT count(*) FROM hookledger.conflicts c WHERE c.event_id = e.id)::bigint AS conflicts,
       (SELECT count(*) FROM hookledger.conflicts c WHERE c.event_id = e.id AND c.state = 'open')::bigint AS open_conflicts
FROM hookledger.events e
WHERE e.id = ANY(@ids::bigint[]);

-- name: EventsMatching :many
-- Those of the candidates that pass the whole filter.
SELECT e.id
FROM hookledger.events e
WHERE e.id = ANY(@ids::bigint[])
  AND (@source::text = '' OR e.source || '' = @source)
  AND (@tenant::text = '' OR e.tenant || '' = @tenant)
  AND (@type_pattern::text = '' OR e.type || '' LIKE @type_pattern)
  AND (@event_id::text = '' OR e.event_id = @event_id)
  AND (@entity::text = '' OR e.entity = @entity)
  AND (NOT @unrouted::boolean OR e.routing || '' = 'unrouted')
  -- Written so that only the primary key can serve: the candidates are few, and the other indexes are not.
  AND tstzrange(@since::timestamptz, @until::timestamptz) @> e.received_at
  AND (NOT @duplicated::boolean OR EXISTS (SELECT 1 FROM hookledger.receipts r WHERE r.event_id = e.id OFFSET 0))
  AND (NOT @conflict::boolean OR EXISTS (
      SELECT 1 FROM hookledger.conflicts c WHERE c.event_id = e.id AND (NOT @open_only::boolean OR c.state = 'open') OFFSET 0))
  AND (@status::text = '' OR hookledger.event_status(e.id) = @status)
  AND (@outcome::text = '' OR hookledger.event_outcome(e.id) = @outcome);

-- name: CandidatesByTime :many
-- What a backfill read is in no figure, so it is listed only when asked for by its type.
SELECT e.id, e.received_at
FROM hookledger.events e
WHERE (e.received_at, e.id) < (@before_time::timestamptz, @before_id::bigint)
  AND e.received_at >= @since::timestamptz
  AND (@source::text = '' OR e.source = @source)
  AND (@tenant::text = '' OR (e.tenant = @tenant AND e.tenant <> ''))
  AND (@type::text = '' OR e.type = @type)
  AND (@type_pattern::text = '' OR e.type LIKE @type_pattern)
  AND (e.origin <> 'backfill' OR @type LIKE 'backfill.%' OR @type_pattern LIKE 'backfill.%')
  AND (@routing::text = '' OR e.routing = @routing)
  AND (NOT @settled::boolean OR NOT EXISTS (
      SELECT 1 FROM hookledger.queue q WHERE q.event_id = e.id AND q.status IN ('pending', 'processing') OFFSET 0))
ORDER BY e.received_at DESC, e.id DESC
LIMIT @row_limit;

-- name: LatestWithSettledDelivery :many
SELECT e.id, e.received_at
FROM (SELECT DISTINCT s.event_id FROM hookledger.settled s ORDER BY s.event_id DESC LIMIT @row_limit::integer) latest,
    LATERAL (SELECT ev.id, ev.received_at FROM hookledger.events ev WHERE ev.id = latest.event_id OFFSET 0) e;

-- name: CandidatesByTerm :many
-- Events found by any of the terms: as an indexed word, as their entity, as their event id, whose term opens the key, or
-- as the start of their hash.
SELECT indexed.event_id::bigint AS id
FROM hookledger.events_under(sqlc.arg(terms)::bigint[], array_fill(sqlc.arg(before_id)::bigint, ARRAY[cardinality(sqlc.arg(terms)::bigint[])]),
    'before', sqlc.arg(row_limit)::integer) indexed
UNION
SELECT found.id
FROM (SELECT unnest(@terms::bigint[]) AS term) t
CROSS JOIN LATERAL (
    (SELECT e.id FROM hookledger.events e
     WHERE e.entity_term = t.term AND e.id < @before_id ORDER BY e.id DESC LIMIT @row_limit)
    UNION ALL
    (SELECT e.id FROM hookledger.events e
     WHERE e.key BETWEEN int8send(t.term) AND int8send(t.term) || '\xffffffffffffffffffffffffffffffffffffffff'::bytea
       AND e.id + 0 < @before_id)
    UNION ALL
    (SELECT e.id FROM hookledger.events e
     WHERE substr(coalesce(e.first_sha256, e.body_sha256), 1, 7) = substr(int8send(t.term), 1, 7) AND e.id + 0 < @before_id)
) found
ORDER BY 1 DESC
LIMIT @row_limit;

-- name: CandidatesByStatus :many
SELECT DISTINCT q.event_id
FROM hookledger.queue q
WHERE q.status = @status AND q.event_id < @before_id AND (@source::text = '' OR q.source = @source)
ORDER BY q.event_id DESC
LIMIT @row_limit;

-- name: CandidatesByOutcome :many
-- For stale and dismissed, which are few.
SELECT DISTINCT s.event_id
FROM hookledger.settled s
WHERE s.outcome = @outcome AND s.outcome <> 'delivered' AND s.event_id < @before_id
ORDER BY s.event_id DESC
LIMIT @row_limit;

-- name: CandidatesByConflict :many
SELECT DISTINCT c.event_id
FROM hookledger.conflicts c
WHERE c.event_id < @before_id AND (NOT @open_only::boolean OR c.state = 'open')
ORDER BY c.event_id DESC
LIMIT @row_limit;

-- name: CandidatesByCopy :many
SELECT DISTINCT r.event_id
FROM hookledger.receipts r
WHERE r.event_id < @before_id
ORDER BY r.event_id DESC
LIMIT @row_limit;

-- name: ReceiptsOfEvent :many
SELECT received_at, origin, difference, body_sha256
FROM hookledger.receipts
WHERE event_id = @event_id
ORDER BY id
LIMIT @row_limit;

-- name: ConflictsOfEvent :many
SELECT body_sha256, state, found_at, resolved_at FROM hookledger.conflicts WHERE event_id = @event_id ORDER BY found_at;

-- name: ResolveConflict :execrows
UPDATE hookledger.conflicts SET state = @state, resolved_at = now()
WHERE event_id = @event_id AND body_sha256 = @body_sha256 AND state = 'open';

-- name: SourceSpan :many
SELECT hookledger.first_sent(@source::text)::timestamptz AS first_at, hookledger.latest_sent(@source)::timestamptz AS latest_at
WHERE hookledger.first_sent(@source) IS NOT NULL;
