CREATE OR REPLACE VIEW reel_core.findings_on_data (name, status, detail, remedy) AS
SELECT 'attached ' || source, CASE WHEN stored + unchanged = 0 THEN 'warning' ELSE 'ok' END,
    format('%s events at its last reading', stored + unchanged), 'Fill the table, then refresh.'
FROM reel_core.loads WHERE kind = 'attached' AND undone_at IS NULL

UNION ALL
SELECT 'backlog', CASE WHEN min(queued_at) < now() - interval '2 days' THEN 'warning' ELSE 'ok' END,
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
FROM reel_core.items WHERE withdrawn_at IS NULL;
