CREATE OR REPLACE VIEW reel_core.findings_on_models (name, status, detail, remedy) AS
SELECT 'model ' || m.model,
    CASE WHEN v.published_at > now() - interval '2 days' AND NOT is_empty THEN 'ok'
        ELSE 'warning' END,
    coalesce(
        'version ' || v.version || CASE WHEN is_empty THEN ' is empty' ELSE '' END || ', published '
            || date_trunc('second', now() - v.published_at) || ' ago',
        'not built'),
    CASE WHEN is_empty THEN 'Only its fallbacks serve. Load more viewing, or check reel.settings.'
        ELSE 'CALL reel.refresh(), at least daily.' END
FROM reel_core.models m LEFT JOIN reel_core.versions v ON v.version = m.serving_version,
    LATERAL (SELECT v.list_length IS NOT NULL AND NOT EXISTS (
        SELECT FROM reel_core.similar_lists s WHERE s.version = v.version) AS is_empty) contents
WHERE (v.version IS NOT NULL OR NOT reel_core.needs_worker(m.model)) AND m.model IN (
    SELECT unnest(reel_core.needed_models('{auto}', tuned)) FROM reel_core.serving_recipe())

UNION ALL
SELECT 'tuning', CASE WHEN rejected IS NULL THEN 'ok' ELSE 'warning' END,
    coalesce(rejected, why, 'not tuned yet'), 'The earlier recipe still serves. Try pgreel tune.'
FROM reel.auto

UNION ALL
SELECT 'worker',
    CASE WHEN bool_or(given_up) THEN 'error' WHEN NOT bool_or(running) THEN 'warning' ELSE 'ok' END,
    coalesce(string_agg(DISTINCT concat(
        CASE WHEN running THEN 'working on ' WHEN given_up THEN 'gave up on '
            ELSE 'waiting for pgreel worker: ' END,
        needs, ' (' || error || ')'), '; '), 'no job is waiting'),
    string_agg(DISTINCT CASE
        WHEN (request).kind <> 'evaluate' THEN 'The other models serve. Run pgreel worker or '
            'pgreel refresh, or turn the operator''s setting worker off.'
        WHEN given_up THEN 'Mend the cause, and evaluate again.'
        ELSE 'Run pgreel worker --once.' END, ' ')
FROM reel_core.jobs j
LEFT JOIN LATERAL (
    SELECT state, error FROM reel_core.run_states r WHERE r.job_id = j.job_id
    ORDER BY run_id DESC LIMIT 1) latest ON true,
    LATERAL (SELECT state IS NOT DISTINCT FROM 'running' AS running) now,
    LATERAL (SELECT attempts >= reel_core.most_attempts() AND NOT running AS given_up) verdict

UNION ALL
(SELECT 'last refresh', CASE state WHEN 'failed' THEN 'error' ELSE 'ok' END,
    concat_ws(': ', state, error, CASE WHEN state = 'running' THEN (
        SELECT format('step %s of %s so far, %s', count(*) FILTER (WHERE done) + 1, count(*),
            (array_agg(coalesce(label, routine) ORDER BY position) FILTER (WHERE NOT done))[1])
        FROM reel_core.steps s WHERE s.run_id = r.run_id) END),
    'Mend the cause, and CALL reel.refresh() again.'
FROM reel_core.run_states r WHERE lane = 'refresh' ORDER BY run_id DESC LIMIT 1)

UNION ALL
SELECT 'content', CASE WHEN count(*) > 0 THEN 'warning' ELSE 'ok' END,
    format('%s new or changed items are not in lsa yet', count(*)),
    'Too many came at once. Run pgreel refresh.'
FROM reel_core.content_changes((reel_core.content_models())[1].version)

UNION ALL
SELECT 'fast path', CASE WHEN lacks_package THEN 'warning' ELSE 'ok' END,
    coalesce('builds use SQL: ' || obstacle, 'builds use PL/Python'),
    CASE WHEN lacks_package THEN 'Install it on the server, or set fast_path to false.' END
FROM reel_core.fast_path_obstacle() obstacle,
    starts_with(obstacle, 'the server''s Python') lacks_package;
