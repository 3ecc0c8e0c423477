-- +goose Up

CREATE TABLE hookledger.users (
    id                bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email             text NOT NULL UNIQUE,
    role              text NOT NULL CHECK (role IN ('support', 'operator', 'admin')),
    -- Null until an invited user has chosen a password.
    password_hash     text,
    created_at        timestamptz NOT NULL DEFAULT now(),
    last_signed_in_at timestamptz,
    disabled_at       timestamptz
);

-- Sessions, links and tokens are kept as the SHA-256 of a random secret, so that a copy of the database signs nobody in.
CREATE TABLE hookledger.sessions (
    hash       bytea PRIMARY KEY,
    user_id    bigint NOT NULL REFERENCES hookledger.users ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_user ON hookledger.sessions (user_id);

CREATE TABLE hookledger.links (
    hash       bytea PRIMARY KEY,
    kind       text NOT NULL CHECK (kind IN ('setup', 'password', 'sign_in')),
    user_id    bigint REFERENCES hookledger.users ON DELETE CASCADE,
    expires_at timestamptz NOT NULL,
    CHECK ((kind = 'setup') = (user_id IS NULL))
);

CREATE TABLE hookledger.tokens (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name         text NOT NULL,
    role         text NOT NULL CHECK (role IN ('support', 'operator', 'admin')),
    hash         bytea NOT NULL UNIQUE,
    created_by   text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz,
    last_used_at timestamptz,
    revoked_at   timestamptz
);
-- A revoked token's name is free again, which is how a token is rotated.
CREATE UNIQUE INDEX tokens_by_name ON hookledger.tokens (name) WHERE revoked_at IS NULL;

-- One row, so that every replica reads every other's cookies.
CREATE TABLE hookledger.cookie_keys (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    signing    bytea NOT NULL,
    encryption bytea NOT NULL
);

-- Counted here rather than in memory, so that more replicas do not mean more guesses.
CREATE TABLE hookledger.sign_in_tries (
    key       bytea PRIMARY KEY,
    tries     integer NOT NULL,
    resets_at timestamptz NOT NULL
);
CREATE INDEX sign_in_tries_by_reset ON hookledger.sign_in_tries (resets_at);

CREATE TABLE hookledger.audit_log (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at       timestamptz NOT NULL DEFAULT now(),
    actor    text NOT NULL,
    action   text NOT NULL,
    target   text NOT NULL DEFAULT '',
    reason   text NOT NULL DEFAULT '',
    detail   text NOT NULL DEFAULT '',
    event_id bigint
);
CREATE INDEX audit_log_by_event ON hookledger.audit_log (event_id, id) WHERE event_id IS NOT NULL;
CREATE INDEX audit_log_by_target ON hookledger.audit_log (target, id);
CREATE INDEX audit_log_by_actor ON hookledger.audit_log (actor, id);
CREATE INDEX audit_log_by_action ON hookledger.audit_log (action, id);

-- +goose Down

DROP TABLE hookledger.audit_log, hookledger.sign_in_tries, hookledger.cookie_keys, hookledger.tokens,
    hookledger.links, hookledger.sessions, hookledger.users;
