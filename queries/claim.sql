-- name: ClaimEvents :many
-- Stores each event whose key is new, with its body, its deliveries and its place in the index queue, and returns the
-- positions that won. Ids follow arrival, but rows are inserted in key_order so that racing batches cannot deadlock.
-- The arrays are read by position, because setting up a join would cost a small batch more than its rows do.
WITH fresh AS (
    SELECT ARRAY(SELECT nextval('hookledger.events_id_seq') FROM unnest(@key_order::integer[])) AS ids
), inserted AS (
    INSERT INTO hookledger.events (id, received_at, entity_term, version, phase, version_is_time, key, source, tenant,
        event_id, type, entity, origin, routing, api_version, unreadable, body_sha256, fingerprint, trail, order_rule)
    OVERRIDING SYSTEM VALUE
    SELECT (SELECT ids FROM fresh)[n], now(),
           nullif((@entity_terms::bigint[])[n], 0), CASE WHEN (@versioned::boolean[])[n] THEN (@versions::bigint[])[n] END,
           (@phases::smallint[])[n], (@version_is_time::boolean[])[n], (@keys::bytea[])[n], (@sources::text[])[n],
           (@tenants::text[])[n], (@event_ids::text[])[n], (@types::text[])[n], (@entities::text[])[n], (@origins::text[])[n],
           (@routings::text[])[n], (@api_versions::text[])[n], (@unreadable::text[])[n], (@hashes::bytea[])[n],
           (@fingerprints::bytea[])[n], (@trails::bytea[])[n], (@order_rules::smallint[])[n]
    FROM unnest(@key_order::integer[]) AS n
    ON CONFLICT (key) DO NOTHING
    RETURNING array_position(@keys::bytea[], key) AS n, id, received_at
), won AS (
    SELECT n, id, received_at FROM inserted ORDER BY id
), queued AS (
    INSERT INTO hookledger.queue (event_id, source, route, destination, entity_key, version, versioned, phase,
        order_rule, create_by, replay_id, status, unreadable, cause, include_stale)
    SELECT id, (@sources::text[])[n], (@work_routes::text[])[w], (@work_destinations::text[])[w], (@entity_keys::bytea[])[n],
           (@versions::bigint[])[n], (@versioned::boolean[])[n], (@phases::smallint[])[n], (@order_rules::smallint[])[n],
           now() + nullif((@work_create_wait_ms::bigint[])[w], 0) * interval '1 millisecond', nullif((@replay_ids::bigint[])[n], 0),
           CASE (@unreadable::text[])[n] WHEN '' THEN 'pending' ELSE 'dead' END, (@unreadable::text[])[n] <> '', (@unreadable::text[])[n],
           (@include_stale::boolean[])[n]
    FROM (SELECT id, n, unnest(array_positions(@work_positions::integer[], n)) AS w FROM won) work
), to_index AS (
    INSERT INTO hookledger.index_queue (event_ids)
    SELECT array_agg(id) FROM won HAVING count(*) > 0
), counted AS (
    INSERT INTO hookledger.traffic_log (at, source, received, unrouted)
    SELECT now(), (@sources::text[])[n], count(*), count(*) FILTER (WHERE (@routings::text[])[n] = 'unrouted')
    FROM won WHERE (@origins::text[])[n] <> 'backfill' GROUP BY 2
)
SELECT n::integer AS position, id::bigint AS id, received_at::timestamptz AS received_at FROM won
WHERE (
    SELECT hookledger.keep_bodies(array_agg(id), array_agg(n), @hashes::bytea[], @headers::bytea[], @contents::bytea,
        @content_starts::integer[], @content_sizes::integer[], @unpacked_sizes::integer[])
    FROM won);

-- name: ClaimOneEvent :many
-- ClaimEvents for a request that is alone, as most are. Without the arrays it takes half the time. A test holds the two
-- to the same rows.
WITH won AS (
    INSERT INTO hookledger.events (received_at, entity_term, version, phase, version_is_time, key, source, tenant,
        event_id, type, entity, origin, routing, api_version, unreadable, body_sha256, fingerprint, trail, order_rule)
    VALUES (now(), nullif(@entity_term::bigint, 0), CASE WHEN @versioned::boolean THEN @version::bigint END, @phase, @version_is_time, @key, @source, @tenant,
        @event_id, @type, @entity, @origin, @routing, @api_version, @unreadable, @hash, @fingerprint, @trail, @order_rule)
    ON CONFLICT (key) DO NOTHING
    RETURNING id, received_at
), queued AS (
    INSERT INTO hookledger.queue (event_id, source, route, destination, entity_key, version, versioned, phase,
        order_rule, create_by, replay_id, status, unreadable, cause, include_stale)
    SELECT id, @source, unnest(@work_routes::text[]), unnest(@work_destinations::text[]), @entity_key::bytea, @version::bigint, @versioned::boolean, @phase,
           @order_rule, received_at + nullif(unnest(@work_create_wait_ms::bigint[]), 0) * interval '1 millisecond', nullif(@replay_id::bigint, 0),
           CASE @unreadable WHEN '' THEN 'pending' ELSE 'dead' END, @unreadable <> '', @unreadable, @include_stale::boolean
    FROM won
), to_index AS (
    INSERT INTO hookledger.index_queue (event_ids) SELECT ARRAY[id] FROM won
), counted AS (
    INSERT INTO hookledger.traffic_log (at, source, received, unrouted)
    SELECT received_at, @source, 1, (@routing = 'unrouted')::integer FROM won WHERE @origin <> 'backfill'
)
SELECT 1::integer AS position, id::bigint AS id, received_at::timestamptz AS received_at FROM won
WHERE hookledger.keep_body(id, @hash, @headers::bytea, @content::bytea, @unpacked_size::integer);

-- name: EventsByKey :many
SELECT e.key, e.id, e.received_at, e.body_sha256, e.first_sha256, e.fingerprint,
       EXISTS (SELECT 1 FROM hookledger.erased_events x WHERE x.event_id = e.id OFFSET 0) AS erased
FROM hookledger.events e
WHERE e.key = ANY(@keys::bytea[]);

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
WITH receipt AS (
    SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@sources::text[]) AS source, unnest(@origins::text[]) AS origin,
           unnest(@differences::text[]) AS difference, unnest(@hashes::bytea[]) AS body_sha256
), counted AS (
    INSERT INTO hookledger.traffic_log (at, source, duplicates, conflicts)
    SELECT now(), r.source, count(*) FILTER (WHERE r.difference <> 'content'), count(*) FILTER (WHERE r.difference = 'content')
    FROM receipt r GROUP BY r.source
)
INSERT INTO hookledger.receipts (event_id, received_at, origin, difference, body_sha256)
SELECT r.event_id, now(), r.origin, r.difference, r.body_sha256 FROM receipt r;

-- name: ReviveDead :many
-- One more attempt for the dead deliveries of events that their sender has sent again. Their retries stay used up.
WITH dead AS (
    SELECT d.event_id, d.id FROM hookledger.queue d
    WHERE d.event_id = ANY(@event_ids::bigint[]) AND d.status || '' = 'dead' AND NOT d.unreadable AND d.route = ANY(@routes::text[])
    FOR NO KEY UPDATE SKIP LOCKED
)
UPDATE hookledger.queue q SET status = 'pending', token = q.token + 1, moved_at = now(), due_at = now(), behind = false
WHERE q.event_id = ANY(ARRAY(SELECT event_id FROM dead)) AND q.id + 0 = ANY(ARRAY(SELECT id FROM dead))
RETURNING q.event_id, q.destination;

-- name: ShareEvents :exec
SELECT FROM hookledger.events WHERE id = ANY(@ids::bigint[]) ORDER BY id FOR KEY SHARE;

-- name: KeepCopies :exec
-- Keeps the bytes of copies unless they are known. Like the next two it runs after ShareEvents, so an erasure has either
-- committed, or will see these rows. A content is packed if it has an unpacked size.
INSERT INTO hookledger.bodies (event_id, received_at, sha256, headers, body, unpacked_size, packed)
SELECT c.event_id, c.received_at, c.sha256, c.headers, CASE WHEN c.unpacked_size < 0 THEN c.content END, nullif(c.unpacked_size, -1),
       CASE WHEN c.unpacked_size >= 0 THEN c.content END
FROM (
    SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@first_received_at::timestamptz[]) AS received_at, unnest(@hashes::bytea[]) AS sha256,
           unnest(@headers::bytea[]) AS headers, unnest(@contents::bytea[]) AS content, unnest(@unpacked_sizes::integer[]) AS unpacked_size
) c
WHERE NOT EXISTS (SELECT 1 FROM hookledger.erased_events x WHERE x.event_id = c.event_id OFFSET 0)
ORDER BY c.event_id, c.sha256
ON CONFLICT DO NOTHING;

-- name: IndexCopies :exec
-- Makes their hashes searchable.
INSERT INTO hookledger.search_terms (term, event_id)
SELECT c.term, c.event_id FROM (SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@terms::bigint[]) AS term) c
WHERE NOT EXISTS (SELECT 1 FROM hookledger.erased_events x WHERE x.event_id = c.event_id OFFSET 0)
ORDER BY c.event_id, c.term
ON CONFLICT DO NOTHING;

-- name: OpenConflicts :exec
INSERT INTO hookledger.conflicts (event_id, body_sha256, source)
SELECT c.event_id, c.sha256, c.source
FROM (SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@hashes::bytea[]) AS sha256, unnest(@sources::text[]) AS source) c
WHERE NOT EXISTS (SELECT 1 FROM hookledger.erased_events x WHERE x.event_id = c.event_id OFFSET 0)
ORDER BY c.event_id, c.sha256
ON CONFLICT DO NOTHING;

-- name: QueueDeliveries :many
-- Starts deliveries of stored events from their first step. What a backfill read gets none, whoever asks.
INSERT INTO hookledger.queue (event_id, source, route, destination, entity_key, version, versioned, phase, create_by,
    replay_id, generation, body_sha256, order_rule, include_stale)
SELECT e.id, e.source, w.route, w.destination, w.entity_key, coalesce(e.version, 0), e.version IS NOT NULL, e.phase,
       now() + nullif(w.create_wait_ms, 0) * interval '1 millisecond', nullif(w.replay_id, 0), w.generation,
       nullif(w.body_sha256, e.body_sha256), e.order_rule, w.include_stale
FROM (
    SELECT unnest(@event_ids::bigint[]) AS event_id, unnest(@routes::text[]) AS route,
           unnest(@destinations::text[]) AS destination, unnest(@entity_keys::bytea[]) AS entity_key,
           unnest(@create_wait_ms::bigint[]) AS create_wait_ms, unnest(@replay_ids::bigint[]) AS replay_id,
           unnest(@generations::integer[]) AS generation, unnest(@hashes::bytea[]) AS body_sha256,
           unnest(@include_stale::boolean[]) AS include_stale
) w
CROSS JOIN LATERAL (
    SELECT id, source, version, phase, body_sha256, order_rule FROM hookledger.events WHERE id = w.event_id AND origin <> 'backfill' LIMIT 1
) e
RETURNING event_id, id, route;
