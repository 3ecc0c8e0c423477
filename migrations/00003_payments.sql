-- What events say about money, kept for ever so that payments can be listed after bodies are pruned. Payments and
-- findings are folded from these facts when they are read, which is why no order of arrival can leave them wrong.

-- +goose Up
-- At most one row per event. Facts are found through search terms, so this table needs no index but its key.
CREATE TABLE hookledger.payment_facts (
    event_id     bigint PRIMARY KEY,
    -- Search terms of the customer (a guest's email will do), and of what joins the events of one payment.
    owner_term   bigint NOT NULL,
    link_term    bigint NOT NULL,
    -- What the search for double charges compares; zero when it does not apply. twin is a hash of payer, amount and
    -- currency, set when money was taken, and paid_at is in Unix microseconds.
    twin         bigint NOT NULL,
    paid_at      bigint NOT NULL,
    object_term  bigint NOT NULL,
    order_term   bigint NOT NULL,
    invoice_term bigint NOT NULL,
    -- False for an event that only names a customer.
    is_payment   boolean NOT NULL,
    -- JSON that only the program reads, as text so that writing it costs no parse.
    fact         text NOT NULL
);

-- The newest known state of each dispute, so that the open ones are found without reading history.
CREATE TABLE hookledger.disputes (
    source        text COLLATE "C" NOT NULL,
    tenant        text COLLATE "C" NOT NULL,
    id            text COLLATE "C" NOT NULL,
    event_id      bigint NOT NULL,
    -- as_of, then stage, decide which of two events is newer. Times are Unix microseconds, zero when unknown.
    as_of         bigint NOT NULL,
    stage         smallint NOT NULL,
    due_by        bigint NOT NULL,
    lapses        bigint NOT NULL,
    open          boolean NOT NULL,
    payment_term  bigint NOT NULL,
    purchase_term bigint NOT NULL,
    PRIMARY KEY (source, tenant, id)
);
CREATE INDEX disputes_open ON hookledger.disputes (due_by) WHERE open;

CREATE TABLE hookledger.notes (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    written_at timestamptz NOT NULL DEFAULT now(),
    source     text COLLATE "C" NOT NULL,
    tenant     text COLLATE "C" NOT NULL,
    -- A customer's id, a guest's email, or the id of a payment that has neither.
    subject    text COLLATE "C" NOT NULL,
    author     text NOT NULL,
    text       text NOT NULL CHECK (text <> '')
);
CREATE INDEX notes_by_subject ON hookledger.notes (subject, id);

CREATE VIEW hookledger.open_disputes AS
SELECT source, tenant, id, event_id, stage, due_by, payment_term, purchase_term
FROM hookledger.disputes
WHERE open AND (lapses = 0 OR lapses > extract(epoch FROM now()) * 1000000);

-- Events whose bodies are kept for the longer of the two retention ages.
CREATE VIEW hookledger.payment_events AS
SELECT event_id FROM hookledger.payment_facts WHERE is_payment;

CREATE VIEW hookledger.event_terms AS
SELECT term, event_id FROM hookledger.search_terms
UNION ALL
SELECT entity_term, id FROM hookledger.events WHERE entity_term IS NOT NULL;

-- The terms of each disputed payment and of its customer. A dispute names a payment, and the payment's events name the
-- customer. OFFSET 0 keeps each step a look-up by index.
CREATE VIEW hookledger.disputed_terms AS
SELECT DISTINCT d.source, d.tenant, next.term
FROM hookledger.open_disputes d,
    unnest(ARRAY[d.payment_term, d.purchase_term]) AS payment (term),
    LATERAL (SELECT t.event_id FROM hookledger.event_terms t WHERE t.term = payment.term UNION SELECT d.event_id) found,
    LATERAL (SELECT e.source, e.tenant FROM hookledger.events e WHERE e.id = found.event_id OFFSET 0) scope,
    LATERAL (
        SELECT unnest(ARRAY[f.owner_term, f.link_term, f.object_term, f.invoice_term]) AS term
        FROM hookledger.payment_facts f WHERE f.event_id = found.event_id
    ) next
WHERE (scope.source, scope.tenant) = (d.source, d.tenant) AND next.term <> 0;
