CREATE SCHEMA billing;

CREATE TABLE billing.subscriptions (
    id       text PRIMARY KEY,
    customer text NOT NULL,
    status   text NOT NULL,
    version  bigint NOT NULL
);

-- Stripe's versions are whole seconds, so the guard lets an equal one through and
-- leaves Hookledger's stale flag to order the events of one second.
CREATE FUNCTION billing.apply_subscription(event jsonb) RETURNS void LANGUAGE sql AS $$
    INSERT INTO billing.subscriptions AS current (id, customer, status, version)
    SELECT event ->> 'entity',
           event #>> '{payload,data,object,customer}',
           event #>> '{payload,data,object,status}',
           (event ->> 'version')::bigint
    WHERE NOT (event ->> 'stale')::boolean
    ON CONFLICT (id) DO UPDATE
    SET customer = excluded.customer, status = excluded.status, version = excluded.version
    WHERE excluded.version >= current.version
$$;
