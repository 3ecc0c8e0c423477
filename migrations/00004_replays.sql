-- Replays, reconciling, and the stretches of time that call for a replay.

-- +goose Up
CREATE TABLE hookledger.replays (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,

    -- What was asked for. None of it changes.
    kind        text NOT NULL CHECK (kind IN ('ledger', 'provider', 'import')),
    source      text COLLATE "C" NOT NULL,
    window_from timestamptz NOT NULL,
    window_to   timestamptz NOT NULL,
    types       text[] NOT NULL,
    statuses    text[] NOT NULL,
    route       text NOT NULL,
    rate        double precision NOT NULL CHECK (rate >= 0),
    dry_run     boolean NOT NULL,
    record_only boolean NOT NULL,
    new_key     boolean NOT NULL,
    -- The Stripe accounts to walk, kept here because the cursor counts them.
    accounts    text[] NOT NULL,
    file_name   text NOT NULL,
    -- Started by reconciling.
    automatic   boolean NOT NULL,
    actor       text NOT NULL,
    reason      text NOT NULL,
    -- These two make a double click start one replay: a hash of the request, and the dry run that it was started from.
    request_hash bytea,
    preview_id  bigint UNIQUE,
    created_at  timestamptz NOT NULL DEFAULT now(),

    state       text NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'paused', 'done', 'cancelled', 'failed')),
    phase       text NOT NULL DEFAULT 'listing' CHECK (phase IN ('listing', 'queueing', 'draining')),
    error       text NOT NULL DEFAULT '',
    finished_at timestamptz,
    -- Where listing goes on, how many items it has read (repeats included), and what share of the window that is.
    page_cursor text NOT NULL DEFAULT '',
    listed      bigint NOT NULL DEFAULT 0,
    walked      double precision NOT NULL DEFAULT 0,
    warnings    jsonb NOT NULL DEFAULT '[]',
    -- The provider is left alone until wait_until. delays counts such waits in a row, faults those that were no rate limit.
    wait_until  timestamptz,
    wait_reason text NOT NULL DEFAULT '',
    limited     boolean NOT NULL DEFAULT false,
    delays      integer NOT NULL DEFAULT 0,
    faults      integer NOT NULL DEFAULT 0,

    -- Its events by state. They change in the transaction that changes hookledger.replay_events.
    known       bigint NOT NULL DEFAULT 0,
    waiting     bigint NOT NULL DEFAULT 0 CHECK (waiting >= 0),
    queued      bigint NOT NULL DEFAULT 0 CHECK (queued >= 0),
    settled     bigint NOT NULL DEFAULT 0,
    failed      bigint NOT NULL DEFAULT 0,
    recorded    bigint NOT NULL DEFAULT 0,
    untouched   bigint NOT NULL DEFAULT 0,
    bodiless    bigint NOT NULL DEFAULT 0,
    -- Records of a file that could not be read, and the first few reasons.
    rejected    bigint NOT NULL DEFAULT 0,
    rejections  text[] NOT NULL DEFAULT '{}',
    -- Events dealt with per second of late.
    speed       double precision NOT NULL DEFAULT 0,
    -- What upkeep has left of its events: all, all but pulled ones that will never be claimed, or none.
    kept        text NOT NULL DEFAULT 'all' CHECK (kept IN ('all', 'list', 'none')),

    token       bigint NOT NULL DEFAULT 0,
    lease_until timestamptz NOT NULL DEFAULT 'epoch',

    CHECK (window_from <= window_to),
    CHECK ((state IN ('running', 'paused')) = (finished_at IS NULL))
) WITH (fillfactor = 50);
CREATE UNIQUE INDEX replays_one_per_request ON hookledger.replays (request_hash) WHERE finished_at IS NULL;
CREATE INDEX replays_by_source ON hookledger.replays (source, window_to);

-- The events of a replay, fixed by its listing.
CREATE TABLE hookledger.replay_events (
    replay_id   bigint NOT NULL,
    -- Orders events of one instant, oldest first.
    position    bigint NOT NULL,
    -- When the provider says that it happened; in a ledger replay, when it was received.
    occurred_at timestamptz NOT NULL,
    -- Null while the ledger does not have it.
    event_id    bigint,
    state       text COLLATE "C" NOT NULL CHECK (state IN
        ('known', 'waiting', 'queued', 'settled', 'failed', 'recorded', 'untouched', 'bodiless')),
    type        text COLLATE "C" NOT NULL,
    -- Of a pulled event: a hash of its tenant and id, that id cut to fit a page, and its request until it is claimed.
    key         bytea,
    label       text,
    reference   text,
    headers     bytea,
    body        bytea,
    -- Every query reads a range of this one index. A new replay's rows are always unknown to the statistics, and given a
    -- second index that starts with replay_id, the planner would sometimes read a whole replay for each batch.
    PRIMARY KEY (replay_id, state, occurred_at, position)
);
CREATE UNIQUE INDEX replay_events_distinct ON hookledger.replay_events (replay_id, key) WHERE key IS NOT NULL;

-- What a replay's listing found, by type.
CREATE TABLE hookledger.replay_types (
    replay_id   bigint NOT NULL REFERENCES hookledger.replays ON DELETE CASCADE,
    type        text COLLATE "C" NOT NULL,
    api_version text NOT NULL,
    found       bigint NOT NULL,
    -- Those that it will store or send.
    taken       bigint NOT NULL,
    PRIMARY KEY (replay_id, type, api_version)
);

CREATE TABLE hookledger.reconciling (
    source        text COLLATE "C" PRIMARY KEY,
    -- Every event that the provider lists between these two times is in the ledger.
    complete_from timestamptz NOT NULL,
    complete_to   timestamptz NOT NULL,
    next_at       timestamptz NOT NULL,
    -- Runs that failed in a row, since when, and the latest one's error.
    failures      integer NOT NULL DEFAULT 0,
    failing_since timestamptz,
    error         text NOT NULL DEFAULT '',
    CHECK (complete_from <= complete_to)
) WITH (fillfactor = 50);

-- Stretches in which events may have been missed or could not be delivered.
CREATE TABLE hookledger.gaps (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind         text NOT NULL CHECK (kind IN ('down', 'refused', 'held', 'failing')),
    -- Empty for down, a destination for held, otherwise a source.
    subject      text COLLATE "C" NOT NULL,
    began_at     timestamptz NOT NULL,
    ended_at     timestamptz NOT NULL,
    ongoing      boolean NOT NULL,
    -- Refused requests or failed attempts, and a held destination's fault.
    tally        bigint NOT NULL,
    cause        text NOT NULL,
    -- When nothing was left to do about it.
    cleared_at   timestamptz,
    dismissed_at timestamptz,
    UNIQUE (kind, subject, began_at)
);
CREATE INDEX gaps_by_end ON hookledger.gaps (ended_at);
