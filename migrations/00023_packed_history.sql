-- The search terms and facts of old events, many to a row. A row and its index entries cost more than a term or a fact
-- does, and these are kept for ever. Pruning moves them here. A fact is in one place at a time; a term may be in both.

-- +goose Up
-- One row. Nothing is packed of an event after last_event, or of a payment after paid_at, in Unix microseconds.
-- The latest packing that ran to its end reached done_event, and began at done_at.
CREATE TABLE hookledger.packed_until (
    one        boolean PRIMARY KEY DEFAULT true CHECK (one),
    last_event bigint NOT NULL DEFAULT 0,
    done_event bigint NOT NULL DEFAULT 0,
    done_at    timestamptz NOT NULL DEFAULT 'epoch',
    paid_at    bigint NOT NULL DEFAULT 0
);
INSERT INTO hookledger.packed_until DEFAULT VALUES;

-- Runs of (term, event id) in order, which do not overlap. The key is a run's first pair. Larger ids than an integer holds are not packed.
CREATE TABLE hookledger.packed_terms (
    first_term  bigint NOT NULL,
    first_event bigint NOT NULL,
    terms       bigint[] NOT NULL,
    event_ids   integer[] NOT NULL,
    PRIMARY KEY (first_term, first_event)
);

-- The facts of the events whose id / 100 is block. An event's place in the arrays is id % 100 + 1, and is null without a
-- fact. object_terms is also null where it is the event's entity_term. facts is compressed, and only the program reads it.
CREATE TABLE hookledger.packed_facts (
    block         bigint PRIMARY KEY,
    is_payment    boolean[] NOT NULL,
    owner_terms   bigint[] NOT NULL,
    link_terms    bigint[] NOT NULL,
    object_terms  bigint[] NOT NULL,
    invoice_terms bigint[] NOT NULL,
    facts         bytea NOT NULL
);

-- Every fact, in either form. A packed one's stored is its whole block's. Ask it by event_id alone.
CREATE VIEW hookledger.all_facts AS
SELECT event_id, owner_term, link_term, object_term, invoice_term, is_payment, twin <> 0 AS may_be_paid,
       coalesce(packed, convert_to(fact, 'UTF8')) AS stored
FROM hookledger.payment_facts
UNION ALL
SELECT e.id, b.owner_terms[e.id % 100 + 1], b.link_terms[e.id % 100 + 1], coalesce(b.object_terms[e.id % 100 + 1], e.entity_term, 0),
       b.invoice_terms[e.id % 100 + 1], b.is_payment[e.id % 100 + 1], b.is_payment[e.id % 100 + 1], b.facts
FROM hookledger.events e, LATERAL (SELECT * FROM hookledger.packed_facts p WHERE p.block = e.id / 100 OFFSET 0) b
WHERE e.id <= (SELECT u.last_event FROM hookledger.packed_until u WHERE u.one) AND b.is_payment[e.id % 100 + 1] IS NOT NULL;

CREATE OR REPLACE VIEW hookledger.payment_events AS SELECT event_id FROM hookledger.all_facts WHERE is_payment;

-- The packed events that have a term: the first few above an id, or the last few below one. A null most means all. Each run
-- that begins with the term has it at least once, and only one other run can have any.
CREATE FUNCTION hookledger.first_packed_under(term bigint, above bigint, most integer) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT run.event_ids[n]::bigint FROM (
        (SELECT p.terms, p.event_ids FROM hookledger.packed_terms p WHERE p.first_term = term AND p.first_event > above ORDER BY p.first_event LIMIT most)
        UNION ALL
        (SELECT p.terms, p.event_ids FROM hookledger.packed_terms p WHERE (p.first_term, p.first_event) <= (term, above)
         ORDER BY p.first_term DESC, p.first_event DESC LIMIT 1)
    ) run, unnest(array_positions(run.terms, term)) n
    WHERE run.event_ids[n] > above ORDER BY 1 LIMIT most
$$;

CREATE FUNCTION hookledger.last_packed_under(term bigint, below bigint, most integer) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT run.event_ids[n]::bigint FROM (
        (SELECT p.terms, p.event_ids FROM hookledger.packed_terms p WHERE p.first_term = term AND p.first_event < below ORDER BY p.first_event DESC LIMIT most)
        UNION ALL
        (SELECT p.terms, p.event_ids FROM hookledger.packed_terms p WHERE p.first_term < term ORDER BY p.first_term DESC, p.first_event DESC LIMIT 1)
    ) run, unnest(array_positions(run.terms, term)) n
    WHERE run.event_ids[n] < below ORDER BY 1 DESC LIMIT most
$$;

-- Whoever changes packed_terms holds this first, since a run is replaced whole.
CREATE FUNCTION hookledger.lock_packed_terms() RETURNS void LANGUAGE sql
RETURN pg_advisory_xact_lock('hookledger.packed_terms'::regclass::oid::integer, 0);

-- Takes events out of the runs that begin between two terms.
-- +goose StatementBegin
CREATE FUNCTION hookledger.remove_packed_terms(ids bigint[], lowest bigint, highest bigint) RETURNS void LANGUAGE plpgsql AS $$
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
-- +goose StatementEnd

-- Makes rows again of the run that has a pair, if one has. Rewriting it for each pair that a reindexing removes would cost far more.
-- +goose StatementBegin
CREATE FUNCTION hookledger.unpack_term(term bigint, event bigint) RETURNS void LANGUAGE plpgsql AS $$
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
-- +goose StatementEnd

-- Packs the terms of events up to last_id, in the next stretch of pairs after the given one. It gives that stretch's last
-- pair, or nothing at the end. 160 pairs fill a quarter of a page.
-- +goose StatementBegin
CREATE FUNCTION hookledger.pack_terms(after_term bigint, after_event bigint, last_id bigint, most integer)
RETURNS TABLE (to_term bigint, to_event bigint) LANGUAGE plpgsql AS $$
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
-- +goose StatementEnd
