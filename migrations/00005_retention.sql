-- What pruning has done, and how the ledger's size has changed.

-- +goose Up
-- One row per prune. The row of a running prune is also the lease that keeps other processes from pruning.
CREATE TABLE hookledger.prunes (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    started_at      timestamptz NOT NULL DEFAULT now(),
    lease_until     timestamptz,
    finished_at     timestamptz,
    -- What was received before these times is old.
    bodies_before   timestamptz NOT NULL,
    payments_before timestamptz NOT NULL,
    -- Added to in the transaction that deletes, so they are true of a prune that was killed too.
    bodies          bigint NOT NULL DEFAULT 0,
    bytes           bigint NOT NULL DEFAULT 0,
    archived        bigint NOT NULL DEFAULT 0,
    replies         bigint NOT NULL DEFAULT 0,
    months          bigint NOT NULL DEFAULT 0,
    -- Old bodies that were spared, by hold; written at the end.
    unfinished      bigint NOT NULL DEFAULT 0,
    conflicts       bigint NOT NULL DEFAULT 0,
    disputes        bigint NOT NULL DEFAULT 0,
    unindexed       bigint NOT NULL DEFAULT 0,
    payments        bigint NOT NULL DEFAULT 0,
    damaged         bigint NOT NULL DEFAULT 0,
    scheduled       boolean NOT NULL,
    actor           text NOT NULL,
    reason          text NOT NULL,
    error           text NOT NULL DEFAULT '',
    CHECK ((finished_at IS NULL) = (lease_until IS NOT NULL))
);
CREATE UNIQUE INDEX prunes_one_at_a_time ON hookledger.prunes ((true)) WHERE finished_at IS NULL;

-- The schema's size, as last measured on each UTC day.
CREATE TABLE hookledger.sizes (
    day         date PRIMARY KEY,
    measured_at timestamptz NOT NULL,
    bytes       bigint NOT NULL
);
