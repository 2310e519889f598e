CREATE OR REPLACE VIEW reel.impressions AS
SELECT t.* FROM reel_core.shown_tiles t, reel_core.time_zone_sent;

COMMENT ON VIEW reel.impressions IS
    'Each tile of each list that the API served, or a caller logged';
COMMENT ON COLUMN reel.impressions.user_id IS 'The household; null for similar items without one';
COMMENT ON COLUMN reel.impressions.at IS 'When it was served';
COMMENT ON COLUMN reel.impressions.request_id IS
    'As in the answer, and in the events that it led to';
COMMENT ON COLUMN reel.impressions.row_name IS
    'The home row, or recommendations, similar, whats_on or continue_watching';
COMMENT ON COLUMN reel.impressions.row_rank IS 'The row''s place on the screen, from 1';
COMMENT ON COLUMN reel.impressions.position IS 'The tile''s place in the row, from 1';
COMMENT ON COLUMN reel.impressions.item_id IS 'What was shown';
COMMENT ON COLUMN reel.impressions.source IS 'The model that gave it';
COMMENT ON COLUMN reel.impressions.version IS 'Of that model; null for one without versions';
COMMENT ON COLUMN reel.impressions.experiment IS 'The experiment that the household was in';
COMMENT ON COLUMN reel.impressions.arm IS 'Its arm';
