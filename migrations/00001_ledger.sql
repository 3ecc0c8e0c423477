-- The ledger and its queue. There are no foreign keys between these tables: each would add a look-up and a row lock
-- to every claim, and the rows that refer to an event are written in the statement that creates it or after reading it.
-- A CHECK is parsed anew by every statement that writes its table, and one array costs less to parse than an IN list.

-- +goose Up
-- How each source's events have been keyed, so that a change of settings cannot silently make them all look new.
CREATE TABLE hookledger.sources (
    name     text COLLATE "C" PRIMARY KEY,
    key_rule text NOT NULL,
    added_at timestamptz NOT NULL DEFAULT now()
);

-- One row per event, for ever: it is its own tombstone, and it is never updated. It is also the event's first receipt.
CREATE TABLE hookledger.events (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    received_at timestamptz NOT NULL,
    -- The search term of entity; null without an entity.
    entity_term bigint,
    version     bigint,
    -- Lifecycle: 0 created, 1 changed, 2 ended.
    phase       smallint NOT NULL CHECK (phase = ANY ('{0, 1, 2}')),
    version_is_time boolean NOT NULL,
    -- The search term of event_id (8 bytes), a hash of the length-prefixed source, tenant and event id (16 bytes) and,
    -- under a de-duplication window, a counter (4 bytes). The term comes first so that this index also finds an id alone.
    key         bytea NOT NULL UNIQUE,
    source      text COLLATE "C" NOT NULL,
    tenant      text COLLATE "C" NOT NULL,
    event_id    text COLLATE "C" NOT NULL,
    type        text COLLATE "C" NOT NULL,
    entity      text COLLATE "C" NOT NULL,
    origin      text NOT NULL CHECK (origin = ANY ('{webhook, pull, import, token}')),
    routing     text NOT NULL CHECK (routing = ANY ('{routed, unrouted, recorded}')),
    api_version text NOT NULL,
    -- Why the configured id could not be read; empty when it could.
    unreadable  text NOT NULL,
    body_sha256 bytea NOT NULL,
    -- Hashes of the decoded body and of its previous_attributes, which compare copies and break ties after pruning.
    fingerprint bytea NOT NULL,
    trail       bytea
);
CREATE INDEX events_by_time ON hookledger.events (received_at, id);
CREATE INDEX events_by_source ON hookledger.events (source, received_at, id);
CREATE INDEX events_by_type ON hookledger.events (type, received_at, id);
CREATE INDEX events_by_tenant ON hookledger.events (tenant, received_at, id) WHERE tenant <> '';
CREATE INDEX events_by_entity ON hookledger.events (entity_term, id) WHERE entity_term IS NOT NULL;
CREATE INDEX events_unrouted ON hookledger.events (received_at, id) WHERE routing = 'unrouted';

-- When a source's first and latest events arrived; null if it has none. BETWEEN keeps the search on events_by_source:
-- with =, the planner may walk events_by_time instead, through the whole ledger for a quiet source.
CREATE FUNCTION hookledger.first_received(name text) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (SELECT received_at FROM hookledger.events WHERE source BETWEEN name AND name ORDER BY source, received_at LIMIT 1);

CREATE FUNCTION hookledger.latest_received(name text) RETURNS timestamptz LANGUAGE sql STABLE
RETURN (SELECT received_at FROM hookledger.events WHERE source BETWEEN name AND name ORDER BY source DESC, received_at DESC LIMIT 1);

-- Every arrival of an event after its first.
CREATE TABLE hookledger.receipts (
    event_id    bigint NOT NULL,
    id          bigint GENERATED ALWAYS AS IDENTITY,
    received_at timestamptz NOT NULL,
    origin      text NOT NULL CHECK (origin = ANY ('{webhook, pull, import, token}')),
    difference  text NOT NULL CHECK (difference = ANY ('{identical, formatting, volatile, content}')),
    body_sha256 bytea NOT NULL,
    PRIMARY KEY (event_id, id)
);

-- A copy whose content differs from the first, and what staff made of it.
CREATE TABLE hookledger.conflicts (
    event_id    bigint NOT NULL,
    body_sha256 bytea NOT NULL,
    source      text COLLATE "C" NOT NULL,
    state       text NOT NULL DEFAULT 'open' CHECK (state = ANY ('{open, accepted, dismissed}')),
    found_at    timestamptz NOT NULL DEFAULT now(),
    resolved_at timestamptz,
    PRIMARY KEY (event_id, body_sha256),
    CHECK ((state = 'open') = (resolved_at IS NULL))
);
CREATE INDEX conflicts_open ON hookledger.conflicts (event_id) WHERE state = 'open';

-- Each distinct body of an event. received_at is the event's, also for a later copy, so that an event's row names the
-- one partition that holds its bodies.
CREATE TABLE hookledger.bodies (
    event_id    bigint NOT NULL,
    received_at timestamptz NOT NULL,
    sha256      bytea NOT NULL,
    -- "Name: value" lines, as bytes because a header need not be UTF-8.
    headers     bytea NOT NULL,
    body        bytea NOT NULL,
    PRIMARY KEY (event_id, sha256, received_at)
) PARTITION BY RANGE (received_at);

-- Compressed in the row where it fits, which saves most events a second table and its index. Left at the default, the
-- hash would be moved to that table first.
ALTER TABLE hookledger.bodies
    ALTER COLUMN sha256 SET STORAGE PLAIN, ALTER COLUMN headers SET STORAGE MAIN, ALTER COLUMN body SET STORAGE MAIN;

-- +goose StatementBegin
DO $$
DECLARE
    month timestamp;
BEGIN
    BEGIN
        ALTER TABLE hookledger.bodies ALTER COLUMN headers SET COMPRESSION lz4, ALTER COLUMN body SET COMPRESSION lz4;
    EXCEPTION WHEN feature_not_supported THEN
        NULL; -- A server built without lz4 keeps its own method.
    END;
    -- The default partition takes whatever has no month of its own, so a claim never fails for want of one.
    EXECUTE 'CREATE TABLE hookledger.bodies_default PARTITION OF hookledger.bodies DEFAULT';
    FOR ahead IN -1..12 LOOP
        month := date_trunc('month', now() AT TIME ZONE 'UTC') + make_interval(months => ahead);
        EXECUTE format('CREATE TABLE hookledger.%I PARTITION OF hookledger.bodies FOR VALUES FROM (%L) TO (%L)',
            to_char(month, '"bodies_"YYYY_MM'),
            to_char(month, 'YYYY-MM-DD "00:00+00"'), to_char(month + interval '1 month', 'YYYY-MM-DD "00:00+00"'));
    END LOOP;
END
$$;
-- +goose StatementEnd

-- Where in the archive a pruned body went.
CREATE TABLE hookledger.archived_bodies (
    event_id    bigint NOT NULL,
    byte_offset bigint NOT NULL,
    byte_length bigint NOT NULL,
    sha256      bytea NOT NULL,
    object      text NOT NULL,
    PRIMARY KEY (event_id, sha256)
);

-- Events with a body that is not indexed yet, one row per claim. Ids commit out of order, so nothing could find them
-- by following the ledger.
CREATE TABLE hookledger.index_queue (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queued_at timestamptz NOT NULL DEFAULT now(),
    event_ids bigint[] NOT NULL
) WITH (vacuum_truncate = false);

-- The hashed words by which an event is found, beyond its event id and entity.
CREATE TABLE hookledger.search_terms (
    term     bigint NOT NULL,
    event_id bigint NOT NULL,
    PRIMARY KEY (term, event_id)
);

-- Unfinished deliveries. A delivery moves to hookledger.settled when it ends, so this table does not grow with history.
CREATE SEQUENCE hookledger.delivery_ids;
CREATE TABLE hookledger.queue (
    event_id    bigint NOT NULL,
    id          bigint NOT NULL DEFAULT nextval('hookledger.delivery_ids'),
    -- The fencing token. Every change of status raises it, so it also tells staff that a row has moved.
    token       bigint NOT NULL DEFAULT 0,
    queued_at   timestamptz NOT NULL DEFAULT now(),
    due_at      timestamptz NOT NULL DEFAULT now(),
    moved_at    timestamptz NOT NULL DEFAULT now(),
    lease_until timestamptz,
    -- Until when it may be held for its entity's create event.
    create_by   timestamptz,
    replay_id   bigint,
    -- Zero for an event without a version, which leaves lifecycle and arrival to order it.
    version     bigint NOT NULL,
    generation  integer NOT NULL DEFAULT 0,
    -- Attempts at the current step, and retries used from the route's schedule.
    attempt     integer NOT NULL DEFAULT 0,
    failures    integer NOT NULL DEFAULT 0,
    phase       smallint NOT NULL,
    versioned   boolean NOT NULL,
    -- It has its entity's turn on the route: during a step, and between one step and the next.
    active      boolean NOT NULL DEFAULT false,
    -- It waits for another event of its entity, and is left out of the search for due work until that one moves.
    behind      boolean NOT NULL DEFAULT false,
    probe       boolean NOT NULL DEFAULT false,
    unreadable  boolean NOT NULL DEFAULT false,
    status      text COLLATE "C" NOT NULL DEFAULT 'pending' CHECK (status = ANY ('{pending, processing, failed, dead}')),
    source      text COLLATE "C" NOT NULL,
    route       text COLLATE "C" NOT NULL,
    -- The destination of the next step.
    destination text COLLATE "C" NOT NULL,
    -- Destinations that it is through with, and those among them that were skipped as stale.
    done        text[] NOT NULL DEFAULT '{}',
    skipped     text[] NOT NULL DEFAULT '{}',
    entity_key  bytea,
    -- The copy to send; null for the event's first.
    body_sha256 bytea,
    worker      text NOT NULL DEFAULT '',
    -- The latest failure in a few words, by which failures are grouped.
    cause       text NOT NULL DEFAULT '',
    PRIMARY KEY (event_id, id),
    CHECK ((status = 'processing') = (lease_until IS NOT NULL)),
    CHECK (status <> 'processing' OR (active AND NOT behind))
) WITH (vacuum_truncate = false, autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX queue_due ON hookledger.queue (destination, route, (replay_id IS NOT NULL), due_at, id)
    WHERE status IN ('pending', 'failed') AND NOT behind;
CREATE INDEX queue_leased ON hookledger.queue (destination) WHERE status = 'processing';
CREATE UNIQUE INDEX queue_one_per_entity ON hookledger.queue (entity_key, route) WHERE active AND entity_key IS NOT NULL;
CREATE INDEX queue_entity_order ON hookledger.queue (entity_key, destination, version, phase, id)
    WHERE status IN ('pending', 'failed') AND entity_key IS NOT NULL;
CREATE INDEX queue_behind ON hookledger.queue (entity_key, destination, version, phase, id) WHERE behind;
CREATE INDEX queue_failures ON hookledger.queue (status, event_id) WHERE status IN ('failed', 'dead');

CREATE TABLE hookledger.settled (
    event_id    bigint NOT NULL,
    id          bigint NOT NULL,
    queued_at   timestamptz NOT NULL,
    settled_at  timestamptz NOT NULL DEFAULT now(),
    replay_id   bigint,
    generation  integer NOT NULL,
    route       text COLLATE "C" NOT NULL,
    outcome     text NOT NULL CHECK (outcome = ANY ('{delivered, stale, dismissed}')),
    -- Null when no step was skipped.
    skipped     text[],
    body_sha256 bytea,
    PRIMARY KEY (event_id, id)
);

-- The unfinished deliveries that decide an event's status: those that are the latest of their route.
CREATE VIEW hookledger.latest_unfinished AS
SELECT q.event_id, q.id, q.status
FROM hookledger.queue q
WHERE NOT EXISTS (SELECT 1 FROM hookledger.queue later WHERE later.event_id = q.event_id AND later.id > q.id AND later.route = q.route)
  AND NOT EXISTS (SELECT 1 FROM hookledger.settled later WHERE later.event_id = q.event_id AND later.id > q.id AND later.route = q.route);

-- +goose StatementBegin
CREATE FUNCTION hookledger.event_status(event bigint) RETURNS text LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN coalesce((
        SELECT status FROM hookledger.latest_unfinished WHERE event_id = event
        ORDER BY array_position(ARRAY['dead', 'failed', 'processing', 'pending'], status::text) LIMIT 1), 'settled');
END
$$;
-- +goose StatementEnd

-- One row per step tried, written when its result is known.
CREATE TABLE hookledger.attempts (
    event_id    bigint NOT NULL,
    delivery_id bigint NOT NULL,
    token       bigint NOT NULL,
    started_at  timestamptz NOT NULL,
    finished_at timestamptz NOT NULL,
    replay_id   bigint,
    number      integer NOT NULL,
    http_status integer,
    stale       boolean NOT NULL,
    probe       boolean NOT NULL,
    step        text NOT NULL,
    result      text NOT NULL CHECK (result = ANY ('{ok, error, unknown, lost}')),
    worker      text NOT NULL,
    error       text NOT NULL,
    -- The start of a failed reply; null when there was none or it has been pruned.
    reply       text,
    PRIMARY KEY (event_id, delivery_id, token)
);
CREATE INDEX attempts_with_replies ON hookledger.attempts (finished_at) WHERE reply IS NOT NULL;

-- Every SQL step that has taken effect, by its key, for ever. It commits with the function's own writes.
CREATE TABLE hookledger.effects (
    key        text COLLATE "C" PRIMARY KEY,
    event_id   bigint NOT NULL,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- The newest snapshot of an entity that a destination has been sent, and the newest that succeeded there, for ever.
-- Each is {version, phase, turn, event id}, so that greatest() keeps the newer. turn is the attempt's start in
-- microseconds, by which the last of several tied snapshots is the current one.
CREATE TABLE hookledger.entity_marks (
    entity_key  bytea NOT NULL,
    destination text COLLATE "C" NOT NULL,
    sent        bigint[] NOT NULL,
    succeeded   bigint[],
    PRIMARY KEY (entity_key, destination)
) WITH (fillfactor = 85);

-- What all processes must agree on about a destination. Its row is also the lock under which its steps are leased.
CREATE TABLE hookledger.destinations (
    name         text COLLATE "C" PRIMARY KEY,
    paused_at    timestamptz,
    -- Faults in a row, since when, and the latest one's cause.
    faults       integer NOT NULL DEFAULT 0,
    failing_since timestamptz,
    cause        text NOT NULL DEFAULT '',
    -- The breaker is open while opened_at is set.
    opened_at    timestamptz,
    closed_at    timestamptz NOT NULL DEFAULT 'epoch',
    probes       integer NOT NULL DEFAULT 0,
    probe_at     timestamptz NOT NULL DEFAULT 'epoch',
    -- When its rate next allows a call.
    next_call_at timestamptz NOT NULL DEFAULT 'epoch'
) WITH (fillfactor = 20);

-- Past stretches in which a destination's breaker was open, from the first fault of the run that opened it. The
-- current one is in hookledger.destinations.
CREATE TABLE hookledger.outages (
    destination text COLLATE "C" NOT NULL,
    began_at    timestamptz NOT NULL,
    ended_at    timestamptz NOT NULL,
    cause       text NOT NULL,
    PRIMARY KEY (destination, began_at)
);

-- Rollups, added to by every process apart from its claims. A killed process loses its last seconds.
CREATE TABLE hookledger.traffic (
    -- Everything is counted twice: by the minute, and for long charts by the quarter of an hour, which suits every zone.
    minutes        smallint NOT NULL DEFAULT 1 CHECK (minutes IN (1, 15)),
    minute         timestamptz NOT NULL,
    -- Empty for requests to a source that is not configured.
    source         text COLLATE "C" NOT NULL,
    -- New events; then copies, by verdict.
    received       bigint NOT NULL DEFAULT 0,
    duplicates     bigint NOT NULL DEFAULT 0,
    conflicts      bigint NOT NULL DEFAULT 0,
    unrouted       bigint NOT NULL DEFAULT 0,
    refused        bigint NOT NULL DEFAULT 0,
    bad_signatures bigint NOT NULL DEFAULT 0,
    -- Deliveries that settled, and attempts that failed.
    delivered      bigint NOT NULL DEFAULT 0,
    failed         bigint NOT NULL DEFAULT 0,
    -- From queued to settled, over the delivered.
    delay_ms_sum   bigint NOT NULL DEFAULT 0,
    delay_ms_max   bigint NOT NULL DEFAULT 0,
    -- The highest samples of deliveries waiting (dead ones aside) and of the oldest one's wait.
    backlog        bigint NOT NULL DEFAULT 0,
    oldest_wait_ms bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (minutes, minute, source)
) WITH (fillfactor = 85);

-- The latest refused requests of each source, without their bodies.
CREATE TABLE hookledger.refusals (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    refused_at timestamptz NOT NULL,
    -- Empty when asked_for is not a configured source.
    source     text COLLATE "C" NOT NULL,
    asked_for  text NOT NULL,
    status     integer NOT NULL,
    reason     text NOT NULL,
    peer       text NOT NULL
);

-- Heartbeats: one row per unbroken stretch in which a process could reach the database. Time that no row covers is
-- time in which webhooks were not received.
CREATE TABLE hookledger.processes (
    name          text COLLATE "C" NOT NULL,
    up_since      timestamptz NOT NULL,
    seen_at       timestamptz NOT NULL,
    stopped       boolean NOT NULL DEFAULT false,
    version       text NOT NULL,
    settings_hash text NOT NULL,
    PRIMARY KEY (name, up_since)
) WITH (fillfactor = 70);

-- Every unfinished delivery with the reason that it has not ended, and whether it is stuck: due without having moved for
-- five minutes, as a call that hangs is too, or under a lease that has lapsed.
CREATE VIEW hookledger.unfinished AS
SELECT q.event_id, q.id, q.token, q.status, q.source, q.route, q.destination, q.done, q.skipped, q.queued_at, q.due_at,
       q.moved_at, q.replay_id, q.generation, q.attempt, q.failures, q.worker, q.cause, q.unreadable, q.entity_key,
       q.body_sha256,
       (CASE
           WHEN q.status = 'processing' AND (q.lease_until < now() OR NOT EXISTS (
               SELECT 1 FROM hookledger.processes p
               WHERE p.name = q.worker AND NOT p.stopped AND p.seen_at > now() - interval '15 seconds'
           )) THEN 'worker_gone'
           WHEN q.status = 'processing' THEN 'in_flight'
           WHEN q.unreadable THEN 'unreadable'
           WHEN q.status = 'dead' THEN 'dead'
           WHEN q.destination = ANY(ARRAY(SELECT d.name FROM hookledger.destinations d WHERE d.paused_at IS NOT NULL)) THEN 'paused'
           WHEN q.destination = ANY(ARRAY(SELECT d.name FROM hookledger.destinations d WHERE d.opened_at IS NOT NULL)) THEN 'breaker'
           WHEN q.due_at > now() AND q.due_at = q.create_by THEN 'awaiting_create'
           WHEN q.due_at > now() THEN 'retry_later'
           WHEN q.behind THEN 'behind'
           ELSE 'due'
       END)::text AS reason,
       (CASE q.status
           WHEN 'processing' THEN q.lease_until < now() OR q.moved_at < (SELECT now() - interval '5 minutes')
           WHEN 'dead' THEN false
           ELSE greatest(q.due_at, q.moved_at) < (SELECT now() - interval '5 minutes')
       END)::boolean AS stuck
FROM hookledger.queue q;

-- The database does not know which routes are configured, so that one reason is added by whoever asks.
CREATE FUNCTION hookledger.unfinished_reason(reason text, route text, routes text[]) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN route = ANY(routes) OR reason IN ('worker_gone', 'in_flight') THEN reason ELSE 'no_route' END;
