-- Smaller forms for new rows. No stored row is rewritten, and both forms are read for ever.

-- +goose Up
-- No process writes the smaller forms while one that cannot read them is running.
ALTER TABLE hookledger.processes ADD COLUMN reads_compact boolean NOT NULL DEFAULT false;

-- A row with a null body has its headers and body in packed. unpacked_size is their size together.
ALTER TABLE hookledger.bodies ALTER COLUMN body DROP NOT NULL, ADD COLUMN unpacked_size integer, ADD COLUMN packed bytea;
ALTER TABLE hookledger.bodies ALTER COLUMN packed SET STORAGE MAIN;

-- Where this is set, fact is empty.
ALTER TABLE hookledger.payment_facts ADD COLUMN packed bytea;

-- A last step that succeeded at its first attempt is recorded here, and not in hookledger.attempts.
ALTER TABLE hookledger.settled
    ADD COLUMN http_status smallint, ADD COLUMN token integer, ADD COLUMN started_at timestamptz,
    ADD COLUMN step text, ADD COLUMN worker text;

CREATE VIEW hookledger.all_attempts AS
SELECT event_id, delivery_id, token, started_at, finished_at, replay_id, number, http_status, stale, probe, step, result, worker,
       error, reply, repeated
FROM hookledger.attempts
UNION ALL
SELECT event_id, id, token::bigint, started_at, settled_at, replay_id, 1, http_status::integer, false, false, step, 'ok', worker, '', NULL, false
FROM hookledger.settled WHERE token IS NOT NULL;

-- In hookledger.entity_marks, an empty succeeded stands for the same as sent.
CREATE FUNCTION hookledger.succeeded_mark(sent bigint[], succeeded bigint[]) RETURNS bigint[] LANGUAGE sql IMMUTABLE
RETURN CASE WHEN cardinality(succeeded) = 0 THEN sent ELSE succeeded END;

-- Most marks are never updated. A page's first update leaves room for its later ones.
ALTER TABLE hookledger.entity_marks RESET (fillfactor);
