CREATE OR REPLACE VIEW reel.auto AS
SELECT reel_core.auto_params() -> 'weights' AS weights, tuned - 'auto' AS params,
    coalesce('the configured ' || (
        SELECT string_agg(scope || '.' || name, ', ' ORDER BY scope, name) FROM reel_core.parameters
        WHERE value IS NOT NULL AND (scope = 'auto' OR reel_core.auto_params() -> 'weights' ? scope)
    ) || ' come first; tuning found: ', '') || why AS why,
    rejected, study_id
FROM reel_core.serving_recipe();

COMMENT ON VIEW reel.auto IS 'What the default model has chosen, and why: one row';
COMMENT ON COLUMN reel.auto.weights IS 'Of the ranker''s features, or of a plain blend''s models';
COMMENT ON COLUMN reel.auto.params IS 'The parameters that tuning changed, by model';
COMMENT ON COLUMN reel.auto.why IS 'What it has learned, and how that did on held-out viewing';
COMMENT ON COLUMN reel.auto.rejected IS
    'Set where the last search lost to the recipe that was serving';
COMMENT ON COLUMN reel.auto.study_id IS 'Its trials are in reel.split_results';
