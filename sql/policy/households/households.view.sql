CREATE OR REPLACE VIEW reel.preferences AS
SELECT user_id, field, value FROM reel_core.preferences, reel_core.time_zone_sent;

COMMENT ON VIEW reel.preferences IS 'What users say they like; see reel.set_preferences';
COMMENT ON COLUMN reel.preferences.user_id IS 'The household';
COMMENT ON COLUMN reel.preferences.field IS 'actors, directors or genres';
COMMENT ON COLUMN reel.preferences.value IS 'The name, as it was given';

CREATE OR REPLACE VIEW reel.households AS
SELECT user_id, max_age, packages, shared FROM reel_core.households, reel_core.time_zone_sent
WHERE num_nonnulls(max_age, packages, shared) > 0;

COMMENT ON VIEW reel.households IS 'The households that have settings; see reel.set_household';
COMMENT ON COLUMN reel.households.user_id IS 'The household';
COMMENT ON COLUMN reel.households.max_age IS 'Its age limit';
COMMENT ON COLUMN reel.households.packages IS 'What it may watch; null leaves that to the request';
COMMENT ON COLUMN reel.households.shared IS 'Whether several people use its box; null is a guess';
