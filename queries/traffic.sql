-- name: AddTraffic :exec
INSERT INTO hookledger.traffic AS t (minutes, minute, source, received, duplicates, conflicts, unrouted, refused,
    bad_signatures, delivered, failed, delay_ms_sum, delay_ms_max, backlog, oldest_wait_ms)
SELECT * FROM (
    SELECT unnest(@lengths::smallint[]) AS minutes, unnest(@starts::timestamptz[]) AS minute, unnest(@sources::text[]) AS source,
           unnest(@received::bigint[]) AS received, unnest(@duplicates::bigint[]) AS duplicates,
           unnest(@conflicts::bigint[]) AS conflicts, unnest(@unrouted::bigint[]) AS unrouted,
           unnest(@refused::bigint[]) AS refused, unnest(@bad_signatures::bigint[]) AS bad_signatures,
           unnest(@delivered::bigint[]) AS delivered, unnest(@failed::bigint[]) AS failed,
           unnest(@delay_ms_sum::bigint[]) AS delay_ms_sum, unnest(@delay_ms_max::bigint[]) AS delay_ms_max,
           unnest(@backlog::bigint[]) AS backlog, unnest(@oldest_wait_ms::bigint[]) AS oldest_wait_ms
) added
ORDER BY added.minutes, added.minute, added.source
ON CONFLICT (minutes, minute, source) DO UPDATE SET
    received = t.received + excluded.received,
    duplicates = t.duplicates + excluded.duplicates,
    conflicts = t.conflicts + excluded.conflicts,
    unrouted = t.unrouted + excluded.unrouted,
    refused = t.refused + excluded.refused,
    bad_signatures = t.bad_signatures + excluded.bad_signatures,
    delivered = t.delivered + excluded.delivered,
    failed = t.failed + excluded.failed,
    delay_ms_sum = t.delay_ms_sum + excluded.delay_ms_sum,
    delay_ms_max = greatest(t.delay_ms_max, excluded.delay_ms_max),
    backlog = greatest(t.backlog, excluded.backlog),
    oldest_wait_ms = greatest(t.oldest_wait_ms, excluded.oldest_wait_ms);

-- name: TrafficInBuckets :many
-- It reads quarters of an hour from quarters_from to quarters_to, and minutes on either side.
SELECT date_bin(@step::interval, minute, @since::timestamptz)::timestamptz AS start, source,
       sum(received)::bigint AS received, sum(duplicates)::bigint AS duplicates, sum(conflicts)::bigint AS conflicts,
       sum(unrouted)::bigint AS unrouted, sum(refused)::bigint AS refused, sum(bad_signatures)::bigint AS bad_signatures,
       sum(delivered)::bigint AS delivered, sum(failed)::bigint AS failed, sum(delay_ms_sum)::bigint AS delay_ms_sum,
       max(delay_ms_max)::bigint AS delay_ms_max, max(backlog)::bigint AS backlog,
       max(oldest_wait_ms)::bigint AS oldest_wait_ms
FROM (
    SELECT * FROM hookledger.traffic a WHERE a.minutes = 1 AND a.minute >= @since AND a.minute < @quarters_from::timestamptz
    UNION ALL
    SELECT * FROM hookledger.traffic b WHERE b.minutes = 15 AND b.minute >= @quarters_from AND b.minute < @quarters_to::timestamptz
    UNION ALL
    SELECT * FROM hookledger.traffic c WHERE c.minutes = 1 AND c.minute >= @quarters_to AND c.minute < @until::timestamptz
) rollups
GROUP BY 1, 2
ORDER BY 1, 2;

-- name: AddRefusals :exec
INSERT INTO hookledger.refusals (refused_at, source, asked_for, status, reason, peer)
SELECT unnest(@refused_at::timestamptz[]), unnest(@sources::text[]), unnest(@asked_for::text[]),
       unnest(@statuses::integer[]), unnest(@reasons::text[]), unnest(@peers::text[]);

-- name: TrimRefusals :exec
DELETE FROM hookledger.refusals WHERE id IN (
    SELECT r.id FROM hookledger.refusals r
    WHERE r.id IN (
        SELECT ranked.id FROM (
            SELECT id, row_number() OVER (PARTITION BY source ORDER BY id DESC) AS place FROM hookledger.refusals
        ) ranked
        WHERE ranked.place > @keep::bigint)
    FOR UPDATE SKIP LOCKED);

-- name: LatestRefusals :many
SELECT refused_at, source, asked_for, status, reason, peer FROM hookledger.refusals ORDER BY id DESC;
