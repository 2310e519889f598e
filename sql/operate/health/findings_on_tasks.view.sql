CREATE OR REPLACE VIEW reel_core.findings_on_tasks (name, status, detail, remedy) AS
SELECT 'schedule',
    -- Who has not asked for a schedule may well refresh by other means.
    CASE WHEN failure IS NOT NULL THEN 'error'
        WHEN overdue IS NOT NULL OR (is_unseen AND set_by IS NOT NULL) THEN 'warning' ELSE 'ok' END,
    coalesce(runner || ' refreshes at ' || to_char(nightly_at, 'HH24:MI "UTC"'), 'none is set')
        || CASE WHEN failure IS NOT NULL THEN '; its jobs fail: ' || failure
            WHEN NOT is_unseen THEN '' WHEN runner = 'worker' THEN ' once it is started'
            ELSE '; no job has run yet' END
        || coalesce('; overdue: ' || overdue, ''),
    CASE runner WHEN 'pg_cron' THEN 'The first job runs within a minute. After that, look at '
            'cron.job_run_details in pg_cron''s database, and CALL reel.schedule() again.'
        ELSE 'Run pgreel worker, or CALL reel.schedule() with pg_cron.' END
FROM reel_core.schedule s, reel_core.cron_failure() failure, LATERAL (
    SELECT runner IS NOT NULL AND NOT EXISTS (
        SELECT FROM reel_core.tasks WHERE task = runner OR (runner, task) = ('worker', 'refresh'))
        AS is_unseen) presence, LATERAL (
    SELECT string_agg(task, ', ') AS overdue
    FROM (VALUES
        ('refresh', interval '26 hours',
            (SELECT max(started_at) FROM reel_core.runs WHERE lane = 'refresh')),
        ('upkeep', interval '26 hours',
            (SELECT began_at FROM reel_core.tasks WHERE task = 'upkeep'))
    ) AS expected (task, every, last_at)
    WHERE runner IS NOT NULL AND greatest(last_at, set_at) < now() - every) late

UNION ALL
SELECT 'retention', 'ok', format('events before %s are trimmed, and refused', refused_before), NULL
FROM reel_core.retention

UNION ALL
SELECT 'worker presence',
    CASE WHEN began_at < now() - interval '2 minutes' AND (reel_core.setting('worker')::boolean
        OR (SELECT runner FROM reel_core.schedule) = 'worker') THEN 'warning' ELSE 'ok' END,
    coalesce('last seen ' || date_trunc('second', greatest(now() - began_at, '0'::interval))
        || CASE WHEN began_at IS NOT NULL THEN ' ago' END, 'none has ever run'),
    'Start pgreel worker again, or turn the operator''s setting worker off.'
FROM (SELECT max(began_at) AS began_at FROM reel_core.tasks WHERE task = 'worker') seen

UNION ALL
SELECT 'last error', CASE WHEN is_open THEN 'error' ELSE 'ok' END,
    coalesce(format('%s at %s: %s', task, date_trunc('second', at), error)
        || CASE WHEN is_open THEN '' WHEN NOT is_open THEN ' (it has run since)' END, 'none'),
    'Mend the cause. The next run goes on from where this one stopped.'
FROM (SELECT) one_row LEFT JOIN (
    SELECT task, failed_at AS at, error, failed_at >= began_at AS is_open
    FROM reel_core.tasks WHERE error IS NOT NULL
    UNION ALL
    SELECT 'pg_cron', now(), failure, true FROM reel_core.cron_failure() failure
    WHERE failure IS NOT NULL
    UNION ALL
    SELECT 'refresh', stepped_at, s.error, run_id = (
        SELECT max(run_id) FROM reel_core.runs WHERE lane = 'refresh')
    FROM reel_core.run_states s JOIN reel_core.runs USING (run_id)
    WHERE s.lane = 'refresh' AND s.state = 'failed'
    ORDER BY is_open DESC, at DESC LIMIT 1) newest ON true

UNION ALL
SELECT 'fallback share', CASE WHEN share > 0.5 THEN 'warning' ELSE 'ok' END,
    coalesce(round(100 * share) || '% of the top picks of the last hour came from a fallback',
        'no top picks were logged in the last hour'),
    'Check that models are built, that events arrive with the same user ids, and that items have '
    'ages and packages that fit the households.'
FROM (
    SELECT avg((source IN ('popular', 'trending', 'catalogue')
        AND NOT (SELECT reel_core.auto_params() -> 'weights') ? source AND (source = 'catalogue'
            OR NOT (SELECT reel_core.is_ranker(reel_core.auto_params() -> 'weights')))
    )::integer) AS share
    FROM reel_core.recent_top_picks(), unnest(sources) source) tiles
WHERE reel_core.is_store_reachable();
