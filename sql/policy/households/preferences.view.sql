CREATE OR REPLACE VIEW reel.preferences AS
SELECT user_id, field, value FROM reel_core.preferences, reel_core.time_zone_sent;

COMMENT ON VIEW reel.preferences IS 'What users say they like; see reel.set_preferences';
COMMENT ON COLUMN reel.preferences.user_id IS 'The household';
COMMENT ON COLUMN reel.preferences.field IS 'actors, directors or genres';
COMMENT ON COLUMN reel.preferences.value IS 'The name, as it was given';
