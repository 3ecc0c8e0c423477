-- name: SurveyUnfinished :many
-- One pass over the queue, fine enough for every page to sum it up in its own way.
SELECT w.source, w.route, w.destination, w.status, w.reason,
       (CASE WHEN w.status = 'processing' THEN w.worker ELSE '' END)::text AS worker,
       count(*) AS deliveries, count(*) FILTER (WHERE w.stuck) AS stuck, min(w.queued_at)::timestamptz AS oldest,
       now()::timestamptz AS now
FROM hookledger.unfinished w
GROUP BY 1, 2, 3, 4, 5, 6;

-- name: SurveyFailures :many
-- The largest groups that pass a filter. Each row also carries the totals from before the limit.
SELECT source, destination, cause, unreadable, count(*) FILTER (WHERE status = 'failed') AS failed,
       count(*) FILTER (WHERE status = 'dead') AS dead, min(queued_at)::timestamptz AS oldest, max(moved_at)::timestamptz AS latest,
       count(*) FILTER (WHERE NOT unreadable AND route = ANY(@routes::text[])) AS retriable_here,
       count(*) OVER () AS causes, (sum(count(*)) OVER ())::bigint AS deliveries,
       (sum(count(*) FILTER (WHERE NOT unreadable AND route = ANY(@routes::text[]))) OVER ())::bigint AS retriable
FROM hookledger.queue
WHERE status IN ('failed', 'dead') AND status = ANY(@statuses::text[])
  AND (@source::text = '' OR source = @source)
  AND (@route::text = '' OR route = @route)
  AND (@destination::text = '' OR destination = @destination)
  AND (@cause::text = '' OR cause = @cause)
  AND (@replay_id::bigint = 0 OR replay_id = @replay_id)
GROUP BY source, destination, cause, unreadable
ORDER BY count(*) DESC, cause, source, destination
LIMIT @row_limit;

-- name: QueueHasAtLeast :one
SELECT EXISTS (SELECT 1 FROM hookledger.queue OFFSET sqlc.arg(deliveries)::integer - 1);

-- name: LatestAuditEntry :one
SELECT coalesce(max(id), 0)::bigint FROM hookledger.audit_log;

-- name: DeliveriesWereActedOn :one
-- Whether anybody, through any process, has moved deliveries since that entry of the audit log.
SELECT EXISTS (
    SELECT 1 FROM hookledger.audit_log
    WHERE id > @after_id AND split_part(action, '.', 1) IN ('delivery', 'destination', 'conflict', 'replay', 'event', 'settings'));
