-- name: PinPlans :exec
-- For the rest of the transaction, plans go through indexes and are made once. The queues swing between empty and huge
-- faster than statistics follow, and a scan planned for the empty table would stall the full one. Citus cannot plan for several
-- shards without the values.
SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
       set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true),
       set_config('plan_cache_mode', CASE WHEN hookledger.on_citus() THEN 'auto' ELSE 'force_generic_plan' END, true);

-- name: BeginClaim :exec
-- A 2xx means stored, also in a database that is set to commit asynchronously. Stronger settings are left alone. Plans
-- are made once, which is all the pinning that an insert needs.
SELECT set_config('plan_cache_mode', CASE WHEN hookledger.on_citus() THEN 'auto' ELSE 'force_generic_plan' END, true),
       CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END;

-- name: LimitTransaction :exec
-- Bounds each statement of the transaction, and how long a frozen process can keep its locks.
SELECT set_config('statement_timeout', sqlc.arg(statement_ms)::bigint::text, true),
       set_config('idle_in_transaction_session_timeout', sqlc.arg(idle_ms)::bigint::text, true);

-- name: Now :one
SELECT now()::timestamptz;

-- name: PlanForValues :exec
-- For the rest of the transaction, each plan is made for its values, so that filters left empty fall away.
SELECT set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true),
       set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true);

-- name: CurrentBackend :one
SELECT pg_backend_pid()::integer AS pid, now()::timestamptz AS seen_at;

-- name: BackendIsWorking :one
-- Whether that server process is running a statement. One that began later only has the same pid. Columns that the role
-- may not read are null, and then it is enough that the process is there.
SELECT EXISTS (
    SELECT 1 FROM pg_catalog.pg_stat_activity a
    WHERE a.pid = @pid::integer
      AND (a.backend_start > @seen_at::timestamptz OR a.state LIKE 'idle%' OR a.wait_event_type = 'Lock') IS NOT TRUE
);
