CREATE OR REPLACE VIEW reel.health AS
WITH findings (name, status, detail, remedy) AS (
    SELECT 'model ' || m.model,
        CASE WHEN v.published_at > now() - interval '2 days' THEN 'ok' ELSE 'warning' END,
        coalesce('version ' || v.version || ', published '
            || date_trunc('second', now() - v.published_at) || ' ago', 'not built'),
        'CALL reel.refresh(), at least daily.'
    FROM reel_core.models m LEFT JOIN reel_core.versions v ON v.version = m.serving_version
    WHERE m.model = ANY ((SELECT reel_core.needed_models('{auto}',
        (reel_core.serving_recipe()).tuned))::text[])
        AND (v.version IS NOT NULL OR NOT reel_core.needs_worker(m.model))
    UNION ALL
    SELECT 'tuning', CASE WHEN rejected IS NULL THEN 'ok' ELSE 'warning' END,
        coalesce(rejected, why, 'not tuned yet'),
            'The earlier recipe still serves. Try pgreel tune.'
    FROM reel_core.serving_recipe()
    UNION ALL
    SELECT 'worker',
        CASE WHEN max(attempts) >= reel_core.most_attempts() AND NOT bool_or(running) THEN 'error'
            WHEN count(*) > 0 AND NOT bool_or(running) THEN 'warning' ELSE 'ok' END,
        coalesce(string_agg(concat(
            CASE WHEN running THEN 'working on ' WHEN attempts >= reel_core.most_attempts()
                THEN 'gave up on ' ELSE 'waiting for pgreel worker: ' END, needs,
            ' (' || error || ')'), '; '), 'no job is waiting'),
        'The other models serve. Run pgreel worker or pgreel refresh, or turn the operator''s '
        'setting worker off.'
    FROM reel_core.jobs j LEFT JOIN LATERAL (
        SELECT state, error, backend_pid FROM reel_core.runs r WHERE r.job_id = j.job_id
        ORDER BY run_id DESC LIMIT 1) latest ON true,
        LATERAL (SELECT coalesce(
            state = 'running' AND backend_pid IN (SELECT pid FROM pg_stat_activity), false)
                AS running) a
    UNION ALL
    (SELECT 'last refresh', CASE state WHEN 'failed' THEN 'error' ELSE 'ok' END,
        concat_ws(': ', state, error, CASE WHEN state = 'running' THEN (
            SELECT label FROM reel_core.steps s
            WHERE s.run_id = r.run_id AND NOT done ORDER BY position LIMIT 1) END),
        'Mend the cause, and CALL reel.refresh() again.'
    FROM reel_core.runs r WHERE lane = 'refresh' ORDER BY run_id DESC LIMIT 1)
    UNION ALL
    SELECT 'attached ' || source, CASE WHEN stored + unchanged = 0 THEN 'warning' ELSE 'ok' END,
        format('%s events at its last reading', stored + unchanged), 'Fill the table, then refresh.'
    FROM reel_core.loads WHERE kind = 'attached' AND undone_at IS NULL
    UNION ALL
    SELECT 'content', CASE WHEN count(*) > 0 THEN 'warning' ELSE 'ok' END,
        format('%s new or changed items are not in lsa yet', count(*)),
        'Too many came to fold in. Run pgreel refresh.'
    FROM reel_core.content_changes(
        (SELECT serving_version FROM reel_core.models WHERE model = 'lsa'))
    UNION ALL
    SELECT 'backlog', CASE WHEN min(queued_at) < now() - interval '2 days' THEN 'warning'
        ELSE 'ok' END,
        format('%s users have events that are not folded yet', count(DISTINCT user_id)),
        'Their lists are right, but slower. CALL reel.refresh().'
    FROM reel_core.pending
    UNION ALL
    SELECT 'refused records', CASE WHEN count(*) > 0 THEN 'warning' ELSE 'ok' END,
        format('%s in the last day', count(*)), 'SELECT * FROM reel.refusals shows each cause.'
    FROM reel_core.refusals WHERE refused_at > now() - interval '1 day'
    UNION ALL
    SELECT 'uncatalogued items',
        CASE WHEN bool_or(catalogued) AND NOT bool_and(catalogued) THEN 'warning' ELSE 'ok' END,
        format('%s of %s are known only from events or episodes',
            count(*) FILTER (WHERE NOT catalogued), count(*)),
        'No list shows them. Load their records: SELECT * FROM reel.items WHERE NOT catalogued.'
    FROM reel_core.items WHERE withdrawn_at IS NULL
    UNION ALL
    SELECT 'fast path', 'ok',
        coalesce('builds use SQL: ' || reel_core.fast_path_obstacle(), 'builds use PL/Python'), NULL
)
SELECT name, status, detail, CASE WHEN status <> 'ok' THEN remedy END AS remedy FROM findings;

COMMENT ON VIEW reel.health IS 'One row for each thing that a DBA should watch';
COMMENT ON COLUMN reel.health.name IS 'What was checked';
COMMENT ON COLUMN reel.health.status IS 'ok, warning or error';
COMMENT ON COLUMN reel.health.detail IS 'What was found';
COMMENT ON COLUMN reel.health.remedy IS 'What to do, unless it is ok';
