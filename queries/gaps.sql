-- name: FindDowntime :many
-- Stretches that no process's heartbeats cover.
SELECT covered_to::timestamptz AS began_at, up_since AS ended_at FROM (
    SELECT up_since, max(seen_at) OVER (ORDER BY up_since ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS covered_to
    FROM hookledger.processes) stretches
WHERE up_since > @since AND up_since - covered_to >= @shortest::interval;

-- name: FindHeldStretches :many
SELECT o.destination, o.began_at, o.ended_at, o.cause, false AS ongoing FROM hookledger.outages o WHERE o.ended_at > @since
UNION ALL
SELECT d.name, coalesce(d.failing_since, d.opened_at), now(), d.cause, true FROM hookledger.destinations d WHERE d.opened_at IS NOT NULL
ORDER BY 1, 2;

-- name: FindTroubledMinutes :many
SELECT t.source, t.minute, t.bad_signatures, (CASE WHEN t.delivered = 0 THEN t.failed ELSE 0 END)::bigint AS failed,
    coalesce(latest.refused_at, t.minute + interval '1 minute')::timestamptz AS refused_until
FROM hookledger.traffic t
LEFT JOIN (SELECT r.source, max(r.refused_at) AS refused_at FROM hookledger.refusals r WHERE r.status = 401 GROUP BY r.source) latest
    ON latest.source = t.source AND date_trunc('minute', latest.refused_at) = t.minute
WHERE t.minutes = 1 AND t.minute > @since AND t.source <> '' AND (t.bad_signatures > 0 OR (t.failed > 0 AND t.delivered = 0))
ORDER BY t.source, t.minute;

-- name: ListGapsEndingAfter :many
SELECT * FROM hookledger.gaps WHERE ended_at > @since OR ongoing ORDER BY began_at;

-- name: InsertGap :exec
INSERT INTO hookledger.gaps (kind, subject, began_at, ended_at, ongoing, tally, cause)
VALUES (@kind, @subject, @began_at, @ended_at, @ongoing, @tally, @cause)
ON CONFLICT DO NOTHING;

-- name: ExtendGap :exec
-- A gap that grows is open again, unless somebody has dismissed it.
UPDATE hookledger.gaps
SET cleared_at = CASE WHEN @ended_at::timestamptz > ended_at OR @ongoing THEN NULL ELSE cleared_at END,
    ended_at = greatest(ended_at, @ended_at::timestamptz), ongoing = @ongoing, tally = greatest(tally, @tally::bigint), cause = @cause
WHERE id = @id;

-- name: ListStandingGaps :many
SELECT * FROM hookledger.gaps
WHERE dismissed_at IS NULL AND (@kind::text = '' OR kind = @kind) AND (cleared_at IS NULL OR cleared_at > now() - @linger::interval)
ORDER BY cleared_at IS NOT NULL, ended_at DESC LIMIT @row_limit;

-- name: GetGap :one
SELECT * FROM hookledger.gaps WHERE id = @id;

-- name: LatestGapOf :one
SELECT id FROM hookledger.gaps WHERE kind = @kind AND subject = @subject ORDER BY began_at DESC LIMIT 1;

-- name: ClearGap :exec
UPDATE hookledger.gaps SET cleared_at = now() WHERE id = @id AND ended_at = @ended_at AND cleared_at IS NULL;

-- name: DismissGap :execrows
UPDATE hookledger.gaps SET dismissed_at = coalesce(dismissed_at, now()) WHERE id = @id;

-- name: ListSourcesInUseBy :many
SELECT given.name::text AS source FROM unnest(@sources::text[]) AS given(name)
WHERE EXISTS (SELECT 1 FROM hookledger.sources s WHERE s.name = given.name COLLATE "C" AND s.added_at < @at)
   OR hookledger.first_received(given.name) < @at
ORDER BY 1;

-- name: ListReplaysTouching :many
-- The replays of a source whose window meets a stretch, each with what it brought in from that stretch or could not.
SELECT r.id, r.kind, r.state, r.phase, r.types, r.window_from, r.window_to, r.created_at, r.automatic,
    (SELECT count(*) FROM hookledger.replay_events m WHERE r.kind = 'provider' AND m.replay_id = r.id
        AND m.state IN ('queued', 'settled', 'failed', 'recorded', 'untouched')
        AND m.occurred_at >= @began_at AND m.occurred_at <= @ended_at) AS recovered,
    (SELECT count(*) FROM hookledger.replay_events m WHERE r.kind = 'provider' AND m.replay_id = r.id AND m.state = 'bodiless'
        AND m.occurred_at >= @began_at AND m.occurred_at <= @ended_at) AS lost
FROM hookledger.replays r
WHERE r.source = @source AND NOT r.dry_run AND r.kind = @kind AND r.window_to >= @began_at AND r.window_from <= @ended_at
ORDER BY r.id DESC LIMIT 1000;

-- name: CountWorkLeftByGap :many
-- Deliveries from before a gap's end that are still not through, counted up to a cap.
SELECT left_over.source, count(*) FILTER (WHERE left_over.failed) AS failed, count(*) FILTER (WHERE NOT left_over.failed) AS waiting,
    (SELECT e.received_at FROM hookledger.events e WHERE e.id = min(left_over.event_id)) AS oldest
FROM (
    (SELECT q.source, q.event_id, true AS failed FROM hookledger.queue q
     WHERE q.status IN ('failed', 'dead') AND NOT q.unreadable AND q.queued_at <= @ended_at AND q.moved_at >= @began_at
       AND (q.destination = @destination OR q.source = @source)
     ORDER BY q.status, q.event_id LIMIT @row_limit)
    UNION ALL
    (SELECT q.source, q.event_id, false FROM hookledger.queue q
     WHERE q.status IN ('pending', 'failed') AND NOT q.behind AND q.status = 'pending'
       AND q.destination = @destination AND q.queued_at <= @ended_at LIMIT @row_limit)) left_over
GROUP BY left_over.source ORDER BY left_over.source;
