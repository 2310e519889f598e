CREATE OR REPLACE VIEW reel.experiments AS
SELECT experiment,
    CASE WHEN ended_at IS NOT NULL THEN 'ended' WHEN started_at IS NULL THEN 'waiting'
        ELSE 'running' END AS state,
    started_at, ended_at, arm, (upper(hash_range) - lower(hash_range))::float8 AS share,
    is_holdout, model, params
FROM reel_core.experiments JOIN reel_core.arms USING (experiment);

COMMENT ON VIEW reel.experiments IS 'Each arm of each experiment; see reel.start_experiment';
COMMENT ON COLUMN reel.experiments.experiment IS 'Its name';
COMMENT ON COLUMN reel.experiments.state IS 'waiting for a refresh, running or ended';
COMMENT ON COLUMN reel.experiments.started_at IS 'When its arms began to serve';
COMMENT ON COLUMN reel.experiments.ended_at IS 'When it was stopped';
COMMENT ON COLUMN reel.experiments.arm IS 'The arm''s name';
COMMENT ON COLUMN reel.experiments.share IS 'Of all households';
COMMENT ON COLUMN reel.experiments.is_holdout IS 'Whether its lists are the same for everyone';
COMMENT ON COLUMN reel.experiments.model IS 'What answers in place of auto';
COMMENT ON COLUMN reel.experiments.params IS 'Where they differ from that model''s usual ones';
