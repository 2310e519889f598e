CREATE OR REPLACE VIEW reel.home_rows AS
SELECT row_name, position, title, content, n, model, kinds, genre, catalog, enabled
FROM reel_core.home_rows;

COMMENT ON VIEW reel.home_rows IS 'The rows of the home screen. Insert, update and delete here';
COMMENT ON COLUMN reel.home_rows.row_name IS 'The row''s id, for middleware and reports';
COMMENT ON COLUMN reel.home_rows.position IS
    'Lower is higher on the screen, and picks its titles first';
COMMENT ON COLUMN reel.home_rows.title IS
    'The heading; in because_you_watched, {title} is replaced';
COMMENT ON COLUMN reel.home_rows.content IS
    'continue_watching, top_picks, because_you_watched, on_now, on_next, on_tonight, trending or '
    'new';
COMMENT ON COLUMN reel.home_rows.n IS 'Its length, up to 100; null for that of the request';
COMMENT ON COLUMN reel.home_rows.model IS
    'For top_picks and because_you_watched; null is auto. For trending, realtime gives the live '
    'chart';
COMMENT ON COLUMN reel.home_rows.kinds IS 'Only titles of these kinds';
COMMENT ON COLUMN reel.home_rows.genre IS 'Only titles of this genre';
COMMENT ON COLUMN reel.home_rows.catalog IS 'Only titles of this catalogue';
COMMENT ON COLUMN reel.home_rows.enabled IS 'False leaves it out';
