-- name: EventsUnderTerms :many
-- Every event that has one of the terms, as an indexed word or as its entity.
SELECT DISTINCT found.event_id::bigint AS event_id
FROM unnest(@terms::bigint[]) AS wanted (term), LATERAL (SELECT hookledger.events_naming(wanted.term, NULL) AS event_id) found;

-- name: EventsWithFacts :many
SELECT e.id, e.source, e.tenant, e.event_id, e.type, e.entity, e.received_at, e.body_sha256,
       (SELECT f.stored FROM hookledger.all_facts f WHERE f.event_id = e.id LIMIT 1)::bytea AS fact,
       EXISTS (SELECT 1 FROM hookledger.erased_events x WHERE x.event_id = e.id OFFSET 0) AS erased
FROM hookledger.events e WHERE e.id = ANY(@ids::bigint[]) ORDER BY e.id;

-- name: BodyIDRange :one
SELECT coalesce(min(event_id), 0)::bigint AS first, coalesce(max(event_id), 0)::bigint AS last FROM hookledger.bodies;

-- name: BodiesLike :many
-- The copies, in a range of events, whose headers or bytes match a pattern in lower case; and all that are packed,
-- which only the program can look into.
SELECT event_id, sha256, (CASE WHEN body IS NULL THEN packed END)::bytea AS packed FROM hookledger.bodies
WHERE event_id >= @from_id AND event_id < @to_id AND (body IS NULL OR lower(encode(headers || body, 'escape') COLLATE "C") LIKE @pattern::text);

-- name: StagedBodiesLike :many
-- The same among the events that replays have listed and not stored yet.
SELECT replay_id, position, headers, body FROM hookledger.replay_events
WHERE state = 'waiting' AND body IS NOT NULL AND lower(encode(headers || body, 'escape') COLLATE "C") LIKE @pattern::text;

-- name: EventsArchivedAt :many
SELECT DISTINCT a.event_id FROM hookledger.archived_bodies a
WHERE (a.object, a.byte_offset) IN (SELECT unnest(@objects::text[]), unnest(@offsets::bigint[]));

-- name: StoredCopies :many
SELECT event_id, sha256 FROM hookledger.bodies WHERE event_id = ANY(@ids::bigint[]);

-- name: AnyBodyIsArchived :one
SELECT EXISTS (SELECT 1 FROM hookledger.archived_bodies) OR EXISTS (SELECT 1 FROM hookledger.archive_blanks);

-- name: HoldsOnErasure :one
SELECT (SELECT count(*) FROM hookledger.open_disputes d WHERE d.event_id = ANY(@ids::bigint[])) AS disputes,
       (SELECT count(*) FROM hookledger.queue q WHERE q.event_id = ANY(@ids::bigint[])) AS deliveries;

-- name: NotesAbout :many
SELECT * FROM hookledger.notes n
WHERE (n.source, n.tenant, n.subject) IN (SELECT unnest(@sources::text[]), unnest(@tenants::text[]), unnest(@subjects::text[]))
ORDER BY n.id;

-- name: CasesOfEvents :many
SELECT * FROM hookledger.cases WHERE event_id = ANY(@ids::bigint[]) ORDER BY id;

-- name: RepliesOfEvents :many
SELECT event_id, reply::text AS reply FROM hookledger.attempts WHERE event_id = ANY(@ids::bigint[]) AND reply IS NOT NULL ORDER BY finished_at;

-- name: ErasedAmong :many
SELECT event_id FROM hookledger.erased_events WHERE event_id = ANY(@ids::bigint[]);

-- name: AnybodyIsErased :one
SELECT EXISTS (SELECT 1 FROM hookledger.erased_people);

-- name: ErasedPeople :many
SELECT * FROM hookledger.erased_people WHERE hash = ANY(@hashes::bytea[]);
