CREATE OR REPLACE VIEW reel.health AS
SELECT name, status, detail, CASE WHEN status <> 'ok' THEN remedy END AS remedy
FROM (TABLE reel_core.findings_on_models UNION ALL TABLE reel_core.findings_on_sources
      UNION ALL TABLE reel_core.findings_on_data UNION ALL TABLE reel_core.findings_on_workers
      UNION ALL TABLE reel_core.findings_on_tasks) findings;

COMMENT ON VIEW reel.health IS 'One row for each thing that a DBA should watch';
COMMENT ON COLUMN reel.health.name IS 'What was checked';
COMMENT ON COLUMN reel.health.status IS 'ok, warning or error';
COMMENT ON COLUMN reel.health.detail IS 'What was found';
COMMENT ON COLUMN reel.health.remedy IS 'What to do, unless it is ok';
