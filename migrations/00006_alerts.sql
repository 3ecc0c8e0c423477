-- Alerts, and which process looks for their causes.

-- +goose Up
-- One row from when a cause is first seen until its all-clear has been sent.
CREATE TABLE hookledger.alerts (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- With the subject, it names the cause.
    kind       text COLLATE "C" NOT NULL,
    subject    text COLLATE "C" NOT NULL,
    source     text NOT NULL,
    text       text NOT NULL,
    all_clear  text NOT NULL,
    -- The console page that deals with it.
    path       text NOT NULL,
    -- Still ahead while a cause that must last has not lasted long enough.
    raised_at  timestamptz NOT NULL,
    seen_at    timestamptz NOT NULL DEFAULT now(),
    cleared_at timestamptz,
    -- Whether the alert URL has taken the first of its two messages.
    announced  boolean NOT NULL DEFAULT false,
    -- Nobody sends before send_at: it is both the sender's lease and the wait after a failure.
    send_at    timestamptz NOT NULL DEFAULT now(),
    tries      integer NOT NULL DEFAULT 0,
    unsent     text NOT NULL DEFAULT ''
) WITH (fillfactor = 50);
CREATE UNIQUE INDEX alerts_one_per_cause ON hookledger.alerts (kind, subject) WHERE cleared_at IS NULL;

-- Its one row names the process that runs the checks.
CREATE TABLE hookledger.alert_watch (
    one         boolean PRIMARY KEY DEFAULT true CHECK (one),
    watcher     text NOT NULL,
    lease_until timestamptz NOT NULL
);
INSERT INTO hookledger.alert_watch (watcher, lease_until) VALUES ('', 'epoch');

-- With these a check costs the same however many there are. Healthy traffic writes to neither.
CREATE INDEX queue_dead ON hookledger.queue (source, destination, event_id) WHERE status = 'dead';
CREATE INDEX conflicts_open_by_source ON hookledger.conflicts (source) WHERE state = 'open';
