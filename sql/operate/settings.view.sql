CREATE OR REPLACE VIEW reel.settings AS
SELECT scope AS model, name, coalesce(value, tuned -> scope -> name, default_value) AS value,
    CASE WHEN value IS NOT NULL THEN 'configured' WHEN tuned -> scope ? name THEN 'tuned'
        ELSE 'default' END AS origin,
    default_value, meaning
FROM reel_core.parameters, reel_core.serving_recipe();

COMMENT ON VIEW reel.settings IS 'All that reel.configure can set';
COMMENT ON COLUMN reel.settings.model IS 'A model, or "operator" for settings of the whole';
COMMENT ON COLUMN reel.settings.name IS 'The key to give to reel.configure';
COMMENT ON COLUMN reel.settings.value IS 'The value in force';
COMMENT ON COLUMN reel.settings.origin IS 'configured, tuned or default; each wins over the next';
COMMENT ON COLUMN reel.settings.default_value IS 'The value while none is set';
COMMENT ON COLUMN reel.settings.meaning IS 'What it does';
