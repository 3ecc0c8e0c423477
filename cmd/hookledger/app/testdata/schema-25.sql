SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA hookledger;
CREATE FUNCTION hookledger.ask_workers(query text) RETURNS TABLE(worker text, answered boolean, answer text)
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF hookledger.is_spread() THEN
        RETURN QUERY SELECT w.nodename || ':' || w.nodeport, w.success, w.result FROM pg_catalog.run_command_on_workers(query) w ORDER BY 1;
    END IF;
END
$$;
CREATE FUNCTION hookledger.await_workers() RETURNS void
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION hookledger.bodies_of(ids bigint[], hashes bytea[], max_bytes integer) RETURNS TABLE(event_id bigint, sha256 bytea, size integer, headers bytea, body bytea, packed bytea)
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION hookledger.commit_in_two_phases() RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF hookledger.is_spread() THEN
        INSERT INTO hookledger.search_terms (term, event_id) SELECT n, n FROM unnest('{}'::bigint[]) n;
    END IF;
END
$$;
CREATE FUNCTION hookledger.event_delivery(event bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN coalesce((
        SELECT states.state FROM (
            SELECT u.route, CASE WHEN u.status = 'dead' THEN 'dead' WHEN u.stuck THEN 'stuck'
                WHEN u.status = 'failed' OR u.failures > 0 THEN 'failing' ELSE 'waiting' END AS state
            FROM hookledger.unfinished u
            WHERE u.event_id = event AND EXISTS (SELECT 1 FROM hookledger.latest_unfinished l WHERE l.event_id = event AND l.id = u.id)
            UNION ALL
            SELECT s.route, 'dismissed' FROM hookledger.settled s
            WHERE s.event_id = event AND s.outcome = 'dismissed' AND NOT s.filtered AND hookledger.event_outcome(event) = 'dismissed'
        ) states
        WHERE NOT EXISTS (SELECT 1 FROM hookledger.settled took WHERE took.event_id = event AND took.route = states.route AND took.outcome = 'delivered')
        ORDER BY array_position(ARRAY['dead', 'dismissed', 'failing', 'stuck', 'waiting'], states.state) LIMIT 1),
        (SELECT CASE WHEN bool_or(s.outcome = 'delivered') THEN 'delivered' WHEN count(*) > 0 THEN 'stale' ELSE 'unrouted' END
         FROM hookledger.settled s WHERE s.event_id = event AND NOT s.filtered));
END
$$;
CREATE FUNCTION hookledger.event_outcome(event bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN (
        SELECT coalesce((
            SELECT latest.outcome FROM (
                SELECT DISTINCT ON (s.route) CASE
                    WHEN s.outcome = 'stale' AND bool_or(s.outcome = 'delivered') OVER (PARTITION BY s.route) THEN 'delivered'
                    ELSE s.outcome END AS outcome
                FROM hookledger.settled s
                WHERE s.event_id = event AND (e.first_sha256 IS NULL OR s.body_sha256 IS NULL)
                ORDER BY s.route, s.id DESC
            ) latest
            ORDER BY array_position(ARRAY['dismissed', 'stale', 'delivered'], latest.outcome) LIMIT 1),
            CASE e.routing WHEN 'recorded' THEN 'recorded' ELSE 'unrouted' END)
        FROM hookledger.events e
        WHERE e.id = event AND NOT EXISTS (SELECT 1 FROM hookledger.latest_unfinished u WHERE u.event_id = event));
END
$$;
CREATE FUNCTION hookledger.event_status(event bigint) RETURNS text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN coalesce((
        SELECT status FROM hookledger.latest_unfinished WHERE event_id = event
        ORDER BY array_position(ARRAY['dead', 'failed', 'processing', 'pending'], status::text) LIMIT 1), 'settled');
END
$$;
CREATE FUNCTION hookledger.events_naming(term bigint, most integer) RETURNS SETOF bigint
    LANGUAGE plpgsql STABLE ROWS 10
    AS $$
BEGIN
    RETURN QUERY SELECT u.event_id FROM hookledger.events_under(ARRAY[term], NULL, 'apart', most) u
    UNION ALL (SELECT e.id FROM hookledger.events e WHERE e.entity_term = term ORDER BY e.id DESC LIMIT most);
END
$$;
CREATE FUNCTION hookledger.events_under(terms bigint[], pivots bigint[], side text, per_term integer) RETURNS TABLE(pivot bigint, event_id bigint)
    LANGUAGE plpgsql STABLE ROWS 10
    AS $$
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
CREATE FUNCTION hookledger.first_packed_under(term bigint, above bigint, most integer) RETURNS SETOF bigint
    LANGUAGE sql STABLE
    AS $$
    SELECT run.event_ids[n]::bigint FROM (
        (SELECT p.terms, p.event_ids FROM hookledger.packed_terms p WHERE p.first_term = term AND p.first_event > above ORDER BY p.first_event LIMIT most)
        UNION ALL
        (SELECT p.terms, p.event_ids FROM hookledger.packed_terms p WHERE (p.first_term, p.first_event) <= (term, above)
         ORDER BY p.first_term DESC, p.first_event DESC LIMIT 1)
    ) run, unnest(array_positions(run.terms, term)) n
    WHERE run.event_ids[n] > above ORDER BY 1 LIMIT most
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE hookledger.events (
    id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    entity_term bigint,
    version bigint,
    phase smallint NOT NULL,
    version_is_time boolean NOT NULL,
    key bytea NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    event_id text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    entity text NOT NULL COLLATE pg_catalog."C",
    origin text NOT NULL,
    routing text NOT NULL,
    api_version text NOT NULL,
    unreadable text NOT NULL,
    body_sha256 bytea NOT NULL,
    fingerprint bytea NOT NULL,
    trail bytea,
    order_rule smallint DEFAULT 0 NOT NULL,
    first_sha256 bytea,
    CONSTRAINT events_phase_check CHECK ((phase = ANY ('{0,1,2}'::smallint[]))),
    CONSTRAINT events_routing_check CHECK ((routing = ANY ('{routed,unrouted,recorded}'::text[])))
);
CREATE FUNCTION hookledger.first_received(name text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    RETURN (SELECT events.received_at FROM hookledger.events WHERE ((events.source >= first_received.name) AND (events.source <= first_received.name)) ORDER BY events.source, events.received_at LIMIT 1);
CREATE FUNCTION hookledger.first_sent(name text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    RETURN (SELECT events.received_at FROM hookledger.events WHERE (((events.source >= first_sent.name) AND (events.source <= first_sent.name)) AND (events.origin <> 'backfill'::text)) ORDER BY events.source, events.received_at LIMIT 1);
CREATE FUNCTION hookledger.gone_copies(ids bigint[], hashes bytea[]) RETURNS SETOF bigint
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION hookledger.has_body_between(event bigint, since timestamp with time zone, before timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql STABLE COST 1000
    AS $$
BEGIN
    PERFORM FROM hookledger.bodies b WHERE b.event_id = event AND b.received_at >= since AND b.received_at < before LIMIT 1;
    RETURN found;
END
$$;
CREATE FUNCTION hookledger.is_spread() RETURNS boolean
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF NOT hookledger.on_citus() THEN
        RETURN false;
    ELSIF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT 1 FROM pg_catalog.pg_dist_partition p WHERE p.logicalrelid = 'hookledger.search_terms'::regclass AND p.partmethod = 'h');
END
$$;
CREATE FUNCTION hookledger.keep_bodies(ids bigint[], positions integer[], hashes bytea[], header_lines bytea[], contents bytea, starts integer[], sizes integer[], unpacked_sizes integer[]) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO hookledger.bodies (event_id, received_at, sha256, headers, body, unpacked_size, packed)
    SELECT id, now(), hashes[n], header_lines[n], CASE WHEN unpacked_sizes[n] < 0 THEN substr(contents, starts[n], sizes[n]) END,
           nullif(unpacked_sizes[n], -1), CASE WHEN unpacked_sizes[n] >= 0 THEN substr(contents, starts[n], sizes[n]) END
    FROM (SELECT unnest(ids) AS id, unnest(positions) AS n) won;
    RETURN true;
END
$$;
CREATE FUNCTION hookledger.keep_body(event bigint, hash bytea, header_lines bytea, content bytea, unpacked integer) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION hookledger.last_packed_under(term bigint, below bigint, most integer) RETURNS SETOF bigint
    LANGUAGE sql STABLE
    AS $$
    SELECT run.event_ids[n]::bigint FROM (
        (SELECT p.terms, p.event_ids FROM hookledger.packed_terms p WHERE p.first_term = term AND p.first_event < below ORDER BY p.first_event DESC LIMIT most)
        UNION ALL
        (SELECT p.terms, p.event_ids FROM hookledger.packed_terms p WHERE p.first_term < term ORDER BY p.first_term DESC, p.first_event DESC LIMIT 1)
    ) run, unnest(array_positions(run.terms, term)) n
    WHERE run.event_ids[n] < below ORDER BY 1 DESC LIMIT most
$$;
CREATE FUNCTION hookledger.latest_received(name text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    RETURN (SELECT events.received_at FROM hookledger.events WHERE ((events.source >= latest_received.name) AND (events.source <= latest_received.name)) ORDER BY events.source DESC, events.received_at DESC LIMIT 1);
CREATE FUNCTION hookledger.latest_sent(name text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    RETURN (SELECT events.received_at FROM hookledger.events WHERE (((events.source >= latest_sent.name) AND (events.source <= latest_sent.name)) AND (events.origin <> 'backfill'::text)) ORDER BY events.source DESC, events.received_at DESC LIMIT 1);
CREATE TABLE hookledger.packed_terms (
    first_term bigint NOT NULL,
    first_event bigint NOT NULL,
    terms bigint[] NOT NULL,
    event_ids integer[] NOT NULL
);
CREATE FUNCTION hookledger.lock_packed_terms() RETURNS void
    LANGUAGE sql
    RETURN pg_advisory_xact_lock((('hookledger.packed_terms'::regclass)::oid)::integer, 0);
CREATE FUNCTION hookledger.newer_mark(a bigint[], b bigint[]) RETURNS bigint[]
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN ((a IS NULL) OR (b IS NULL) OR (NOT ((a)[5] IS DISTINCT FROM (b)[5]))) THEN GREATEST(a, b) WHEN ((a)[4] > (b)[4]) THEN a ELSE b END;
CREATE FUNCTION hookledger.on_citus() RETURNS boolean
    LANGUAGE sql STABLE
    RETURN (current_setting('citus.version'::text, true) IS NOT NULL);
CREATE FUNCTION hookledger.pack_terms(after_term bigint, after_event bigint, last_id bigint, most integer) RETURNS TABLE(to_term bigint, to_event bigint)
    LANGUAGE plpgsql
    AS $$
DECLARE
    from_term  bigint;
    from_event bigint;
    new_terms  bigint[];
    new_ids    bigint[];
BEGIN
    PERFORM hookledger.lock_packed_terms();
    SELECT ends.term, ends.event_id INTO to_term, to_event FROM (
        (SELECT t.term, t.event_id FROM hookledger.search_terms t WHERE (t.term, t.event_id) > (after_term, after_event) ORDER BY 1, 2 OFFSET most LIMIT 1)
        UNION ALL
        (SELECT p.first_term, p.first_event FROM hookledger.packed_terms p
         WHERE (p.first_term, p.first_event) > (after_term, after_event) ORDER BY 1, 2 OFFSET most / 160 LIMIT 1)
        UNION ALL
        SELECT 9223372036854775807, 9223372036854775807
    ) ends ORDER BY 1, 2 LIMIT 1;
    WITH moved AS (
        DELETE FROM hookledger.search_terms t
        WHERE (t.term, t.event_id) > (after_term, after_event) AND (t.term, t.event_id) <= (to_term, to_event) AND t.event_id <= least(last_id, 2147483647)
        RETURNING t.term, t.event_id
    )
    SELECT array_agg(m.term), array_agg(m.event_id) INTO new_terms, new_ids FROM moved m;
    IF new_terms IS NOT NULL THEN
        SELECT p.first_term, p.first_event INTO from_term, from_event FROM hookledger.packed_terms p
        WHERE (p.first_term, p.first_event) <= (after_term, after_event) ORDER BY 1 DESC, 2 DESC LIMIT 1;
        WITH old AS (
            DELETE FROM hookledger.packed_terms p
            WHERE (p.first_term, p.first_event) >= (coalesce(from_term, after_term), coalesce(from_event, after_event))
              AND (p.first_term, p.first_event) <= (to_term, to_event)
            RETURNING p.terms, p.event_ids
        ), pairs AS (
            SELECT both_forms.term, both_forms.id, row_number() OVER (ORDER BY both_forms.term, both_forms.id) - 1 AS n FROM (
                SELECT unnest(old.terms) AS term, unnest(old.event_ids) AS id FROM old UNION SELECT unnest(new_terms), unnest(new_ids)::integer
            ) both_forms
        )
        INSERT INTO hookledger.packed_terms
        SELECT runs.terms[1], runs.ids[1], runs.terms, runs.ids
        FROM (SELECT array_agg(term ORDER BY n) AS terms, array_agg(id ORDER BY n) AS ids FROM pairs GROUP BY n / 160 ORDER BY n / 160) runs;
    END IF;
    IF to_event < 9223372036854775807 THEN
        RETURN NEXT;
    END IF;
END
$$;
CREATE FUNCTION hookledger.remove_orphaned_terms(lowest bigint, highest bigint, last_id bigint) RETURNS void
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_custom_plan'
    AS $$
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
CREATE FUNCTION hookledger.remove_packed_terms(ids bigint[], lowest bigint, highest bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM hookledger.lock_packed_terms();
    WITH old AS (
        DELETE FROM hookledger.packed_terms p
        WHERE p.first_term BETWEEN lowest AND highest
          AND EXISTS (SELECT 1 FROM unnest(p.event_ids) e WHERE (e::bigint IN (SELECT unnest(ids))) IS TRUE) -- IS TRUE keeps it a hash table.
        RETURNING p.*
    )
    INSERT INTO hookledger.packed_terms
    SELECT kept.terms[1], kept.event_ids[1], kept.terms, kept.event_ids
    FROM old, LATERAL (
        SELECT array_agg(t.term ORDER BY t.term, t.id) AS terms, array_agg(t.id ORDER BY t.term, t.id) AS event_ids
        FROM unnest(old.terms, old.event_ids) t (term, id)
        WHERE (t.id::bigint IN (SELECT unnest(ids))) IS NOT TRUE
    ) kept
    WHERE kept.terms IS NOT NULL;
END
$$;
CREATE FUNCTION hookledger.remove_terms(terms bigint[], ids bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION hookledger.require_lease(event bigint, delivery bigint, held_token bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM FROM hookledger.queue q WHERE q.event_id = event AND q.id + 0 = delivery AND q.token = held_token FOR UPDATE;
    IF NOT found THEN
        RAISE EXCEPTION 'the lease was lost';
    END IF;
END
$$;
CREATE FUNCTION hookledger.succeeded_mark(sent bigint[], succeeded bigint[]) RETURNS bigint[]
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN (cardinality(succeeded) = 0) THEN sent ELSE succeeded END;
CREATE FUNCTION hookledger.unfinished_reason(reason text, route text, routes text[]) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN ((route = ANY (routes)) OR (reason = ANY (ARRAY['worker_gone'::text, 'in_flight'::text]))) THEN reason ELSE 'no_route'::text END;
CREATE FUNCTION hookledger.unpack_term(term bigint, event bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
DECLARE
    run hookledger.packed_terms;
BEGIN
    SELECT * INTO run FROM hookledger.packed_terms p WHERE (p.first_term, p.first_event) <= (unpack_term.term, event)
    ORDER BY p.first_term DESC, p.first_event DESC LIMIT 1;
    IF (term, event) IN (SELECT unnest(run.terms), unnest(run.event_ids)) THEN
        DELETE FROM hookledger.packed_terms p WHERE p.first_term = run.first_term AND p.first_event = run.first_event;
        INSERT INTO hookledger.search_terms SELECT unnest(run.terms), unnest(run.event_ids) ON CONFLICT DO NOTHING;
    END IF;
END
$$;
CREATE FUNCTION hookledger.unseen_copies(ids bigint[], hashes bytea[]) RETURNS SETOF bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION hookledger.without_erased(words text) RETURNS text
    LANGUAGE plpgsql STABLE STRICT
    AS $$
DECLARE
    address text;
BEGIN
    IF strpos(words, '@') = 0 AND strpos(words, '%40') = 0 THEN
        RETURN words;
    END IF;
    FOR address IN
        SELECT ltrim(hit[1], '''.') FROM regexp_matches(words, '[^\s<>()\[\]",;:=&/?*“”‘@]+(?:@|%40)[^\s<>()\[\]",;:=&/?*!''“”’@+%]*[[:alnum:]]', 'g') hit
    LOOP
        IF EXISTS (SELECT 1 FROM hookledger.erased_people p
            WHERE p.hash = sha256(convert_to(replace(replace(replace(lower(address), '%40', '@'), '%2b', '+'), '%27', ''''), 'UTF8'))) THEN
            words := replace(words, address, '(erased)');
        END IF;
    END LOOP;
    RETURN words;
END
$$;
CREATE FUNCTION public.give_credit(e jsonb) RETURNS void
    LANGUAGE sql
    AS $$ INSERT INTO public.credit VALUES (e->>'event_id') $$;
CREATE TABLE hookledger.alert_messages (
    id bigint NOT NULL,
    receiver text NOT NULL,
    alert_id bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL,
    destination text NOT NULL,
    replay_id bigint NOT NULL,
    gap_id bigint NOT NULL,
    text text NOT NULL,
    raised_at timestamp with time zone NOT NULL,
    cleared_at timestamp with time zone,
    send_at timestamp with time zone DEFAULT now() NOT NULL,
    tries integer DEFAULT 0 NOT NULL,
    unsent text DEFAULT ''::text NOT NULL
);
ALTER TABLE hookledger.alert_messages ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.alert_messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.alert_watch (
    one boolean DEFAULT true NOT NULL,
    watcher text NOT NULL,
    lease_until timestamp with time zone NOT NULL,
    CONSTRAINT alert_watch_one_check CHECK (one)
);
CREATE TABLE hookledger.alerts (
    id bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL,
    text text NOT NULL,
    all_clear text NOT NULL,
    path text DEFAULT ''::text NOT NULL,
    raised_at timestamp with time zone NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    cleared_at timestamp with time zone,
    announced boolean DEFAULT false NOT NULL,
    send_at timestamp with time zone DEFAULT now() NOT NULL,
    tries integer DEFAULT 0 NOT NULL,
    unsent text DEFAULT ''::text NOT NULL,
    destination text DEFAULT ''::text NOT NULL,
    replay_id bigint DEFAULT 0 NOT NULL,
    gap_id bigint DEFAULT 0 NOT NULL,
    told text[] DEFAULT '{}'::text[] NOT NULL
)
WITH (fillfactor='50');
ALTER TABLE hookledger.alerts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.attempts (
    event_id bigint NOT NULL,
    delivery_id bigint NOT NULL,
    token bigint NOT NULL,
    started_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone NOT NULL,
    replay_id bigint,
    number integer NOT NULL,
    http_status integer,
    stale boolean NOT NULL,
    probe boolean NOT NULL,
    step text NOT NULL,
    result text NOT NULL,
    worker text NOT NULL,
    error text NOT NULL,
    reply text,
    repeated boolean DEFAULT false NOT NULL,
    CONSTRAINT attempts_result_check CHECK ((result = ANY ('{ok,error,unknown,lost}'::text[])))
);
CREATE TABLE hookledger.settled (
    event_id bigint NOT NULL,
    id bigint NOT NULL,
    queued_at timestamp with time zone NOT NULL,
    settled_at timestamp with time zone DEFAULT now() NOT NULL,
    replay_id bigint,
    generation integer NOT NULL,
    route text NOT NULL COLLATE pg_catalog."C",
    outcome text NOT NULL,
    skipped text[],
    body_sha256 bytea,
    filtered boolean DEFAULT false NOT NULL,
    http_status smallint,
    token integer,
    started_at timestamp with time zone,
    step text,
    worker text,
    CONSTRAINT settled_outcome_check CHECK ((outcome = ANY ('{delivered,stale,dismissed}'::text[])))
);
CREATE VIEW hookledger.all_attempts AS
 SELECT attempts.event_id,
    attempts.delivery_id,
    attempts.token,
    attempts.started_at,
    attempts.finished_at,
    attempts.replay_id,
    attempts.number,
    attempts.http_status,
    attempts.stale,
    attempts.probe,
    attempts.step,
    attempts.result,
    attempts.worker,
    attempts.error,
    attempts.reply,
    attempts.repeated
   FROM hookledger.attempts
UNION ALL
 SELECT settled.event_id,
    settled.id AS delivery_id,
    (settled.token)::bigint AS token,
    settled.started_at,
    settled.settled_at AS finished_at,
    settled.replay_id,
    1 AS number,
    (settled.http_status)::integer AS http_status,
    false AS stale,
    false AS probe,
    settled.step,
    'ok'::text AS result,
    settled.worker,
    ''::text AS error,
    NULL::text AS reply,
    false AS repeated
   FROM hookledger.settled
  WHERE (settled.token IS NOT NULL);
CREATE TABLE hookledger.packed_facts (
    block bigint NOT NULL,
    is_payment boolean[] NOT NULL,
    owner_terms bigint[] NOT NULL,
    link_terms bigint[] NOT NULL,
    object_terms bigint[] NOT NULL,
    invoice_terms bigint[] NOT NULL,
    facts bytea NOT NULL
);
CREATE TABLE hookledger.packed_until (
    one boolean DEFAULT true NOT NULL,
    last_event bigint DEFAULT 0 NOT NULL,
    done_event bigint DEFAULT 0 NOT NULL,
    done_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    paid_at bigint DEFAULT 0 NOT NULL,
    CONSTRAINT packed_until_one_check CHECK (one)
);
CREATE TABLE hookledger.payment_facts (
    event_id bigint NOT NULL,
    owner_term bigint NOT NULL,
    link_term bigint NOT NULL,
    twin bigint NOT NULL,
    paid_at bigint NOT NULL,
    object_term bigint NOT NULL,
    order_term bigint NOT NULL,
    invoice_term bigint NOT NULL,
    is_payment boolean NOT NULL,
    fact text NOT NULL,
    card_twin bigint DEFAULT 0 NOT NULL,
    packed bytea
);
CREATE VIEW hookledger.all_facts AS
 SELECT payment_facts.event_id,
    payment_facts.owner_term,
    payment_facts.link_term,
    payment_facts.object_term,
    payment_facts.invoice_term,
    payment_facts.is_payment,
    (payment_facts.twin <> 0) AS may_be_paid,
    COALESCE(payment_facts.packed, convert_to(payment_facts.fact, 'UTF8'::name)) AS stored
   FROM hookledger.payment_facts
UNION ALL
 SELECT e.id AS event_id,
    b.owner_terms[((e.id % (100)::bigint) + 1)] AS owner_term,
    b.link_terms[((e.id % (100)::bigint) + 1)] AS link_term,
    COALESCE(b.object_terms[((e.id % (100)::bigint) + 1)], e.entity_term, (0)::bigint) AS object_term,
    b.invoice_terms[((e.id % (100)::bigint) + 1)] AS invoice_term,
    b.is_payment[((e.id % (100)::bigint) + 1)] AS is_payment,
    b.is_payment[((e.id % (100)::bigint) + 1)] AS may_be_paid,
    b.facts AS stored
   FROM hookledger.events e,
    LATERAL ( SELECT p.block,
            p.is_payment,
            p.owner_terms,
            p.link_terms,
            p.object_terms,
            p.invoice_terms,
            p.facts
           FROM hookledger.packed_facts p
          WHERE (p.block = (e.id / 100))
         OFFSET 0) b
  WHERE ((e.id <= ( SELECT u.last_event
           FROM hookledger.packed_until u
          WHERE u.one)) AND (b.is_payment[((e.id % (100)::bigint) + 1)] IS NOT NULL));
CREATE TABLE hookledger.archive_blanks (
    object text NOT NULL,
    byte_offset bigint NOT NULL,
    byte_length bigint NOT NULL
);
CREATE TABLE hookledger.archived_bodies (
    event_id bigint NOT NULL,
    byte_offset bigint NOT NULL,
    byte_length bigint NOT NULL,
    sha256 bytea NOT NULL,
    object text NOT NULL
);
CREATE TABLE hookledger.audit_log (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    target text DEFAULT ''::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    event_id bigint
);
ALTER TABLE hookledger.audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.bodies (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
)
PARTITION BY RANGE (received_at);
ALTER TABLE ONLY hookledger.bodies ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2026_11 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2026_11 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2026_11 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2026_11 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2026_11 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2026_11 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2026_11 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2026_12 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2026_12 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2026_12 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2026_12 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2026_12 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2026_12 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2026_12 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_01 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_01 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_01 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_01 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_01 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_01 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_01 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_02 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_02 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_02 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_02 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_02 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_02 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_02 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_03 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_03 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_03 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_03 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_03 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_03 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_03 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_04 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_04 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_04 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_04 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_04 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_04 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_04 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_05 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_05 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_05 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_05 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_05 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_05 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_05 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_06 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_06 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_06 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_06 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_06 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_06 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_06 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_07 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_07 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_07 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_07 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_07 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_07 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_07 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_08 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_08 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_08 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_08 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_08 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_08 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_08 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_09 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_09 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_09 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_09 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_09 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_09 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_09 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_10 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_10 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_10 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_10 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_10 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_10 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_10 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_11 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_11 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_11 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_11 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_11 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_11 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_11 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_2027_12 (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_2027_12 ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_2027_12 ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_12 ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_12 ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_2027_12 ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_2027_12 ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.bodies_default (
    event_id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    sha256 bytea NOT NULL,
    headers bytea NOT NULL,
    body bytea,
    unpacked_size integer,
    packed bytea
);
ALTER TABLE ONLY hookledger.bodies_default ALTER COLUMN sha256 SET STORAGE PLAIN;
ALTER TABLE ONLY hookledger.bodies_default ALTER COLUMN headers SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_default ALTER COLUMN headers SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_default ALTER COLUMN body SET STORAGE MAIN;
ALTER TABLE ONLY hookledger.bodies_default ALTER COLUMN body SET COMPRESSION lz4;
ALTER TABLE ONLY hookledger.bodies_default ALTER COLUMN packed SET STORAGE MAIN;
CREATE TABLE hookledger.case_backlog (
    before_id bigint NOT NULL,
    last_note_id bigint NOT NULL
);
CREATE TABLE hookledger.case_queue (
    id bigint NOT NULL,
    notable bigint[] NOT NULL,
    ordinary bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    email_terms bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    stale_terms bigint[] DEFAULT '{}'::bigint[] NOT NULL
)
WITH (vacuum_truncate='false');
ALTER TABLE hookledger.case_queue ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.case_queue_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.case_terms (
    term bigint NOT NULL,
    case_id bigint NOT NULL
);
CREATE TABLE hookledger.cases (
    id bigint NOT NULL,
    opened_at timestamp with time zone DEFAULT now() NOT NULL,
    kind text NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    customer text NOT NULL COLLATE pg_catalog."C",
    payments text[] NOT NULL,
    event_id bigint NOT NULL,
    summary text NOT NULL,
    figures text NOT NULL,
    rank smallint NOT NULL,
    urgent_at timestamp with time zone NOT NULL,
    due_by timestamp with time zone,
    review_at timestamp with time zone,
    owner text DEFAULT ''::text NOT NULL,
    closed_at timestamp with time zone,
    closed_by text DEFAULT ''::text NOT NULL,
    resolution text DEFAULT ''::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    CONSTRAINT cases_check CHECK (((closed_at IS NULL) = (resolution = ''::text))),
    CONSTRAINT cases_kind_check CHECK ((kind = ANY ('{double_charge,dispute,refund_failed,not_delivered,billed_after_cancel}'::text[]))),
    CONSTRAINT cases_resolution_check CHECK ((resolution = ANY ('{"",harmless,handled,mended,won,lost}'::text[])))
);
ALTER TABLE hookledger.cases ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.cases_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.conflicts (
    event_id bigint NOT NULL,
    body_sha256 bytea NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    state text DEFAULT 'open'::text NOT NULL,
    found_at timestamp with time zone DEFAULT now() NOT NULL,
    resolved_at timestamp with time zone,
    CONSTRAINT conflicts_check CHECK (((state = 'open'::text) = (resolved_at IS NULL))),
    CONSTRAINT conflicts_state_check CHECK ((state = ANY ('{open,accepted,dismissed}'::text[])))
);
CREATE TABLE hookledger.cookie_keys (
    only_row boolean DEFAULT true NOT NULL,
    signing bytea NOT NULL,
    encryption bytea NOT NULL,
    CONSTRAINT cookie_keys_only_row_check CHECK (only_row)
);
CREATE TABLE hookledger.receipts (
    event_id bigint NOT NULL,
    id bigint NOT NULL,
    received_at timestamp with time zone NOT NULL,
    origin text NOT NULL,
    difference text NOT NULL,
    body_sha256 bytea NOT NULL,
    CONSTRAINT receipts_difference_check CHECK ((difference = ANY ('{identical,formatting,volatile,content}'::text[]))),
    CONSTRAINT receipts_origin_check CHECK ((origin = ANY ('{webhook,pull,import,token}'::text[])))
);
CREATE VIEW hookledger.counted_rows AS
 SELECT all_rows.figure,
    all_rows.at,
    all_rows.event_id,
    all_rows.id,
    all_rows.token,
    all_rows.place,
    all_rows.detail
   FROM ( SELECT 'received'::text AS figure,
            events.received_at AS at,
            events.id AS event_id,
            events.id,
            (0)::bigint AS token,
            ''::text AS place,
            events.origin AS detail,
            true AS counts
           FROM hookledger.events
        UNION ALL
         SELECT 'duplicates'::text AS text,
            receipts.received_at,
            receipts.event_id,
            receipts.id,
            (0)::bigint AS int8,
            ''::text AS text,
            receipts.origin,
            (receipts.difference <> 'content'::text)
           FROM hookledger.receipts
        UNION ALL
         SELECT 'conflicts'::text AS text,
            receipts.received_at,
            receipts.event_id,
            receipts.id,
            (0)::bigint AS int8,
            ''::text AS text,
            receipts.origin,
            (receipts.difference = 'content'::text)
           FROM hookledger.receipts
        UNION ALL
         SELECT 'delivered'::text AS text,
            settled.settled_at,
            settled.event_id,
            settled.id,
            (0)::bigint AS int8,
            (settled.route COLLATE "default") AS route,
            ''::text AS text,
            (settled.outcome = 'delivered'::text)
           FROM hookledger.settled
        UNION ALL
         SELECT 'failed'::text AS text,
            attempts.finished_at,
            attempts.event_id,
            attempts.delivery_id,
            attempts.token,
            attempts.step,
            attempts.error,
            (attempts.result <> 'ok'::text)
           FROM hookledger.attempts) all_rows
  WHERE all_rows.counts;
CREATE SEQUENCE hookledger.delivery_ids
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE hookledger.destinations (
    name text NOT NULL COLLATE pg_catalog."C",
    paused_at timestamp with time zone,
    faults integer DEFAULT 0 NOT NULL,
    failing_since timestamp with time zone,
    cause text DEFAULT ''::text NOT NULL,
    opened_at timestamp with time zone,
    closed_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    probes integer DEFAULT 0 NOT NULL,
    probe_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    next_call_at timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL
)
WITH (fillfactor='20');
CREATE TABLE hookledger.disputes (
    source text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    event_id bigint NOT NULL,
    as_of bigint NOT NULL,
    stage smallint NOT NULL,
    due_by bigint NOT NULL,
    lapses bigint NOT NULL,
    open boolean NOT NULL,
    payment_term bigint NOT NULL,
    purchase_term bigint NOT NULL,
    inquiry boolean DEFAULT false NOT NULL
);
CREATE VIEW hookledger.open_disputes AS
 SELECT disputes.source,
    disputes.tenant,
    disputes.id,
    disputes.event_id,
    disputes.stage,
    disputes.due_by,
    disputes.payment_term,
    disputes.purchase_term
   FROM hookledger.disputes
  WHERE (disputes.open AND ((disputes.lapses = 0) OR ((disputes.lapses)::numeric > (EXTRACT(epoch FROM now()) * (1000000)::numeric))));
CREATE VIEW hookledger.disputed_terms AS
 SELECT DISTINCT d.source,
    d.tenant,
    next.term
   FROM hookledger.open_disputes d,
    LATERAL unnest(ARRAY[d.payment_term, d.purchase_term]) payment(term),
    LATERAL ( SELECT hookledger.events_naming(payment.term, NULL::integer) AS event_id
        UNION
         SELECT d.event_id) found,
    LATERAL ( SELECT e.source,
            e.tenant
           FROM hookledger.events e
          WHERE (e.id = found.event_id)
         OFFSET 0) scope,
    LATERAL ( SELECT unnest(ARRAY[f.owner_term, f.link_term, f.object_term, f.invoice_term]) AS term
           FROM hookledger.all_facts f
          WHERE (f.event_id = found.event_id)) next
  WHERE (((scope.source = d.source) AND (scope.tenant = d.tenant)) AND (next.term <> 0));
CREATE TABLE hookledger.effects (
    key text NOT NULL COLLATE pg_catalog."C",
    event_id bigint NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE hookledger.entity_marks (
    entity_key bytea NOT NULL,
    destination text NOT NULL COLLATE pg_catalog."C",
    sent bigint[] NOT NULL,
    succeeded bigint[]
);
CREATE TABLE hookledger.erased_events (
    event_id bigint NOT NULL,
    erasure_id bigint NOT NULL
);
CREATE TABLE hookledger.erased_people (
    hash bytea NOT NULL,
    erased_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE hookledger.erasures (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE hookledger.erasures ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.erasures_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.search_terms (
    term bigint NOT NULL,
    event_id bigint NOT NULL
);
CREATE VIEW hookledger.event_terms AS
 SELECT search_terms.term,
    search_terms.event_id
   FROM hookledger.search_terms
UNION ALL
 SELECT events.entity_term AS term,
    events.id AS event_id
   FROM hookledger.events
  WHERE (events.entity_term IS NOT NULL);
ALTER TABLE hookledger.events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.gaps (
    id bigint NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    began_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    ongoing boolean NOT NULL,
    tally bigint NOT NULL,
    cause text NOT NULL,
    cleared_at timestamp with time zone,
    dismissed_at timestamp with time zone,
    CONSTRAINT gaps_kind_check CHECK ((kind = ANY (ARRAY['down'::text, 'refused'::text, 'held'::text, 'failing'::text])))
);
ALTER TABLE hookledger.gaps ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.gaps_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.identities (
    kind text NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    in_use boolean NOT NULL,
    target text DEFAULT ''::text NOT NULL,
    CONSTRAINT identities_kind_check CHECK ((kind = ANY (ARRAY['source'::text, 'destination'::text, 'route'::text])))
);
CREATE TABLE hookledger.index_queue (
    id bigint NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL,
    event_ids bigint[] NOT NULL
)
WITH (vacuum_truncate='false');
ALTER TABLE hookledger.index_queue ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.index_queue_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.index_rules (
    source text NOT NULL COLLATE pg_catalog."C",
    rule text NOT NULL,
    version integer NOT NULL,
    held_at timestamp with time zone DEFAULT now() NOT NULL,
    previous_rule text DEFAULT ''::text NOT NULL,
    stale_rules text[] DEFAULT '{}'::text[] NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    before_at timestamp with time zone DEFAULT now() NOT NULL,
    before_id bigint DEFAULT 0 NOT NULL,
    lease_until timestamp with time zone DEFAULT now() NOT NULL,
    total bigint DEFAULT 0 NOT NULL,
    done bigint DEFAULT 0 NOT NULL,
    unread bigint DEFAULT 0 NOT NULL,
    error text DEFAULT ''::text NOT NULL
);
CREATE TABLE hookledger.queue (
    event_id bigint NOT NULL,
    id bigint DEFAULT nextval('hookledger.delivery_ids'::regclass) NOT NULL,
    token bigint DEFAULT 0 NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    moved_at timestamp with time zone DEFAULT now() NOT NULL,
    lease_until timestamp with time zone,
    create_by timestamp with time zone,
    replay_id bigint,
    version bigint NOT NULL,
    generation integer DEFAULT 0 NOT NULL,
    attempt integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    phase smallint NOT NULL,
    versioned boolean NOT NULL,
    active boolean DEFAULT false NOT NULL,
    behind boolean DEFAULT false NOT NULL,
    probe boolean DEFAULT false NOT NULL,
    unreadable boolean DEFAULT false NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL COLLATE pg_catalog."C",
    route text NOT NULL COLLATE pg_catalog."C",
    destination text NOT NULL COLLATE pg_catalog."C",
    done text[] DEFAULT '{}'::text[] NOT NULL,
    skipped text[] DEFAULT '{}'::text[] NOT NULL,
    entity_key bytea,
    body_sha256 bytea,
    worker text DEFAULT ''::text NOT NULL,
    cause text DEFAULT ''::text NOT NULL,
    order_rule smallint DEFAULT 0 NOT NULL,
    include_stale boolean DEFAULT false NOT NULL,
    CONSTRAINT queue_check CHECK (((status = 'processing'::text) = (lease_until IS NOT NULL))),
    CONSTRAINT queue_check1 CHECK (((status <> 'processing'::text) OR (active AND (NOT behind)))),
    CONSTRAINT queue_status_check CHECK ((status = ANY ('{pending,processing,failed,dead}'::text[])))
)
WITH (vacuum_truncate='false', autovacuum_vacuum_scale_factor='0.05');
CREATE VIEW hookledger.latest_unfinished AS
 SELECT q.event_id,
    q.id,
    q.status
   FROM hookledger.queue q
  WHERE ((NOT (EXISTS ( SELECT 1
           FROM hookledger.queue later
          WHERE ((later.event_id = q.event_id) AND (later.id > q.id) AND (later.route = q.route))))) AND (NOT (EXISTS ( SELECT 1
           FROM hookledger.settled later
          WHERE ((later.event_id = q.event_id) AND (later.id > q.id) AND (later.route = q.route))))));
CREATE TABLE hookledger.links (
    hash bytea NOT NULL,
    kind text NOT NULL,
    user_id bigint,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT links_check CHECK (((kind = 'setup'::text) = (user_id IS NULL))),
    CONSTRAINT links_kind_check CHECK ((kind = ANY (ARRAY['setup'::text, 'password'::text, 'sign_in'::text, 'code'::text])))
);
CREATE TABLE hookledger.migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE hookledger.migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME hookledger.migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.names (
    kind text NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    source_id text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    was text DEFAULT ''::text NOT NULL,
    given bigint DEFAULT 0 NOT NULL,
    used_in text DEFAULT ''::text NOT NULL,
    other_id text DEFAULT ''::text NOT NULL COLLATE pg_catalog."C",
    other_used_in text DEFAULT ''::text NOT NULL
);
CREATE TABLE hookledger.notes (
    id bigint NOT NULL,
    written_at timestamp with time zone DEFAULT now() NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    tenant text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    author text NOT NULL,
    text text NOT NULL,
    CONSTRAINT notes_text_check CHECK ((text <> ''::text))
);
ALTER TABLE hookledger.notes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.notes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.order_rules (
    source text NOT NULL COLLATE pg_catalog."C",
    rule text NOT NULL,
    number smallint NOT NULL
);
CREATE TABLE hookledger.outages (
    destination text NOT NULL COLLATE pg_catalog."C",
    began_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    cause text NOT NULL
);
CREATE VIEW hookledger.payment_events AS
 SELECT all_facts.event_id
   FROM hookledger.all_facts
  WHERE all_facts.is_payment;
CREATE TABLE hookledger.processes (
    name text NOT NULL COLLATE pg_catalog."C",
    up_since timestamp with time zone NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    stopped boolean DEFAULT false NOT NULL,
    version text NOT NULL,
    settings_hash text NOT NULL,
    secrets_hash text DEFAULT ''::text NOT NULL,
    stalled text[] DEFAULT '{}'::text[] NOT NULL,
    reads_compact boolean DEFAULT false NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE hookledger.prunes (
    id bigint NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    lease_until timestamp with time zone,
    finished_at timestamp with time zone,
    bodies_before timestamp with time zone NOT NULL,
    payments_before timestamp with time zone NOT NULL,
    bodies bigint DEFAULT 0 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    archived bigint DEFAULT 0 NOT NULL,
    replies bigint DEFAULT 0 NOT NULL,
    months bigint DEFAULT 0 NOT NULL,
    unfinished bigint DEFAULT 0 NOT NULL,
    conflicts bigint DEFAULT 0 NOT NULL,
    disputes bigint DEFAULT 0 NOT NULL,
    unindexed bigint DEFAULT 0 NOT NULL,
    payments bigint DEFAULT 0 NOT NULL,
    damaged bigint DEFAULT 0 NOT NULL,
    scheduled boolean NOT NULL,
    actor text NOT NULL,
    reason text NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    events bigint DEFAULT 0 NOT NULL,
    CONSTRAINT prunes_check CHECK (((finished_at IS NULL) = (lease_until IS NOT NULL)))
);
ALTER TABLE hookledger.prunes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.prunes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE hookledger.receipts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.receipts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.reconciling (
    source text NOT NULL COLLATE pg_catalog."C",
    complete_from timestamp with time zone NOT NULL,
    complete_to timestamp with time zone NOT NULL,
    next_at timestamp with time zone NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    failing_since timestamp with time zone,
    error text DEFAULT ''::text NOT NULL,
    partial_to timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    CONSTRAINT reconciling_check CHECK ((complete_from <= complete_to))
)
WITH (fillfactor='50');
CREATE TABLE hookledger.refusals (
    id bigint NOT NULL,
    refused_at timestamp with time zone NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    asked_for text NOT NULL,
    status integer NOT NULL,
    reason text NOT NULL,
    peer text NOT NULL,
    hint text DEFAULT ''::text NOT NULL
);
ALTER TABLE hookledger.refusals ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.refusals_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.replay_events (
    replay_id bigint NOT NULL,
    "position" bigint NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    event_id bigint,
    state text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    key bytea,
    label text,
    reference text,
    headers bytea,
    body bytea,
    forecast text
);
CREATE TABLE hookledger.replay_types (
    replay_id bigint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    api_version text NOT NULL,
    found bigint NOT NULL,
    taken bigint NOT NULL
);
CREATE TABLE hookledger.replays (
    id bigint NOT NULL,
    kind text NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    window_from timestamp with time zone NOT NULL,
    window_to timestamp with time zone NOT NULL,
    types text[] NOT NULL,
    statuses text[] NOT NULL,
    route text NOT NULL,
    rate double precision NOT NULL,
    dry_run boolean NOT NULL,
    record_only boolean NOT NULL,
    new_key boolean NOT NULL,
    accounts text[] NOT NULL,
    file_name text NOT NULL,
    automatic boolean NOT NULL,
    actor text NOT NULL,
    reason text NOT NULL,
    request_hash bytea,
    preview_id bigint,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    phase text DEFAULT 'listing'::text NOT NULL,
    error text DEFAULT ''::text NOT NULL,
    finished_at timestamp with time zone,
    page_cursor text DEFAULT ''::text NOT NULL,
    listed bigint DEFAULT 0 NOT NULL,
    walked double precision DEFAULT 0 NOT NULL,
    warnings jsonb DEFAULT '[]'::jsonb NOT NULL,
    wait_until timestamp with time zone,
    wait_reason text DEFAULT ''::text NOT NULL,
    limited boolean DEFAULT false NOT NULL,
    delays integer DEFAULT 0 NOT NULL,
    faults integer DEFAULT 0 NOT NULL,
    known bigint DEFAULT 0 NOT NULL,
    waiting bigint DEFAULT 0 NOT NULL,
    queued bigint DEFAULT 0 NOT NULL,
    settled bigint DEFAULT 0 NOT NULL,
    failed bigint DEFAULT 0 NOT NULL,
    recorded bigint DEFAULT 0 NOT NULL,
    untouched bigint DEFAULT 0 NOT NULL,
    bodiless bigint DEFAULT 0 NOT NULL,
    rejected bigint DEFAULT 0 NOT NULL,
    rejections text[] DEFAULT '{}'::text[] NOT NULL,
    speed double precision DEFAULT 0 NOT NULL,
    kept text DEFAULT 'all'::text NOT NULL,
    token bigint DEFAULT 0 NOT NULL,
    lease_until timestamp with time zone DEFAULT '1970-01-01 00:00:00+00'::timestamp with time zone NOT NULL,
    include_stale boolean DEFAULT false NOT NULL,
    routes_hash text DEFAULT ''::text NOT NULL,
    awaits_review boolean DEFAULT false NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL,
    dismissed bigint DEFAULT 0 NOT NULL,
    to_skip bigint DEFAULT 0 NOT NULL,
    unrouted bigint DEFAULT 0 NOT NULL,
    person text DEFAULT ''::text NOT NULL,
    CONSTRAINT replays_check CHECK ((window_from <= window_to)),
    CONSTRAINT replays_check1 CHECK (((state = ANY (ARRAY['running'::text, 'paused'::text])) = (finished_at IS NULL))),
    CONSTRAINT replays_kept_check CHECK ((kept = ANY (ARRAY['all'::text, 'list'::text, 'none'::text]))),
    CONSTRAINT replays_phase_check CHECK ((phase = ANY (ARRAY['listing'::text, 'queueing'::text, 'draining'::text]))),
    CONSTRAINT replays_queued_check CHECK ((queued >= 0)),
    CONSTRAINT replays_rate_check CHECK ((rate >= (0)::double precision)),
    CONSTRAINT replays_state_check CHECK ((state = ANY (ARRAY['running'::text, 'paused'::text, 'done'::text, 'cancelled'::text, 'failed'::text]))),
    CONSTRAINT replays_waiting_check CHECK ((waiting >= 0))
)
WITH (fillfactor='50');
ALTER TABLE hookledger.replays ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.replays_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.sessions (
    hash bytea NOT NULL,
    user_id bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    method text DEFAULT 'password'::text NOT NULL,
    CONSTRAINT sessions_method_check CHECK ((method = ANY (ARRAY['password'::text, 'sso'::text, 'link'::text])))
);
CREATE TABLE hookledger.setting_changes (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    summary text NOT NULL,
    shown json,
    sealed bytea,
    CONSTRAINT setting_changes_kind_check CHECK ((kind = ANY ('{sources,destinations,routes}'::text[])))
);
ALTER TABLE hookledger.setting_changes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.setting_changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.settings_salt (
    only_row boolean DEFAULT true NOT NULL,
    salt bytea NOT NULL,
    CONSTRAINT settings_salt_only_row_check CHECK (only_row)
);
CREATE TABLE hookledger.sign_in_tries (
    key bytea NOT NULL,
    tries integer NOT NULL,
    resets_at timestamp with time zone NOT NULL
);
CREATE TABLE hookledger.sizes (
    day date NOT NULL,
    measured_at timestamp with time zone NOT NULL,
    bytes bigint NOT NULL
);
CREATE TABLE hookledger.sources (
    name text NOT NULL COLLATE pg_catalog."C",
    key_rule text NOT NULL,
    added_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE hookledger.tokens (
    id bigint NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    hash bytea NOT NULL,
    created_by text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone,
    last_used_at timestamp with time zone,
    revoked_at timestamp with time zone,
    CONSTRAINT tokens_role_check CHECK ((role = ANY (ARRAY['support'::text, 'operator'::text, 'admin'::text])))
);
ALTER TABLE hookledger.tokens ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.tokens_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.traffic (
    minutes smallint DEFAULT 1 NOT NULL,
    minute timestamp with time zone NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C",
    received bigint DEFAULT 0 NOT NULL,
    duplicates bigint DEFAULT 0 NOT NULL,
    conflicts bigint DEFAULT 0 NOT NULL,
    unrouted bigint DEFAULT 0 NOT NULL,
    refused bigint DEFAULT 0 NOT NULL,
    bad_signatures bigint DEFAULT 0 NOT NULL,
    delivered bigint DEFAULT 0 NOT NULL,
    failed bigint DEFAULT 0 NOT NULL,
    delay_ms_sum bigint DEFAULT 0 NOT NULL,
    delay_ms_max bigint DEFAULT 0 NOT NULL,
    backlog bigint DEFAULT 0 NOT NULL,
    oldest_wait_ms bigint DEFAULT 0 NOT NULL,
    CONSTRAINT traffic_minutes_check CHECK ((minutes = ANY (ARRAY[1, 15])))
)
WITH (fillfactor='85');
CREATE TABLE hookledger.traffic_log (
    at timestamp with time zone NOT NULL,
    received integer DEFAULT 0 NOT NULL,
    unrouted integer DEFAULT 0 NOT NULL,
    duplicates integer DEFAULT 0 NOT NULL,
    conflicts integer DEFAULT 0 NOT NULL,
    delivered integer DEFAULT 0 NOT NULL,
    failed integer DEFAULT 0 NOT NULL,
    delay_ms_sum bigint DEFAULT 0 NOT NULL,
    delay_ms_max bigint DEFAULT 0 NOT NULL,
    source text NOT NULL COLLATE pg_catalog."C"
)
WITH (vacuum_truncate='false');
CREATE TABLE hookledger.undelivered_payments (
    event_id bigint NOT NULL
);
CREATE VIEW hookledger.unfinished AS
 SELECT q.event_id,
    q.id,
    q.token,
    q.status,
    q.source,
    q.route,
    q.destination,
    q.done,
    q.skipped,
    q.queued_at,
    q.due_at,
    q.moved_at,
    q.replay_id,
    q.generation,
    q.attempt,
    q.failures,
    q.worker,
    q.cause,
    q.unreadable,
    q.entity_key,
    q.body_sha256,
        CASE
            WHEN ((q.status = 'processing'::text) AND ((q.lease_until < now()) OR (NOT (EXISTS ( SELECT 1
               FROM hookledger.processes p
              WHERE ((p.name = q.worker) AND (NOT p.stopped) AND (p.seen_at > (now() - '00:00:15'::interval)))))))) THEN 'worker_gone'::text
            WHEN (q.status = 'processing'::text) THEN 'in_flight'::text
            WHEN q.unreadable THEN 'unreadable'::text
            WHEN (q.status = 'dead'::text) THEN 'dead'::text
            WHEN (q.destination = ANY (ARRAY( SELECT d.name
               FROM hookledger.destinations d
              WHERE (d.paused_at IS NOT NULL)))) THEN 'paused'::text
            WHEN (q.destination = ANY (ARRAY( SELECT d.name
               FROM hookledger.destinations d
              WHERE (d.opened_at IS NOT NULL)))) THEN 'breaker'::text
            WHEN ((q.due_at > now()) AND (q.due_at = q.create_by)) THEN 'awaiting_create'::text
            WHEN (q.due_at > now()) THEN 'retry_later'::text
            WHEN q.behind THEN 'behind'::text
            ELSE 'due'::text
        END AS reason,
        CASE q.status
            WHEN 'processing'::text THEN ((q.lease_until < now()) OR (q.moved_at < ( SELECT (now() - '00:05:00'::interval))))
            WHEN 'dead'::text THEN false
            ELSE (GREATEST(q.due_at, q.moved_at) < ( SELECT (now() - '00:05:00'::interval)))
        END AS stuck
   FROM hookledger.queue q;
CREATE TABLE hookledger.users (
    id bigint NOT NULL,
    email text NOT NULL,
    role text NOT NULL,
    password_hash text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    last_signed_in_at timestamp with time zone,
    disabled_at timestamp with time zone,
    sso_issuer text,
    sso_subject text,
    code_secret text,
    code_draft text,
    code_step bigint DEFAULT 0 NOT NULL,
    recovery_hashes bytea[] DEFAULT '{}'::bytea[] NOT NULL,
    CONSTRAINT users_role_check CHECK ((role = ANY (ARRAY['support'::text, 'operator'::text, 'admin'::text])))
);
ALTER TABLE hookledger.users ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hookledger.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hookledger.watched_terms (
    term bigint NOT NULL
);
CREATE TABLE public.credit (
    event_id text
);
CREATE TABLE public.remembered (
    name text,
    value text
);
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2026_11 FOR VALUES FROM ('2026-11-01 00:00:00+00') TO ('2026-12-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2026_12 FOR VALUES FROM ('2026-12-01 00:00:00+00') TO ('2027-01-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_01 FOR VALUES FROM ('2027-01-01 00:00:00+00') TO ('2027-02-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_02 FOR VALUES FROM ('2027-02-01 00:00:00+00') TO ('2027-03-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_03 FOR VALUES FROM ('2027-03-01 00:00:00+00') TO ('2027-04-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_04 FOR VALUES FROM ('2027-04-01 00:00:00+00') TO ('2027-05-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_05 FOR VALUES FROM ('2027-05-01 00:00:00+00') TO ('2027-06-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_06 FOR VALUES FROM ('2027-06-01 00:00:00+00') TO ('2027-07-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_07 FOR VALUES FROM ('2027-07-01 00:00:00+00') TO ('2027-08-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_08 FOR VALUES FROM ('2027-08-01 00:00:00+00') TO ('2027-09-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_09 FOR VALUES FROM ('2027-09-01 00:00:00+00') TO ('2027-10-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_10 FOR VALUES FROM ('2027-10-01 00:00:00+00') TO ('2027-11-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_11 FOR VALUES FROM ('2027-11-01 00:00:00+00') TO ('2027-12-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_2027_12 FOR VALUES FROM ('2027-12-01 00:00:00+00') TO ('2028-01-01 00:00:00+00');
ALTER TABLE ONLY hookledger.bodies ATTACH PARTITION hookledger.bodies_default DEFAULT;
INSERT INTO hookledger.alert_watch VALUES (true, '', '1970-01-01 00:00:00+00');
INSERT INTO hookledger.attempts VALUES (1, 1, 1, '2026-12-31 22:30:27.613612+00', '2026-12-31 22:30:27.633233+00', NULL, 1, NULL, false, false, 'credit', 'ok', 'vm-23584-7ly7', '', NULL, false);
INSERT INTO hookledger.attempts VALUES (2, 2, 1, '2026-12-31 22:30:27.61806+00', '2026-12-31 22:30:27.635896+00', NULL, 1, NULL, false, false, 'credit', 'ok', 'vm-23584-7ly7', '', NULL, false);
INSERT INTO hookledger.attempts VALUES (3, 3, 1, '2026-12-31 22:30:27.619011+00', '2026-12-31 22:30:27.646485+00', NULL, 1, NULL, false, false, 'credit', 'ok', 'vm-23584-7ly7', '', NULL, false);
INSERT INTO hookledger.attempts VALUES (4, 4, 1, '2026-12-31 22:30:27.620511+00', '2026-12-31 22:30:27.649456+00', NULL, 1, NULL, false, false, 'credit', 'ok', 'vm-23584-7ly7', '', NULL, false);
INSERT INTO hookledger.attempts VALUES (3, 3, 3, '2026-12-31 22:30:27.649923+00', '2026-12-31 22:30:27.655435+00', NULL, 1, 404, false, false, 'app', 'error', 'vm-23584-7ly7', 'HTTP 404 Not Found', 'no such order
', false);
INSERT INTO hookledger.attempts VALUES (3, 3, 6, '2026-12-31 22:30:27.819679+00', '2026-12-31 22:30:27.82085+00', 1, 2, 404, false, false, 'app', 'error', 'vm-23584-7ly7', 'HTTP 404 Not Found', 'no such order
', false);
INSERT INTO hookledger.attempts VALUES (6, 5, 1, '2026-12-31 22:30:27.948503+00', '2026-12-31 22:30:27.949835+00', NULL, 1, NULL, false, false, 'credit', 'ok', 'vm-23584-7ly7', '', NULL, false);
INSERT INTO hookledger.audit_log OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-31 22:30:27.706275+00', 'command line', 'user.add', 'admin@example.com', '', 'as admin', NULL);
INSERT INTO hookledger.audit_log OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-31 22:30:27.70802+00', 'command line', 'token.add', 'token:admin-1798756227707997452', '', 'as admin', NULL);
INSERT INTO hookledger.audit_log OVERRIDING SYSTEM VALUE VALUES (3, '2026-12-31 22:30:27.711948+00', 'admin@example.com', 'replay.start', 'replay 1', 'before the upgrade', 'ledger replay of in from 2026-12-31T22:30:27Z to 2026-12-31T22:30:27Z, failed, dead', NULL);
INSERT INTO hookledger.audit_log OVERRIDING SYSTEM VALUE VALUES (4, '2026-12-31 22:30:27.946061+00', 'admin@example.com', 'destination.pause', 'app', 'upgrading', '', NULL);
INSERT INTO hookledger.audit_log OVERRIDING SYSTEM VALUE VALUES (5, '2026-12-31 22:30:28.192392+00', 'admin@example.com', 'customer.note', 'in cus_paid', 'Called about this', '', NULL);
INSERT INTO hookledger.bodies_2026_12 VALUES (1, '2026-12-31 22:30:27.609918+00', '\x27b2177ad5f296ecb23f7a7a5909776618fa244ad174155421ea89a1de6b1c10', '\x', NULL, 361, '\x013ee9022e500044476f2d687474702d636c69656e742f312e317a9d001e14271470616964222c4d764675021e19273464223a313739303030303030302c7d120c747275654ec8251c6964223a2263685f0d60146f626a65637415625e580026410a0c22637573113d28616d6f756e74223a34393036fc25087573642ef126792c002c09d80d9e26dc0a09ae42300c007b1e720b542270616964406578616d706c652e636f6d227d7d7d7d');
INSERT INTO hookledger.bodies_2026_12 VALUES (2, '2026-12-31 22:30:27.615383+00', '\xc26f1a335d2fac564a55a0551af38064a7e894659bcaa838f1dce3399bc703b1', '\x', NULL, 142, '\x013e8e012e500044476f2d687474702d636c69656e742f312e317a9d00340a7b20227a223a312e35302c20201620272061776b77617264222c2ef30210747275652c5197682270696e67222c20226e6f7465223a225c7530303030ff227d0d0a');
INSERT INTO hookledger.bodies_2026_12 VALUES (3, '2026-12-31 22:30:27.617903+00', '\x16c46775ab0a6177e4d4801f4cd26ae18b32311f17eabcf1344b9ffe0cfde7a9', '\x', NULL, 360, '\x013ee8022e500044476f2d687474702d636c69656e742f312e317a9d001e14271464656164222c4d764675021e19273464223a313739303030303030302c7d120c747275654ec8251c6964223a2263685f0d60146f626a65637415625e580026410a0c22637573113d24616d6f756e74223a313036fb25087573642ef026792b002c1a0d08099d26db0a0910422f0c007b1e710b542264656164406578616d706c652e636f6d227d7d7d7d');
INSERT INTO hookledger.bodies_2026_12 VALUES (4, '2026-12-31 22:30:27.620033+00', '\xd6303148a686ce691ffe1ed3be2a5035332e4ed615b49aae791affddeefe7c68', '\x', NULL, 178, '\x013eb2012e500044476f2d687474702d636c69656e742f312e317a9d001e14275c6e65776572222c2274797065223a22637573746f6d65722e2ec5122ab125220f0a0c3230302c7d190c747275654ecf250ea52705001031227d7d7d');
INSERT INTO hookledger.bodies_2026_12 VALUES (1, '2026-12-31 22:30:27.609918+00', '\x00dfa21940333ca143823a77065ef3113b95328c4a57214b0312992b28cbb075', '\x', NULL, 361, '\x013ee9022e500044476f2d687474702d636c69656e742f312e317a9d001e14271470616964222c4d764675021e19273464223a313739303030303030302c7d120c747275654ec8251c6964223a2263685f0d60146f626a65637415625e580026410a0c22637573113d28616d6f756e74223a39393036fc25087573642ef126792c002c09d80d9e26dc0a09ae42300c007b1e720b542270616964406578616d706c652e636f6d227d7d7d7d');
INSERT INTO hookledger.bodies_2026_12 VALUES (6, '2026-12-31 22:30:27.94768+00', '\xc2558726ffcf748b93f47a1ab77bbdc64ac1982b01db83959586300401cfe98a', '\x', NULL, 372, '\x013ef402767e00326f0070476f2d687474702d636c69656e742f312e310a7b226964223a227761691ac5281474797065223a4678021e1c273464223a313739303030303030302c7d150c747275654ecb251c6964223a2263685f1963146f626a65637415655e5b0026470a0c226375731d4024616d6f756e74223a3230360426087573642ef9267934002c1a160809a326e40a091042380c007b1e7a0b311740406578616d706c652e636f6d227d7d7d7d');
INSERT INTO hookledger.case_backlog VALUES (0, 0);
INSERT INTO hookledger.case_queue OVERRIDING SYSTEM VALUE VALUES (2, '{}', '{6}', '{-7393350883283651022}', '{}');
INSERT INTO hookledger.conflicts VALUES (1, '\x00dfa21940333ca143823a77065ef3113b95328c4a57214b0312992b28cbb075', 'in', 'open', '2026-12-31 22:30:27.643474+00', NULL);
INSERT INTO hookledger.cookie_keys VALUES (true, '\x45ae6d3cfd2367f92a1e1291e6893eea13beff5b2d506634b57cfe73e4bf45c9751c6c41f68733f8184d9dcac7835d724de427ebd068dc7949c595d23ae67721', '\x862adefe88d62e5ec7073e1bc9e12c8bfbff32a1792c831ca3e2c6fdecd45be6');
INSERT INTO hookledger.destinations VALUES ('credit', NULL, 0, NULL, '', NULL, '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', '1970-01-01 00:00:00+00');
INSERT INTO hookledger.destinations VALUES ('app', '2026-12-31 22:30:27.946061+00', 0, NULL, '', NULL, '1970-01-01 00:00:00+00', 0, '1970-01-01 00:00:00+00', '1970-01-01 00:00:00+00');
INSERT INTO hookledger.effects VALUES ('hl_460ead5e4da84fedec26c1ac7bae01ab', 1, '2026-12-31 22:30:27.627262+00');
INSERT INTO hookledger.effects VALUES ('hl_c84a6b26e05cba33881ad90216282a3f', 2, '2026-12-31 22:30:27.629703+00');
INSERT INTO hookledger.effects VALUES ('hl_4299866e9864fef288a6208c15b40785', 3, '2026-12-31 22:30:27.633837+00');
INSERT INTO hookledger.effects VALUES ('hl_5f37b5834bc910c43cf6ca8252552c33', 4, '2026-12-31 22:30:27.640924+00');
INSERT INTO hookledger.effects VALUES ('hl_73898fdf6002db40336fc289e4507386', 6, '2026-12-31 22:30:27.9495+00');
INSERT INTO hookledger.entity_marks VALUES ('\x2f5b00eb30d998d87646346cdd196624', 'credit', '{1790000000000000000,1,1798756227613612,1}', '{1790000000000000000,1,1798756227613612,1}');
INSERT INTO hookledger.entity_marks VALUES ('\x2f5b00eb30d998d87646346cdd196624', 'app', '{1790000000000000000,1,1798756227637277,1}', '{}');
INSERT INTO hookledger.entity_marks VALUES ('\x983f432059a056dc10995bdab42820be', 'credit', '{1790000000000000000,1,1798756227619011,3}', '{1790000000000000000,1,1798756227619011,3}');
INSERT INTO hookledger.entity_marks VALUES ('\x5636f67892aee66d905bdb45afbc5769', 'credit', '{200000000000,1,1798756227620511,4}', '{200000000000,1,1798756227620511,4}');
INSERT INTO hookledger.entity_marks VALUES ('\x5636f67892aee66d905bdb45afbc5769', 'app', '{200000000000,1,1798756227652821,4}', '{}');
INSERT INTO hookledger.entity_marks VALUES ('\x983f432059a056dc10995bdab42820be', 'app', '{1790000000000000000,1,1798756227819679,3}', NULL);
INSERT INTO hookledger.entity_marks VALUES ('\x948afe574f52900d508dad3c15a25d75', 'credit', '{1790000000000000000,1,1798756227948503,6}', '{1790000000000000000,1,1798756227948503,6}');
INSERT INTO hookledger.events OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-31 22:30:27.609918+00', 7938625112076816965, 1790000000000000000, 1, true, '\x268ad70eb5bc473774d966dceb1e8d560bbf44c688a7bf0d', 'in', '', 'paid', 'charge.succeeded', 'ch_paid', 'webhook', 'routed', '', '', '\x27b2177ad5f296ecb23f7a7a5909776618fa244ad174155421ea89a1de6b1c10', '\xc8478fb045c70d90c8478fb045c70d900d47db5106d7e60fef46db3751d8e999', NULL, 0, NULL);
INSERT INTO hookledger.events OVERRIDING SYSTEM VALUE VALUES (2, '2026-12-31 22:30:27.615383+00', NULL, NULL, 1, false, '\x8ee41686ee6344982e829a67173231455803397a8e995252', 'in', '', 'awkward', 'ping', '', 'webhook', 'routed', '', '', '\xc26f1a335d2fac564a55a0551af38064a7e894659bcaa838f1dce3399bc703b1', '\x0e871303f72c4ff90e871303f72c4ff91b26f061f1e12134ef46db3751d8e999', NULL, 0, NULL);
INSERT INTO hookledger.events OVERRIDING SYSTEM VALUE VALUES (3, '2026-12-31 22:30:27.617903+00', 36432343784507191, 1790000000000000000, 1, true, '\x28a3a5e81d1e89f09b011bc42eab88ae445deb0bf1a28645', 'in', '', 'dead', 'charge.succeeded', 'ch_dead', 'webhook', 'routed', '', '', '\x16c46775ab0a6177e4d4801f4cd26ae18b32311f17eabcf1344b9ffe0cfde7a9', '\x0326383cde8f1ff70326383cde8f1ff72cf6f2f39a12bc2def46db3751d8e999', NULL, 0, NULL);
INSERT INTO hookledger.events OVERRIDING SYSTEM VALUE VALUES (4, '2026-12-31 22:30:27.620033+00', 1414261111587435841, 200000000000, 1, true, '\x804f51f71254c4089f89bbbdcba11386a110e56b9608b31b', 'in', '', 'newer', 'customer.subscription.updated', 'sub_1', 'webhook', 'routed', '', '', '\xd6303148a686ce691ffe1ed3be2a5035332e4ed615b49aae791affddeefe7c68', '\xc652fff7d5b3aabfc652fff7d5b3aabff35cf748a971219fef46db3751d8e999', NULL, 0, NULL);
INSERT INTO hookledger.events OVERRIDING SYSTEM VALUE VALUES (6, '2026-12-31 22:30:27.94768+00', -8162740813299852849, 1790000000000000000, 1, true, '\x80cfa3e7f28dde4de7f25b73aa7dedf07fecc8992ea3842c', 'in', '', 'waiting', 'charge.succeeded', 'ch_waiting', 'webhook', 'routed', '', '', '\xc2558726ffcf748b93f47a1ab77bbdc64ac1982b01db83959586300401cfe98a', '\x6a31b4dac3b13ade6a31b4dac3b13ade854d77f85718657def46db3751d8e999', NULL, 0, NULL);
INSERT INTO hookledger.identities VALUES ('source', 'in', 'in', true, '');
INSERT INTO hookledger.identities VALUES ('destination', 'app', 'app', true, 'fb62bb98d6d095f71e60e009eb401763');
INSERT INTO hookledger.identities VALUES ('destination', 'credit', 'credit', true, '0e3705fb1e37922802caa06bb4aeb9b0');
INSERT INTO hookledger.identities VALUES ('route', 'main', 'main', true, '');
INSERT INTO hookledger.index_rules VALUES ('in', '{"version":3,"provider":"stripe"}', 3, '2026-12-31 22:30:27.565564+00', '', '{}', '2026-12-31 22:30:27.569288+00', '2026-12-31 22:30:27.565564+00', '2026-12-31 22:30:27.565564+00', 9223372036854775807, '2026-12-31 22:30:27.565564+00', 0, 0, 0, '');
INSERT INTO hookledger.migrations VALUES (1, 0, true, '2026-12-31 22:30:27.136885');
INSERT INTO hookledger.migrations VALUES (2, 1, true, '2026-12-31 22:30:27.141229');
INSERT INTO hookledger.migrations VALUES (3, 2, true, '2026-12-31 22:30:27.19675');
INSERT INTO hookledger.migrations VALUES (4, 3, true, '2026-12-31 22:30:27.215271');
INSERT INTO hookledger.migrations VALUES (5, 4, true, '2026-12-31 22:30:27.222944');
INSERT INTO hookledger.migrations VALUES (6, 5, true, '2026-12-31 22:30:27.234767');
INSERT INTO hookledger.migrations VALUES (7, 6, true, '2026-12-31 22:30:27.238134');
INSERT INTO hookledger.migrations VALUES (8, 7, true, '2026-12-31 22:30:27.242817');
INSERT INTO hookledger.migrations VALUES (9, 8, true, '2026-12-31 22:30:27.254');
INSERT INTO hookledger.migrations VALUES (10, 9, true, '2026-12-31 22:30:27.255743');
INSERT INTO hookledger.migrations VALUES (11, 10, true, '2026-12-31 22:30:27.256758');
INSERT INTO hookledger.migrations VALUES (12, 11, true, '2026-12-31 22:30:27.263176');
INSERT INTO hookledger.migrations VALUES (13, 12, true, '2026-12-31 22:30:27.263253');
INSERT INTO hookledger.migrations VALUES (14, 13, true, '2026-12-31 22:30:27.263657');
INSERT INTO hookledger.migrations VALUES (15, 14, true, '2026-12-31 22:30:27.27849');
INSERT INTO hookledger.migrations VALUES (16, 15, true, '2026-12-31 22:30:27.278568');
INSERT INTO hookledger.migrations VALUES (17, 16, true, '2026-12-31 22:30:27.280162');
INSERT INTO hookledger.migrations VALUES (18, 17, true, '2026-12-31 22:30:27.280583');
INSERT INTO hookledger.migrations VALUES (19, 18, true, '2026-12-31 22:30:27.282682');
INSERT INTO hookledger.migrations VALUES (20, 19, true, '2026-12-31 22:30:27.287172');
INSERT INTO hookledger.migrations VALUES (21, 20, true, '2026-12-31 22:30:27.288993');
INSERT INTO hookledger.migrations VALUES (22, 21, true, '2026-12-31 22:30:27.290995');
INSERT INTO hookledger.migrations VALUES (23, 22, true, '2026-12-31 22:30:27.300439');
INSERT INTO hookledger.migrations VALUES (24, 23, true, '2026-12-31 22:30:27.300526');
INSERT INTO hookledger.migrations VALUES (25, 24, true, '2026-12-31 22:30:27.308121');
INSERT INTO hookledger.migrations VALUES (26, 25, true, '2026-12-31 22:30:27.312214');
INSERT INTO hookledger.names VALUES ('source', 'in', '', 'in', '', 1, 'bc6763008f89be95a726df4c', '', '');
INSERT INTO hookledger.names VALUES ('destination', 'app', '', 'app', '', 1, 'bc6763008f89be95a726df4c', '', '');
INSERT INTO hookledger.names VALUES ('destination', 'credit', '', 'credit', '', 2, 'bc6763008f89be95a726df4c', '', '');
INSERT INTO hookledger.names VALUES ('route', 'main', 'in', 'main', '', 1, 'bc6763008f89be95a726df4c', '', '');
INSERT INTO hookledger.notes OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-31 22:30:28.192392+00', 'in', '', 'cus_paid', 'admin@example.com', 'Called about this');
INSERT INTO hookledger.order_rules VALUES ('in', 'provider stripe, entity default, version default', 0);
INSERT INTO hookledger.packed_until VALUES (true, 0, 0, '1970-01-01 00:00:00+00', 0);
INSERT INTO hookledger.payment_facts VALUES (1, -5658587864763576545, 0, -2564417328189762532, 1790000000000000, 7938625112076816965, 0, 0, true, '', 0, '\x019f02066368617267650763685f706169640470616964086375735f706169641070616964406578616d706c652e636f6d03555344078080afa2dbffad068080afa2dbffad06a0e83b0000');
INSERT INTO hookledger.payment_facts VALUES (3, -8564138903111334155, 0, 590910128549821366, 1790000000000000, 36432343784507191, 0, 0, true, '', 0, '\x019f02066368617267650763685f646561640470616964086375735f646561641064656164406578616d706c652e636f6d03555344078080afa2dbffad068080afa2dbffad06a09c010000');
INSERT INTO hookledger.payment_facts VALUES (6, 1530276776489402122, 0, 5401394965524067816, 1790000000000000, -8162740813299852849, 0, 0, true, '', 0, '\x019f02066368617267650a63685f77616974696e6704706169640b6375735f77616974696e671377616974696e67406578616d706c652e636f6d03555344078080afa2dbffad068080afa2dbffad06c0b8020000');
INSERT INTO hookledger.processes VALUES ('vm-23584-7ly7', '2026-12-31 22:30:27.554684+00', '2026-12-31 22:30:28.19684+00', true, 'devel', 'bc6763008f89be95', 'a726df4c', '{}', true);
INSERT INTO hookledger.prunes OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-31 22:30:27.563505+00', NULL, '2026-12-31 22:30:27.645962+00', '1927-01-25 22:30:27.557885+00', '1927-01-25 22:30:27.557885+00', 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, true, 'hookledger', '', '', 0);
INSERT INTO hookledger.queue VALUES (3, 3, 7, '2026-12-31 22:30:27.617903+00', '2026-12-31 22:30:27.820732+00', '2026-12-31 22:30:27.820732+00', NULL, NULL, 1, 1790000000000000000, 0, 2, 1, 1, true, false, false, false, false, 'dead', 'in', 'main', 'app', '{credit}', '{}', '\x983f432059a056dc10995bdab42820be', NULL, 'vm-23584-7ly7', 'HTTP 404 Not Found', 0, false);
INSERT INTO hookledger.queue VALUES (6, 5, 2, '2026-12-31 22:30:27.94768+00', '2026-12-31 22:30:27.94768+00', '2026-12-31 22:30:27.9495+00', NULL, NULL, NULL, 1790000000000000000, 0, 0, 0, 1, true, false, false, false, false, 'pending', 'in', 'main', 'app', '{credit}', '{}', '\x948afe574f52900d508dad3c15a25d75', NULL, 'vm-23584-7ly7', '', 0, false);
INSERT INTO hookledger.receipts OVERRIDING SYSTEM VALUE VALUES (1, 1, '2026-12-31 22:30:27.643474+00', 'webhook', 'content', '\x00dfa21940333ca143823a77065ef3113b95328c4a57214b0312992b28cbb075');
INSERT INTO hookledger.replay_events VALUES (1, 3, '2026-12-31 22:30:27.617903+00', 3, 'failed', 'charge.succeeded', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO hookledger.replay_types VALUES (1, 'charge.succeeded', '', 1, 1);
INSERT INTO hookledger.replays OVERRIDING SYSTEM VALUE VALUES (1, 'ledger', 'in', '2026-12-31 22:30:27.609918+00', '2026-12-31 22:30:27.711862+00', '{}', '{failed,dead}', '', 0, false, false, false, '{}', '', false, 'admin@example.com', 'before the upgrade', '\x9c03dc8e4da089db182b7a191225d24c74799739c8b3f637e2340108b2aeb63c', NULL, '2026-12-31 22:30:27.711948+00', 'done', 'draining', '', '2026-12-31 22:30:27.891634+00', '', 0, 1, '[]', NULL, '', false, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, '{}', 4, 'all', 1, '2026-12-31 22:30:27.892082+00', false, '', false, 0, 0, 0, 0, '');
INSERT INTO hookledger.search_terms VALUES (7558730262163910177, 1);
INSERT INTO hookledger.search_terms VALUES (-8564138903111334155, 3);
INSERT INTO hookledger.search_terms VALUES (-5658587864763576545, 1);
INSERT INTO hookledger.search_terms VALUES (-3339799611590955005, 3);
INSERT INTO hookledger.search_terms VALUES (-1997476437706786290, 1);
INSERT INTO hookledger.search_terms VALUES (-7393350883283651022, 6);
INSERT INTO hookledger.search_terms VALUES (1530276776489402122, 6);
INSERT INTO hookledger.settings_salt VALUES (true, '\xf2a83610b464406daf9c94de1015e08e');
INSERT INTO hookledger.settled VALUES (1, 1, '2026-12-31 22:30:27.609918+00', '2026-12-31 22:30:27.640756+00', NULL, 0, 'main', 'delivered', NULL, NULL, false, 200, 3, '2026-12-31 22:30:27.637277+00', 'app', 'vm-23584-7ly7');
INSERT INTO hookledger.settled VALUES (2, 2, '2026-12-31 22:30:27.615383+00', '2026-12-31 22:30:27.640756+00', NULL, 0, 'main', 'delivered', NULL, NULL, false, 200, 3, '2026-12-31 22:30:27.637277+00', 'app', 'vm-23584-7ly7');
INSERT INTO hookledger.settled VALUES (4, 4, '2026-12-31 22:30:27.620033+00', '2026-12-31 22:30:27.658112+00', NULL, 0, 'main', 'delivered', NULL, NULL, false, 200, 3, '2026-12-31 22:30:27.652821+00', 'app', 'vm-23584-7ly7');
INSERT INTO hookledger.sizes VALUES ('2026-12-31', '2026-12-31 22:30:27.654042+00', 2064384);
INSERT INTO hookledger.sources VALUES ('in', 'provider stripe, event_id default, tenant default', '2026-12-31 22:30:27.541914+00');
INSERT INTO hookledger.tokens OVERRIDING SYSTEM VALUE VALUES (1, 'admin-1798756227707997452', 'admin', '\x5d27a22646ab78917b3d37299fb8432dc6a19957ccddc7ec5f6f34ac3e2b7dc9', 'command line', '2026-12-31 22:30:27.70802+00', NULL, NULL, NULL);
INSERT INTO hookledger.traffic VALUES (1, '2026-12-31 22:30:00+00', 'in', 5, 0, 1, 0, 0, 0, 3, 2, 94, 38, 0, 0);
INSERT INTO hookledger.traffic VALUES (15, '2026-12-31 22:30:00+00', 'in', 5, 0, 1, 0, 0, 0, 3, 2, 94, 38, 0, 0);
INSERT INTO hookledger.users OVERRIDING SYSTEM VALUE VALUES (1, 'admin@example.com', 'admin', '$argon2id$v=19$m=19456,t=2,p=1$K+2lsHc691J3EXfq34TmCg$tnR4CXPDeAmVcXvIQDGH2urvVtmm1VZi6YtkoL5FoYA', '2026-12-31 22:30:27.706275+00', NULL, NULL, NULL, NULL, NULL, NULL, 0, '{}');
INSERT INTO public.credit VALUES ('paid');
INSERT INTO public.credit VALUES ('awkward');
INSERT INTO public.credit VALUES ('dead');
INSERT INTO public.credit VALUES ('newer');
INSERT INTO public.credit VALUES ('waiting');
INSERT INTO public.remembered VALUES ('token', 'hl_HHFUBJVKT3FSSHTNRURRUWAVKJ');
INSERT INTO public.remembered VALUES ('awkward', 'hl_e415112d507eae1acd22d9ffd9b41319');
INSERT INTO public.remembered VALUES ('paid', 'hl_ad0c1aff1b9c53f5735b517101c6b7d6');
INSERT INTO public.remembered VALUES ('dead', 'hl_6080c03710f50446b2818e651b2a707e');
INSERT INTO public.remembered VALUES ('newer', 'hl_d3ac230e9643ff621236c7d135e1bb37');
SELECT pg_catalog.setval('hookledger.alert_messages_id_seq', 1, false);
SELECT pg_catalog.setval('hookledger.alerts_id_seq', 1, false);
SELECT pg_catalog.setval('hookledger.audit_log_id_seq', 5, true);
SELECT pg_catalog.setval('hookledger.case_queue_id_seq', 2, true);
SELECT pg_catalog.setval('hookledger.cases_id_seq', 1, false);
SELECT pg_catalog.setval('hookledger.delivery_ids', 5, true);
SELECT pg_catalog.setval('hookledger.erasures_id_seq', 1, false);
SELECT pg_catalog.setval('hookledger.events_id_seq', 6, true);
SELECT pg_catalog.setval('hookledger.gaps_id_seq', 1, false);
SELECT pg_catalog.setval('hookledger.index_queue_id_seq', 5, true);
SELECT pg_catalog.setval('hookledger.migrations_id_seq', 26, true);
SELECT pg_catalog.setval('hookledger.notes_id_seq', 1, true);
SELECT pg_catalog.setval('hookledger.prunes_id_seq', 1, true);
SELECT pg_catalog.setval('hookledger.receipts_id_seq', 1, true);
SELECT pg_catalog.setval('hookledger.refusals_id_seq', 1, false);
SELECT pg_catalog.setval('hookledger.replays_id_seq', 1, true);
SELECT pg_catalog.setval('hookledger.setting_changes_id_seq', 1, false);
SELECT pg_catalog.setval('hookledger.tokens_id_seq', 1, true);
SELECT pg_catalog.setval('hookledger.users_id_seq', 1, true);
ALTER TABLE ONLY hookledger.alert_messages
    ADD CONSTRAINT alert_messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.alert_watch
    ADD CONSTRAINT alert_watch_pkey PRIMARY KEY (one);
ALTER TABLE ONLY hookledger.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.archive_blanks
    ADD CONSTRAINT archive_blanks_pkey PRIMARY KEY (object, byte_offset);
ALTER TABLE ONLY hookledger.archived_bodies
    ADD CONSTRAINT archived_bodies_pkey PRIMARY KEY (event_id, sha256);
ALTER TABLE ONLY hookledger.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (event_id, delivery_id, token);
ALTER TABLE ONLY hookledger.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.bodies
    ADD CONSTRAINT bodies_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2026_11
    ADD CONSTRAINT bodies_2026_11_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2026_12
    ADD CONSTRAINT bodies_2026_12_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_01
    ADD CONSTRAINT bodies_2027_01_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_02
    ADD CONSTRAINT bodies_2027_02_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_03
    ADD CONSTRAINT bodies_2027_03_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_04
    ADD CONSTRAINT bodies_2027_04_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_05
    ADD CONSTRAINT bodies_2027_05_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_06
    ADD CONSTRAINT bodies_2027_06_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_07
    ADD CONSTRAINT bodies_2027_07_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_08
    ADD CONSTRAINT bodies_2027_08_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_09
    ADD CONSTRAINT bodies_2027_09_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_10
    ADD CONSTRAINT bodies_2027_10_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_11
    ADD CONSTRAINT bodies_2027_11_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_2027_12
    ADD CONSTRAINT bodies_2027_12_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.bodies_default
    ADD CONSTRAINT bodies_default_pkey PRIMARY KEY (event_id, sha256, received_at);
ALTER TABLE ONLY hookledger.case_queue
    ADD CONSTRAINT case_queue_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.case_terms
    ADD CONSTRAINT case_terms_pkey PRIMARY KEY (term, case_id);
ALTER TABLE ONLY hookledger.cases
    ADD CONSTRAINT cases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.conflicts
    ADD CONSTRAINT conflicts_pkey PRIMARY KEY (event_id, body_sha256);
ALTER TABLE ONLY hookledger.cookie_keys
    ADD CONSTRAINT cookie_keys_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY hookledger.destinations
    ADD CONSTRAINT destinations_pkey PRIMARY KEY (name);
ALTER TABLE ONLY hookledger.disputes
    ADD CONSTRAINT disputes_pkey PRIMARY KEY (source, tenant, id);
ALTER TABLE ONLY hookledger.effects
    ADD CONSTRAINT effects_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hookledger.entity_marks
    ADD CONSTRAINT entity_marks_pkey PRIMARY KEY (entity_key, destination);
ALTER TABLE ONLY hookledger.erased_events
    ADD CONSTRAINT erased_events_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY hookledger.erased_people
    ADD CONSTRAINT erased_people_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY hookledger.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.events
    ADD CONSTRAINT events_key_key UNIQUE (key);
ALTER TABLE hookledger.events
    ADD CONSTRAINT events_origin_check CHECK ((origin = ANY ('{webhook,pull,import,token,backfill}'::text[]))) NOT VALID;
ALTER TABLE ONLY hookledger.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.gaps
    ADD CONSTRAINT gaps_kind_subject_began_at_key UNIQUE (kind, subject, began_at);
ALTER TABLE ONLY hookledger.gaps
    ADD CONSTRAINT gaps_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.identities
    ADD CONSTRAINT identities_pkey PRIMARY KEY (kind, id);
ALTER TABLE ONLY hookledger.index_queue
    ADD CONSTRAINT index_queue_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.index_rules
    ADD CONSTRAINT index_rules_pkey PRIMARY KEY (source);
ALTER TABLE ONLY hookledger.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY hookledger.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.names
    ADD CONSTRAINT names_pkey PRIMARY KEY (kind, name, source_id);
ALTER TABLE ONLY hookledger.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.order_rules
    ADD CONSTRAINT order_rules_pkey PRIMARY KEY (source, rule);
ALTER TABLE ONLY hookledger.order_rules
    ADD CONSTRAINT order_rules_source_number_key UNIQUE (source, number);
ALTER TABLE ONLY hookledger.outages
    ADD CONSTRAINT outages_pkey PRIMARY KEY (destination, began_at);
ALTER TABLE ONLY hookledger.packed_facts
    ADD CONSTRAINT packed_facts_pkey PRIMARY KEY (block);
ALTER TABLE ONLY hookledger.packed_terms
    ADD CONSTRAINT packed_terms_pkey PRIMARY KEY (first_term, first_event);
ALTER TABLE ONLY hookledger.packed_until
    ADD CONSTRAINT packed_until_pkey PRIMARY KEY (one);
ALTER TABLE ONLY hookledger.payment_facts
    ADD CONSTRAINT payment_facts_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY hookledger.processes
    ADD CONSTRAINT processes_pkey PRIMARY KEY (name, up_since);
ALTER TABLE ONLY hookledger.prunes
    ADD CONSTRAINT prunes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (event_id, id);
ALTER TABLE ONLY hookledger.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (event_id, id);
ALTER TABLE ONLY hookledger.reconciling
    ADD CONSTRAINT reconciling_pkey PRIMARY KEY (source);
ALTER TABLE ONLY hookledger.refusals
    ADD CONSTRAINT refusals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.replay_events
    ADD CONSTRAINT replay_events_pkey PRIMARY KEY (replay_id, state, occurred_at, "position");
ALTER TABLE hookledger.replay_events
    ADD CONSTRAINT replay_events_state_check CHECK ((state = ANY (ARRAY['known'::text, 'waiting'::text, 'queued'::text, 'settled'::text, 'skipped'::text, 'dismissed'::text, 'failed'::text, 'recorded'::text, 'untouched'::text, 'bodiless'::text]))) NOT VALID;
ALTER TABLE ONLY hookledger.replay_types
    ADD CONSTRAINT replay_types_pkey PRIMARY KEY (replay_id, type, api_version);
ALTER TABLE hookledger.replays
    ADD CONSTRAINT replays_kind_check CHECK ((kind = ANY (ARRAY['ledger'::text, 'provider'::text, 'import'::text, 'backfill'::text]))) NOT VALID;
ALTER TABLE ONLY hookledger.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.replays
    ADD CONSTRAINT replays_preview_id_key UNIQUE (preview_id);
ALTER TABLE ONLY hookledger.search_terms
    ADD CONSTRAINT search_terms_pkey PRIMARY KEY (term, event_id);
ALTER TABLE ONLY hookledger.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY hookledger.setting_changes
    ADD CONSTRAINT setting_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.settings_salt
    ADD CONSTRAINT settings_salt_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY hookledger.settled
    ADD CONSTRAINT settled_pkey PRIMARY KEY (event_id, id);
ALTER TABLE ONLY hookledger.sign_in_tries
    ADD CONSTRAINT sign_in_tries_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hookledger.sizes
    ADD CONSTRAINT sizes_pkey PRIMARY KEY (day);
ALTER TABLE ONLY hookledger.sources
    ADD CONSTRAINT sources_pkey PRIMARY KEY (name);
ALTER TABLE ONLY hookledger.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY hookledger.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.traffic
    ADD CONSTRAINT traffic_pkey PRIMARY KEY (minutes, minute, source);
ALTER TABLE ONLY hookledger.undelivered_payments
    ADD CONSTRAINT undelivered_payments_pkey PRIMARY KEY (event_id);
ALTER TABLE ONLY hookledger.users
    ADD CONSTRAINT users_email_key UNIQUE (email);
ALTER TABLE ONLY hookledger.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hookledger.users
    ADD CONSTRAINT users_sso_issuer_sso_subject_key UNIQUE (sso_issuer, sso_subject);
ALTER TABLE ONLY hookledger.watched_terms
    ADD CONSTRAINT watched_terms_pkey PRIMARY KEY (term);
CREATE UNIQUE INDEX alerts_one_per_cause ON hookledger.alerts USING btree (kind, subject) WHERE (cleared_at IS NULL);
CREATE INDEX attempts_failed ON hookledger.attempts USING btree (finished_at) WHERE (result <> 'ok'::text);
CREATE INDEX attempts_with_replies ON hookledger.attempts USING btree (finished_at) WHERE (reply IS NOT NULL);
CREATE INDEX audit_log_by_action ON hookledger.audit_log USING btree (action, id);
CREATE INDEX audit_log_by_actor ON hookledger.audit_log USING btree (actor, id);
CREATE INDEX audit_log_by_event ON hookledger.audit_log USING btree (event_id, id) WHERE (event_id IS NOT NULL);
CREATE INDEX audit_log_by_target ON hookledger.audit_log USING btree (target, id);
CREATE INDEX cases_closed ON hookledger.cases USING btree (closed_at, id) WHERE (closed_at IS NOT NULL);
CREATE INDEX cases_open ON hookledger.cases USING btree (rank, urgent_at, id) WHERE (closed_at IS NULL);
CREATE INDEX cases_to_review ON hookledger.cases USING btree (review_at) WHERE (review_at IS NOT NULL);
CREATE INDEX conflicts_open ON hookledger.conflicts USING btree (event_id) WHERE (state = 'open'::text);
CREATE INDEX conflicts_open_by_source ON hookledger.conflicts USING btree (source) WHERE (state = 'open'::text);
CREATE INDEX disputes_open ON hookledger.disputes USING btree (due_by) WHERE open;
CREATE INDEX events_by_entity ON hookledger.events USING btree (entity_term, id) WHERE (entity_term IS NOT NULL);
CREATE INDEX events_by_hash ON hookledger.events USING btree (substr(COALESCE(first_sha256, body_sha256), 1, 7));
CREATE INDEX events_by_source ON hookledger.events USING btree (source, received_at);
CREATE INDEX events_by_tenant ON hookledger.events USING btree (tenant, received_at, id) WHERE (tenant <> ''::text);
CREATE INDEX events_by_time ON hookledger.events USING btree (received_at);
CREATE INDEX events_by_type ON hookledger.events USING btree (type, received_at);
CREATE INDEX events_recorded ON hookledger.events USING btree (received_at) WHERE (routing = 'recorded'::text);
CREATE INDEX events_unrouted ON hookledger.events USING btree (received_at, id) WHERE (routing = 'unrouted'::text);
CREATE INDEX gaps_by_end ON hookledger.gaps USING btree (ended_at);
CREATE INDEX notes_by_subject ON hookledger.notes USING btree (subject, id);
CREATE INDEX payment_facts_by_card ON hookledger.payment_facts USING btree (card_twin, paid_at) WHERE (card_twin <> 0);
CREATE INDEX payment_facts_by_owner ON hookledger.payment_facts USING btree (owner_term, paid_at) WHERE ((twin <> 0) AND (owner_term <> 0));
CREATE UNIQUE INDEX prunes_one_at_a_time ON hookledger.prunes USING btree ((true)) WHERE (finished_at IS NULL);
CREATE INDEX queue_behind ON hookledger.queue USING btree (entity_key, destination, order_rule, version, phase, id) WHERE behind;
CREATE INDEX queue_dead ON hookledger.queue USING btree (source, destination, event_id) WHERE (status = 'dead'::text);
CREATE INDEX queue_due ON hookledger.queue USING btree (destination, route, ((replay_id IS NOT NULL)), due_at, id) WHERE ((status = ANY (ARRAY['pending'::text, 'failed'::text])) AND (NOT behind));
CREATE INDEX queue_entity_order ON hookledger.queue USING btree (entity_key, destination, order_rule, version, phase, id) WHERE ((status = ANY (ARRAY['pending'::text, 'failed'::text])) AND (entity_key IS NOT NULL));
CREATE INDEX queue_failed ON hookledger.queue USING btree (destination, event_id) WHERE (status = 'failed'::text);
CREATE INDEX queue_failures ON hookledger.queue USING btree (status, event_id) WHERE (status = ANY (ARRAY['failed'::text, 'dead'::text]));
CREATE INDEX queue_leased ON hookledger.queue USING btree (destination) WHERE (status = 'processing'::text);
CREATE UNIQUE INDEX queue_one_per_entity ON hookledger.queue USING btree (entity_key, route) WHERE (active AND (entity_key IS NOT NULL));
CREATE INDEX receipts_conflicting ON hookledger.receipts USING btree (received_at) WHERE (difference = 'content'::text);
CREATE INDEX receipts_duplicate ON hookledger.receipts USING btree (received_at) WHERE (difference <> 'content'::text);
CREATE UNIQUE INDEX replay_events_distinct ON hookledger.replay_events USING btree (replay_id, key) WHERE (key IS NOT NULL);
CREATE INDEX replays_by_source ON hookledger.replays USING btree (source, window_to);
CREATE UNIQUE INDEX replays_one_per_request ON hookledger.replays USING btree (request_hash) WHERE (finished_at IS NULL);
CREATE INDEX sessions_by_user ON hookledger.sessions USING btree (user_id);
CREATE INDEX setting_changes_by_entry ON hookledger.setting_changes USING btree (kind, name, id);
CREATE INDEX settled_delivered ON hookledger.settled USING btree (settled_at) WHERE (outcome = 'delivered'::text);
CREATE INDEX settled_undelivered ON hookledger.settled USING btree (outcome, event_id) WHERE (outcome <> 'delivered'::text);
CREATE INDEX sign_in_tries_by_reset ON hookledger.sign_in_tries USING btree (resets_at);
CREATE UNIQUE INDEX tokens_by_name ON hookledger.tokens USING btree (name) WHERE (revoked_at IS NULL);
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2026_11_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2026_12_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_01_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_02_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_03_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_04_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_05_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_06_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_07_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_08_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_09_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_10_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_11_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_2027_12_pkey;
ALTER INDEX hookledger.bodies_pkey ATTACH PARTITION hookledger.bodies_default_pkey;
ALTER TABLE ONLY hookledger.links
    ADD CONSTRAINT links_user_id_fkey FOREIGN KEY (user_id) REFERENCES hookledger.users(id) ON DELETE CASCADE;
ALTER TABLE ONLY hookledger.names
    ADD CONSTRAINT names_kind_id_fkey FOREIGN KEY (kind, id) REFERENCES hookledger.identities(kind, id);
ALTER TABLE ONLY hookledger.replay_types
    ADD CONSTRAINT replay_types_replay_id_fkey FOREIGN KEY (replay_id) REFERENCES hookledger.replays(id) ON DELETE CASCADE;
ALTER TABLE ONLY hookledger.sessions
    ADD CONSTRAINT sessions_user_id_fkey FOREIGN KEY (user_id) REFERENCES hookledger.users(id) ON DELETE CASCADE;
