CREATE OR REPLACE VIEW reel_core.findings_on_workers (name, status, detail, remedy) AS
SELECT 'Citus workers', CASE WHEN absent IS NULL THEN 'ok' ELSE 'error' END,
    coalesce('no answer from ' || absent, 'all answer'),
    'Start it, or promote its standby. Until then its users get no lists, and no tick runs.'
FROM reel_core.absent_workers() absent WHERE reel_core.has_shards();
