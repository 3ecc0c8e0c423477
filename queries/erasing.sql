-- name: LockEvents :exec
-- A resend or an acceptance of one of them has committed by now, or waits.
SELECT FROM hookledger.events WHERE id = ANY(@ids::bigint[]) ORDER BY id FOR UPDATE;

-- name: AddErasure :one
WITH erasure AS (
    INSERT INTO hookledger.erasures DEFAULT VALUES RETURNING id
), people AS (
    INSERT INTO hookledger.erased_people (hash) SELECT DISTINCT unnest(@hashes::bytea[])
    ON CONFLICT (hash) DO UPDATE SET erased_at = now()
), marked AS (
    INSERT INTO hookledger.erased_events (event_id, erasure_id) SELECT unnest(@ids::bigint[]), id FROM erasure ON CONFLICT DO NOTHING
)
SELECT id FROM erasure;

-- name: EraseBodies :exec
DELETE FROM hookledger.bodies WHERE event_id = ANY(@ids::bigint[]);

-- name: EraseContents :exec
-- A failed attempt's text can quote the event, so it goes with the reply. The status and the result stay.
WITH archived AS (
    DELETE FROM hookledger.archived_bodies a WHERE a.event_id = ANY(@ids::bigint[]) RETURNING a.object, a.byte_offset, a.byte_length
), replies AS (
    UPDATE hookledger.attempts t SET reply = NULL, error = CASE WHEN t.http_status IS NULL THEN '(erased)' ELSE 'HTTP ' || t.http_status END
    WHERE t.event_id = ANY(@ids::bigint[]) AND (t.reply IS NOT NULL OR t.error <> '')
), conflicts AS (
    UPDATE hookledger.conflicts c SET state = 'dismissed', resolved_at = now() WHERE c.event_id = ANY(@ids::bigint[]) AND c.state = 'open'
), names AS (
    UPDATE hookledger.events e
    SET tenant = hookledger.without_erased(e.tenant), event_id = hookledger.without_erased(e.event_id), entity = hookledger.without_erased(e.entity),
        entity_term = CASE WHEN e.entity = hookledger.without_erased(e.entity) THEN e.entity_term END
    WHERE e.id = ANY(@ids::bigint[])
)
INSERT INTO hookledger.archive_blanks (object, byte_offset, byte_length) SELECT object, byte_offset, byte_length FROM archived ON CONFLICT DO NOTHING;

-- name: RemovePackedTermsOfEvents :exec
SELECT hookledger.remove_packed_terms(@ids::bigint[], -9223372036854775807 - 1, 9223372036854775807);

-- name: RemoveTermsOfEvents :exec
-- The table has no index by event, which every claim would pay for, so this reads all of it.
DELETE FROM hookledger.search_terms WHERE event_id = ANY(@ids::bigint[]);

-- name: EraseNotes :exec
WITH notes AS (
    DELETE FROM hookledger.notes n WHERE n.id = ANY(@note_ids::bigint[])
), watched AS (
    DELETE FROM hookledger.watched_terms w WHERE w.term = ANY(@email_terms::bigint[])
), cases AS (
    UPDATE hookledger.cases c SET reason = CASE WHEN c.reason = '' THEN '' ELSE '(erased)' END, customer = CASE WHEN strpos(c.customer, '@') > 0 THEN @pseudonym::text ELSE c.customer END
    WHERE c.id = ANY(@case_ids::bigint[])
)
UPDATE hookledger.audit_log a SET reason = '(erased)'
WHERE a.reason <> '' AND (
    a.action = 'customer.note' AND a.reason = ANY(@note_texts::text[])
    OR a.action LIKE 'case.%' AND a.target IN (SELECT 'case ' || unnest(@case_ids::bigint[]))
    OR a.event_id = ANY(@event_ids::bigint[]));

-- name: EraseMentions :exec
-- Takes erased people's emails out of everything that staff or other programs have worded. Staff accounts are not
-- customers, so who acted stays. part is a piece of the email in lower case, which spares the function most rows.
WITH audit AS (
    UPDATE hookledger.audit_log a
    SET target = CASE WHEN a.action LIKE 'user.%' THEN a.target ELSE hookledger.without_erased(a.target) END,
        reason = hookledger.without_erased(a.reason), detail = hookledger.without_erased(a.detail)
    WHERE strpos(lower(a.target || a.reason || a.detail), @part::text) > 0
), notes AS (
    UPDATE hookledger.notes n SET text = hookledger.without_erased(n.text), subject = hookledger.without_erased(n.subject)
    WHERE strpos(lower(n.text || n.subject), @part::text) > 0
), cases AS (
    UPDATE hookledger.cases c SET summary = hookledger.without_erased(c.summary), reason = hookledger.without_erased(c.reason)
    WHERE strpos(lower(c.summary || c.reason), @part::text) > 0
), attempts AS (
    UPDATE hookledger.attempts t SET error = hookledger.without_erased(t.error), reply = hookledger.without_erased(t.reply)
    WHERE t.result <> 'ok' AND strpos(lower(t.error || coalesce(t.reply, '')), @part::text) > 0
), replays AS (
    UPDATE hookledger.replays r
    SET person = hookledger.without_erased(r.person), reason = hookledger.without_erased(r.reason), error = hookledger.without_erased(r.error),
        file_name = hookledger.without_erased(r.file_name), rejections = ARRAY(SELECT hookledger.without_erased(unnest(r.rejections)))
    WHERE strpos(lower(r::text), @part::text) > 0
), labels AS (
    UPDATE hookledger.replay_events m SET label = hookledger.without_erased(m.label) WHERE strpos(lower(m.label), @part::text) > 0
), prunes AS (
    UPDATE hookledger.prunes p SET reason = hookledger.without_erased(p.reason) WHERE strpos(lower(p.reason), @part::text) > 0
), outages AS (
    UPDATE hookledger.outages o SET cause = hookledger.without_erased(o.cause) WHERE strpos(lower(o.cause), @part::text) > 0
), messages AS (
    UPDATE hookledger.alert_messages m SET text = hookledger.without_erased(m.text) WHERE strpos(lower(m.text), @part::text) > 0
), gaps AS (
    UPDATE hookledger.gaps g SET cause = hookledger.without_erased(g.cause) WHERE strpos(lower(g.cause), @part::text) > 0
)
UPDATE hookledger.alerts l SET text = hookledger.without_erased(l.text), all_clear = hookledger.without_erased(l.all_clear)
WHERE strpos(lower(l.text || l.all_clear), @part::text) > 0;

-- name: EraseStagedBodies :exec
-- The replay then counts each as an event whose body is gone.
UPDATE hookledger.replay_events m SET headers = '', body = ''
WHERE m.state = 'waiting' AND (m.replay_id, m.position) IN (SELECT unnest(@replay_ids::bigint[]), unnest(@positions::bigint[]));

-- name: AddArchiveBlanks :exec
INSERT INTO hookledger.archive_blanks (object, byte_offset, byte_length)
SELECT unnest(@objects::text[]), unnest(@offsets::bigint[]), unnest(@lengths::bigint[]) ON CONFLICT DO NOTHING;

-- name: LockArchiveBlanks :exec
-- Two processes that rewrote one object at once would each undo the other's work.
SELECT pg_advisory_xact_lock('hookledger.archive_blanks'::regclass::oid::integer, 0);

-- name: TakeArchiveBlanks :many
-- Those of one object.
DELETE FROM hookledger.archive_blanks WHERE object = (SELECT min(b.object) FROM hookledger.archive_blanks b) RETURNING *;
