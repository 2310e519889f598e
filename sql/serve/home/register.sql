SELECT reel_core.register_row_type('continue_watching', 'continue_watching_row',
    is_personal => true, shows_watched => true);
SELECT reel_core.register_row_type('top_picks', 'top_picks_row', is_personal => true);
SELECT reel_core.register_row_type(
    'because_you_watched', 'because_you_watched_row', is_personal => true);
SELECT reel_core.register_row_type('on_' || name, 'on_air_row',
    is_personal => true, shows_watched => true, options => jsonb_build_object('window', name))
FROM unnest('{now, next, tonight}'::text[]) name;
SELECT reel_core.register_row_type('trending', 'trending_row', is_personal => false);
SELECT reel_core.register_row_type('new', 'new_row', is_personal => false);
