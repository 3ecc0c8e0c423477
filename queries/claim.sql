-- name: ClaimEvents :many
-- Stores each event whose key is new, with its body, its deliveries and its place in the index queue, and returns the
-- positions that won. Ids follow arrival; rows are inserted in key order so that racing batches cannot deadlock.
WITH arrival AS (
    SELECT a.*, nextval('hookledger.events_id_seq') AS id
    FROM (
        SELECT generate_subscripts(@keys::bytea[], 1) AS position,
               unnest(@keys::bytea[]) AS key,
               unnest(@backdates::timestamptz[]) AS backdate,
               unnest(@sources::text[]) AS source,
               unnest(@tenants::text[]) AS tenant,
               unnest(@event_ids::text[]) AS event_id,
               unnest(@types::text[]) AS type,
               unnest(@entities::text[]) AS entity,
               unnest(@entity_terms::bigint[]) AS entity_term,
               unnest(@versions::bigint[]) AS version,
               unnest(@versioned::boolean[]) AS versioned,
               unnest(@version_is_time::boolean[]) AS version_is_time,
               unnest(@phases::smallint[]) AS phase,
               unnest(@origins::text[]) AS origin,
               unnest(@routings::text[]) AS routing,
               unnest(@api_versions::text[]) AS api_version,
               unnest(@unreadable::text[]) AS unreadable,
               unnest(@hashes::bytea[]) AS body_sha256,
               unnest(@fingerprints::bytea[]) AS fingerprint,
               unnest(@trails::bytea[]) AS trail
    ) a
), inserted AS (
    INSERT INTO hookledger.events (id, received_at, entity_term, version, phase, version_is_time, key, source, tenant,
        event_id, type, entity, origin, routing, api_version, unreadable, body_sha256, fingerprint, trail)
    OVERRIDING SYSTEM VALUE
    SELECT a.id, CASE WHEN a.backdate > 'epoch' THEN a.backdate ELSE now() END,
           CASE WHEN a.entity <> '' THEN a.entity_term END, CASE WHEN a.versioned THEN a.version END,
           a.phase, a.version_is_time, a.key, a.source, a.tenant, a.event_id, a.type, a.entity, a.origin, a.routing,
           a.api_version, a.unreadable, a.body_sha256, a.fingerprint, a.trail
    FROM arrival a
    ORDER BY a.key
    ON CONFLICT (key) DO NOTHING
    RETURNING id, received_at
), won AS (
    SELECT a.position, i.id, i.received_at, a.body_sha256, a.source, a.version, a.versioned, a.phase, a.unreadable
    FROM inserted i JOIN arrival a ON a.id = i.id
), kept AS (
    INSERT INTO hookledger.bodies (event_id, received_at, sha256, headers, body)
    SELECT won.id, won.received_at, won.body_sha256, b.headers, b.body
    FROM (
        SELECT generate_subscripts(@bodies::bytea[], 1) AS position,
               unnest(@headers::bytea[]) AS headers, unnest(@bodies::bytea[]) AS body
    ) b
    JOIN won ON won.position = b.position
), queued AS (
    INSERT INTO hookledger.queue (event_id, source, route, destination, entity_key, version, versioned, phase,
        create_by, replay_id, status, unreadable, cause)
    SELECT won.id, won.source, w.route, w.destination, w.entity_key, won.version, won.versioned, won.phase,
           now() + nullif(w.create_wait_ms, 0) * interval '1 millisecond', nullif(w.replay_id, 0),
           CASE WHEN won.unreadable = '' THEN 'pending' ELSE 'dead' END, won.unreadable <> '', won.unreadable
    FROM (
        SELECT unnest(@work_positions::integer[]) AS position,
               unnest(@work_routes::text[]) AS route,
               unnest(@work_destinations::text[]) AS destination,
               unnest(@work_entity_keys::bytea[]) AS entity_key,
               unnest(@work_create_wait_ms::bigint[]) AS create_wait_ms,
               unnest(@work_replay_ids::bigint[]) AS replay_id
    ) w
    JOIN won ON won.position = w.position
    ORDER BY w.position, w.route
), to_index AS (
    INSERT INTO hookledger.index_queue (event_ids)
    SELECT array_agg(won.id) FROM won HAVING count(*) > 0
)
SELECT won.position::integer AS position, won.id::bigint AS id, won.received_at::timestamptz AS received_at FROM won;

-- name: EventsByKey :many
SELECT key, id, received_at, body_sha256, fingerprint, now()::timestamptz AS now
FROM hookledger.events
WHERE key = ANY(@keys::bytea[]);

-- name: LatestKeysInWindow :many
-- For each base key, the key of its latest event and how long ago that one arrived.
SELECT base.key::bytea AS base, latest.key, (now() - latest.received_at)::interval AS age
FROM (SELECT unnest(@keys::bytea[]) AS key) base
CROSS JOIN LATERAL (
    SELECT e.key, e.received_at FROM hookledger.events e
    WHERE e.key BETWEEN base.key AND base.key || '\xffffffff'::bytea
    ORDER BY e.key DESC LIMIT 1
) latest;

-- name: RecordReceipts :exec
INSERT INTO hookledger.receipts (event_id, received_at, origin, difference, body_sha256)
SELECT r.event_id, r.received_at, r.origin, r.difference, r.body_sha256
FROM (
    SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@received_at::timestamptz[]) AS received_at,
           unnest(@origins::text[]) AS origin, unnest(@differences::text[]) AS difference,
           unnest(@hashes::bytea[]) AS body_sha256
) r;

-- name: KeepCopies :exec
-- Keeps the bytes of copies unless they are known, makes their hashes searchable, and opens the conflicts among them.
WITH copy AS (
    SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@first_received_at::timestamptz[]) AS received_at,
           unnest(@sources::text[]) AS source, unnest(@hashes::bytea[]) AS sha256, unnest(@terms::bigint[]) AS term,
           unnest(@conflicting::boolean[]) AS conflicting,
           unnest(@headers::bytea[]) AS headers, unnest(@bodies::bytea[]) AS body
), kept AS (
    INSERT INTO hookledger.bodies (event_id, received_at, sha256, headers, body)
    SELECT c.event_id, c.received_at, c.sha256, c.headers, c.body FROM copy c ORDER BY c.event_id, c.sha256
    ON CONFLICT DO NOTHING
), searchable AS (
    INSERT INTO hookledger.search_terms (term, event_id)
    SELECT c.term, c.event_id FROM copy c WHERE c.term <> 0 ORDER BY c.event_id, c.sha256
    ON CONFLICT DO NOTHING
)
INSERT INTO hookledger.conflicts (event_id, body_sha256, source)
SELECT c.event_id, c.sha256, c.source FROM copy c WHERE c.conflicting ORDER BY c.event_id, c.sha256
ON CONFLICT DO NOTHING;

-- name: QueueDeliveries :many
-- Starts deliveries of stored events from their first step.
INSERT INTO hookledger.queue (event_id, source, route, destination, entity_key, version, versioned, phase, create_by,
    replay_id, generation, body_sha256)
SELECT e.id, e.source, w.route, w.destination, w.entity_key, coalesce(e.version, 0), e.version IS NOT NULL, e.phase,
       now() + nullif(w.create_wait_ms, 0) * interval '1 millisecond', nullif(w.replay_id, 0), w.generation,
       nullif(w.body_sha256, e.body_sha256)
FROM (
    SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@routes::text[]) AS route,
           unnest(@destinations::text[]) AS destination, unnest(@entity_keys::bytea[]) AS entity_key,
           unnest(@create_wait_ms::bigint[]) AS create_wait_ms, unnest(@replay_ids::bigint[]) AS replay_id,
           unnest(@generations::integer[]) AS generation, unnest(@hashes::bytea[]) AS body_sha256
) w
CROSS JOIN LATERAL (
    SELECT id, source, version, phase, body_sha256 FROM hookledger.events WHERE id = w.event_id LIMIT 1
) e
RETURNING event_id, id, route;
