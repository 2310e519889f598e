CREATE OR REPLACE VIEW reel.models AS
SELECT m.model, v.version, v.params, v.engine, v.as_of, v.published_at
FROM reel_core.models m LEFT JOIN reel_core.versions v ON v.version = m.serving_version
WHERE learns_from <> 'ticks'
UNION ALL
SELECT model, NULL, built_with, 'sql', clock, ticked_at
FROM reel_core.models, reel_core.realtime_state() WHERE reel_core.is_realtime(model);

COMMENT ON VIEW reel.models IS 'Each model, and the version of it that is serving';
COMMENT ON COLUMN reel.models.model IS 'The name that reel.recommend takes';
COMMENT ON COLUMN reel.models.version IS 'Null until a refresh has built it, and for realtime';
COMMENT ON COLUMN reel.models.params IS 'What it was built with';
COMMENT ON COLUMN reel.models.engine IS 'What built it: sql, plpython, citus or worker';
COMMENT ON COLUMN reel.models.as_of IS 'It has learned from the events up to this time';
COMMENT ON COLUMN reel.models.published_at IS 'When it began to serve; for realtime, the last tick';
