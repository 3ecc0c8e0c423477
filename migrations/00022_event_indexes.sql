-- The events of one claim share their time, so without the id an index keeps one entry for all of them. Queries sort those
-- few by id. The indexes are built without stopping writes, so every statement here can run again after an interruption.

-- +goose NO TRANSACTION
-- +goose Up
DROP INDEX CONCURRENTLY IF EXISTS hookledger.events_by_time_new;
CREATE INDEX CONCURRENTLY events_by_time_new ON hookledger.events (received_at);
DROP INDEX CONCURRENTLY IF EXISTS hookledger.events_by_time;
ALTER INDEX hookledger.events_by_time_new RENAME TO events_by_time;

DROP INDEX CONCURRENTLY IF EXISTS hookledger.events_by_source_new;
CREATE INDEX CONCURRENTLY events_by_source_new ON hookledger.events (source, received_at);
DROP INDEX CONCURRENTLY IF EXISTS hookledger.events_by_source;
ALTER INDEX hookledger.events_by_source_new RENAME TO events_by_source;

DROP INDEX CONCURRENTLY IF EXISTS hookledger.events_by_type_new;
CREATE INDEX CONCURRENTLY events_by_type_new ON hookledger.events (type, received_at);
DROP INDEX CONCURRENTLY IF EXISTS hookledger.events_by_type;
ALTER INDEX hookledger.events_by_type_new RENAME TO events_by_type;

-- Finds an event by the hash of its first receipt, at a third of the size of a search term. Seven bytes make the smallest entry.
DROP INDEX CONCURRENTLY IF EXISTS hookledger.events_by_hash;
CREATE INDEX CONCURRENTLY events_by_hash ON hookledger.events (substr(coalesce(first_sha256, body_sha256), 1, 7));

DROP INDEX CONCURRENTLY IF EXISTS hookledger.events_recorded;
CREATE INDEX CONCURRENTLY events_recorded ON hookledger.events (received_at) WHERE routing = 'recorded';
