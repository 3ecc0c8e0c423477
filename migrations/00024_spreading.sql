-- What lets bodies and search_terms be spread over Citus workers. Citus cannot join a spread table to a local one, or
-- write both in one statement. So a statement that names either of the two names no other table, and the rest reach them
-- through these functions, whose statements are planned one by one. They must stay PL/pgSQL: an SQL function would be
-- inlined, and read the coordinator's empty table.

-- +goose Up
CREATE FUNCTION hookledger.on_citus() RETURNS boolean LANGUAGE sql STABLE
RETURN current_setting('citus.version', true) IS NOT NULL;

-- +goose StatementBegin
CREATE FUNCTION hookledger.is_spread() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT hookledger.on_citus() THEN
        RETURN false;
    ELSIF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT 1 FROM pg_catalog.pg_dist_partition p WHERE p.logicalrelid = 'hookledger.search_terms'::regclass AND p.partmethod = 'h');
END
$$;
-- +goose StatementEnd

-- Citus commits a write to one worker in one phase, ahead of the coordinator's own writes, so a crash can part them. An
-- INSERT … SELECT that goes through the coordinator asks for two phases, even with no rows.
-- +goose StatementBegin
CREATE FUNCTION hookledger.commit_in_two_phases() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF hookledger.is_spread() THEN
        INSERT INTO hookledger.search_terms (term, event_id) SELECT n, n FROM unnest('{}'::bigint[]) n;
    END IF;
END
$$;
-- +goose StatementEnd

-- Runs a query that gives one text on each worker. There are no rows unless the ledger is spread.
-- +goose StatementBegin
CREATE FUNCTION hookledger.ask_workers(query text) RETURNS TABLE (worker text, answered boolean, answer text) LANGUAGE plpgsql AS $$
BEGIN
    IF hookledger.is_spread() THEN
        RETURN QUERY SELECT w.nodename || ':' || w.nodeport, w.success, w.result FROM pg_catalog.run_command_on_workers(query) w ORDER BY 1;
    END IF;
END
$$;
-- +goose StatementEnd

-- A commit shows on the coordinator first, and on the workers a moment later; after a crash, only once Citus has
-- recovered it. This returns when all that had committed before the call shows everywhere, or else fails.
-- +goose StatementBegin
CREATE FUNCTION hookledger.await_workers() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    deadline timestamptz := clock_timestamp() + interval '2 seconds';
    awaited  text[];
    prepared text[];
    asked    record;
BEGIN
    LOOP
        prepared := '{}';
        FOR asked IN SELECT * FROM hookledger.ask_workers(
            'SELECT ARRAY(SELECT gid FROM pg_prepared_xacts WHERE database = current_database() AND gid LIKE ''citus\_%'')')
        LOOP
            IF NOT asked.answered THEN
                RAISE EXCEPTION 'the worker % does not answer: %', asked.worker, asked.answer USING ERRCODE = 'connection_failure';
            END IF;
            prepared := prepared || asked.answer::text[];
        END LOOP;
        awaited := ARRAY(SELECT unnest(prepared) INTERSECT SELECT unnest(coalesce(awaited, prepared)));
        EXIT WHEN awaited = '{}';
        IF clock_timestamp() > deadline THEN
            RAISE EXCEPTION 'a worker has not finished a commit yet' USING ERRCODE = 'cannot_connect_now';
        END IF;
        PERFORM pg_sleep(0.005);
    END LOOP;
END
$$;
-- +goose StatementEnd

-- Stores the first bodies of new events. positions are places in the claim's arrays, one for each of ids. A content
-- is packed if it has an unpacked size. It gives true, so that a statement can call it in its WHERE.
-- +goose StatementBegin
CREATE FUNCTION hookledger.keep_bodies(ids bigint[], positions integer[], hashes bytea[], header_lines bytea[], contents bytea,
    starts integer[], sizes integer[], unpacked_sizes integer[]) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO hookledger.bodies (event_id, received_at, sha256, headers, body, unpacked_size, packed)
    SELECT id, now(), hashes[n], header_lines[n], CASE WHEN unpacked_sizes[n] < 0 THEN substr(contents, starts[n], sizes[n]) END,
           nullif(unpacked_sizes[n], -1), CASE WHEN unpacked_sizes[n] >= 0 THEN substr(contents, starts[n], sizes[n]) END
    FROM (SELECT unnest(ids) AS id, unnest(positions) AS n) won;
    RETURN true;
END
$$;
-- +goose StatementEnd

-- The same for one event, at less cost.
-- +goose StatementBegin
CREATE FUNCTION hookledger.keep_body(event bigint, hash bytea, header_lines bytea, content bytea, unpacked integer) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF hookledger.on_citus() THEN
        RETURN hookledger.keep_bodies(ARRAY[event], '{1}', ARRAY[hash], ARRAY[header_lines], content, '{1}', ARRAY[length(content)], ARRAY[unpacked]);
    ELSIF unpacked < 0 THEN
        INSERT INTO hookledger.bodies (event_id, received_at, sha256, headers, body) VALUES (event, now(), hash, header_lines, content);
    ELSE
        INSERT INTO hookledger.bodies (event_id, received_at, sha256, headers, unpacked_size, packed) VALUES (event, now(), hash, header_lines, unpacked, content);
    END IF;
    RETURN true;
END
$$;
-- +goose StatementEnd

-- In the next three, hashes has a copy's hash for each of ids. Null means the copy that the event's row describes.

-- The events whose copy is seen neither in the database nor in the archive. A prune moves it from the one to the other,
-- so they are read in that order.
-- +goose StatementBegin
CREATE FUNCTION hookledger.unseen_copies(ids bigint[], hashes bytea[]) RETURNS SETOF bigint LANGUAGE plpgsql
SET enable_seqscan = off SET jit = off AS $$
DECLARE
    some_ids    bigint[];
    some_hashes bytea[];
    earliest    timestamptz;
    latest      timestamptz;
    stored      bytea[];
BEGIN
    FOR some_ids, some_hashes, earliest, latest IN
        SELECT array_agg(w.id), array_agg(coalesce(w.hash, e.body_sha256)), min(e.received_at), max(e.received_at)
        FROM unnest(ids, hashes) WITH ORDINALITY w (id, hash, n),
            LATERAL (SELECT ev.body_sha256, ev.received_at FROM hookledger.events ev WHERE ev.id = w.id OFFSET 0) e
        GROUP BY w.n / 5000
    LOOP
        SELECT array_agg(int8send(b.event_id) || b.sha256) INTO stored FROM hookledger.bodies b
        WHERE b.event_id = ANY (some_ids) AND b.received_at BETWEEN earliest AND latest;
        RETURN QUERY
        SELECT w.id FROM unnest(some_ids, some_hashes) w (id, hash)
        WHERE int8send(w.id) || w.hash NOT IN (SELECT unnest(stored))
          AND NOT EXISTS (SELECT 1 FROM hookledger.archived_bodies a WHERE a.event_id = w.id AND a.sha256 = w.hash OFFSET 0);
    END LOOP;
END
$$;
-- +goose StatementEnd

-- The events whose copy has been pruned or erased. One that a worker has yet to show is never among them.
-- +goose StatementBegin
CREATE FUNCTION hookledger.gone_copies(ids bigint[], hashes bytea[]) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
DECLARE
    unseen bigint[] := ARRAY(SELECT hookledger.unseen_copies(ids, hashes));
BEGIN
    IF unseen <> '{}' AND hookledger.is_spread() THEN
        PERFORM hookledger.await_workers();
        unseen := ARRAY(SELECT hookledger.unseen_copies(ids, hashes));
    END IF;
    RETURN QUERY SELECT unnest(unseen);
END
$$;
-- +goose StatementEnd

-- The copies that are in the database. Headers and body are left out where the body is not packed and over max_bytes.
-- +goose StatementBegin
CREATE FUNCTION hookledger.bodies_of(ids bigint[], hashes bytea[], max_bytes integer)
RETURNS TABLE (event_id bigint, sha256 bytea, size integer, headers bytea, body bytea, packed bytea) LANGUAGE plpgsql AS $$
DECLARE
    wanted   bytea[];
    earliest timestamptz;
    latest   timestamptz;
BEGIN
    IF hookledger.on_citus() THEN
        PERFORM hookledger.gone_copies(ids, hashes); -- For its wait.
    END IF;
    SELECT array_agg(int8send(w.id) || coalesce(w.hash, e.body_sha256)), min(e.received_at), max(e.received_at) INTO wanted, earliest, latest
    FROM (SELECT unnest(ids) AS id, unnest(hashes) AS hash) w,
        LATERAL (SELECT ev.body_sha256, ev.received_at FROM hookledger.events ev WHERE ev.id = w.id OFFSET 0) e;
    RETURN QUERY
    SELECT b.event_id, b.sha256, coalesce(octet_length(b.body), b.unpacked_size), CASE WHEN octet_length(b.body) <= max_bytes THEN b.headers END,
           CASE WHEN octet_length(b.body) <= max_bytes THEN b.body END, CASE WHEN b.body IS NULL THEN b.packed END
    FROM hookledger.bodies b
    WHERE b.event_id = ANY (ids) AND b.received_at BETWEEN earliest AND latest AND array_position(wanted, int8send(b.event_id) || b.sha256) > 0;
END
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION hookledger.has_body_between(event bigint, since timestamptz, before timestamptz) RETURNS boolean LANGUAGE plpgsql STABLE COST 1000 AS $$
BEGIN
    PERFORM FROM hookledger.bodies b WHERE b.event_id = event AND b.received_at >= since AND b.received_at < before LIMIT 1;
    RETURN found;
END
$$;
-- +goose StatementEnd

-- For each of terms, the nearest events that have it, on one side of the event at the same place in pivots: 'before' it,
-- 'after' it, or the newest 'apart' from it. A null per_term means all. As many again may come from the packed terms, and an
-- event may come twice. Terms are looked up in order, which walks the index once. Citus can only ask for one at a time.
-- +goose StatementBegin
CREATE FUNCTION hookledger.events_under(terms bigint[], pivots bigint[], side text, per_term integer)
RETURNS TABLE (pivot bigint, event_id bigint) LANGUAGE plpgsql STABLE ROWS 10 AS $$
DECLARE
    wanted bigint;
    beside bigint;
    below  bigint;
    packed bigint := (SELECT u.last_event FROM hookledger.packed_until u WHERE u.one);
BEGIN
    IF packed > 0 AND side = 'after' THEN
        RETURN QUERY SELECT w.id, hit FROM (SELECT unnest(terms) AS term, unnest(pivots) AS id) w, hookledger.first_packed_under(w.term, w.id, per_term) hit
        WHERE w.term <> 0 AND w.id < packed;
    ELSIF packed > 0 THEN
        RETURN QUERY SELECT coalesce(w.id, 0), hit FROM (SELECT unnest(terms) AS term, unnest(pivots) AS id) w,
            hookledger.last_packed_under(w.term, CASE side WHEN 'before' THEN w.id ELSE 9223372036854775807 END, per_term) hit
        WHERE w.term <> 0 AND hit <> coalesce(w.id, 0);
    END IF;
    IF hookledger.on_citus() THEN
        FOR wanted, beside IN SELECT w.term, coalesce(w.id, 0) FROM unnest(terms, pivots) w (term, id) WHERE w.term <> 0 LOOP
            below := CASE side WHEN 'before' THEN beside ELSE 9223372036854775807 END;
            IF side = 'after' THEN
                RETURN QUERY SELECT beside, t.event_id FROM hookledger.search_terms t
                WHERE t.term = wanted AND t.event_id > beside ORDER BY t.event_id LIMIT per_term;
            ELSE
                RETURN QUERY SELECT beside, t.event_id FROM hookledger.search_terms t
                WHERE t.term = wanted AND t.event_id < below AND t.event_id <> beside ORDER BY t.event_id DESC LIMIT per_term;
            END IF;
        END LOOP;
    ELSIF side = 'after' THEN
        RETURN QUERY SELECT w.id, hit.event_id FROM (SELECT unnest(terms) AS term, unnest(pivots) AS id ORDER BY 1) w, LATERAL (
            SELECT t.event_id FROM hookledger.search_terms t WHERE t.term = w.term AND t.event_id > w.id ORDER BY t.event_id LIMIT per_term) hit
        WHERE w.term <> 0;
    ELSE
        RETURN QUERY SELECT coalesce(w.id, 0), hit.event_id FROM (SELECT unnest(terms) AS term, unnest(pivots) AS id ORDER BY 1) w, LATERAL (
            SELECT t.event_id FROM hookledger.search_terms t
            WHERE t.term = w.term AND t.event_id < CASE side WHEN 'before' THEN w.id ELSE 9223372036854775807 END AND t.event_id <> coalesce(w.id, 0)
            ORDER BY t.event_id DESC LIMIT per_term) hit
        WHERE w.term <> 0;
    END IF;
END
$$;
-- +goose StatementEnd

-- The newest events that have a term as an indexed word, and the newest that have it as their entity.
-- +goose StatementBegin
CREATE FUNCTION hookledger.events_naming(term bigint, most integer) RETURNS SETOF bigint LANGUAGE plpgsql STABLE ROWS 10 AS $$
BEGIN
    RETURN QUERY SELECT u.event_id FROM hookledger.events_under(ARRAY[term], NULL, 'apart', most) u
    UNION ALL (SELECT e.id FROM hookledger.events e WHERE e.entity_term = term ORDER BY e.id DESC LIMIT most);
END
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION hookledger.remove_terms(terms bigint[], ids bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    stale bigint;
    event bigint;
BEGIN
    IF terms <> '{}' THEN
        PERFORM hookledger.lock_packed_terms();
    END IF;
    FOR stale, event IN SELECT unnest(terms), unnest(ids) LOOP
        PERFORM hookledger.unpack_term(stale, event);
        DELETE FROM hookledger.search_terms t WHERE t.term = stale AND t.event_id = event;
    END LOOP;
END
$$;
-- +goose StatementEnd

-- Removes the terms in a range whose events, up to last_id, are no longer in the ledger.
-- +goose StatementBegin
CREATE FUNCTION hookledger.remove_orphaned_terms(lowest bigint, highest bigint, last_id bigint) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    ids bigint[];
BEGIN
    SELECT array_agg(t.event_id) INTO ids FROM hookledger.search_terms t WHERE t.term BETWEEN lowest AND highest AND t.event_id <= last_id;
    ids := ids || ARRAY(SELECT id::bigint FROM hookledger.packed_terms p, unnest(p.event_ids) id WHERE p.first_term BETWEEN lowest AND highest AND id <= last_id);
    ids := ARRAY(SELECT DISTINCT u.id FROM unnest(ids) u (id) WHERE NOT EXISTS (SELECT 1 FROM hookledger.events e WHERE e.id = u.id));
    PERFORM hookledger.remove_packed_terms(ids, lowest, highest);
    DELETE FROM hookledger.search_terms t WHERE t.term BETWEEN lowest AND highest AND t.event_id + 0 = ANY (ids);
END
$$;
-- +goose StatementEnd

-- As before, but through events_naming and all_facts. event_terms stays for a release that runs beside this one, and spreading drops it.
CREATE OR REPLACE VIEW hookledger.disputed_terms AS
SELECT DISTINCT d.source, d.tenant, next.term
FROM hookledger.open_disputes d,
    unnest(ARRAY[d.payment_term, d.purchase_term]) AS payment (term),
    LATERAL (SELECT hookledger.events_naming(payment.term, NULL) AS event_id UNION SELECT d.event_id) found,
    LATERAL (SELECT e.source, e.tenant FROM hookledger.events e WHERE e.id = found.event_id OFFSET 0) scope,
    LATERAL (
        SELECT unnest(ARRAY[f.owner_term, f.link_term, f.object_term, f.invoice_term]) AS term
        FROM hookledger.all_facts f WHERE f.event_id = found.event_id
    ) next
WHERE (scope.source, scope.tenant) = (d.source, d.tenant) AND next.term <> 0;
