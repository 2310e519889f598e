CREATE OR REPLACE VIEW reel.events AS
SELECT e.user_id, i.item_id, e.channel_id, e.type::text, e.at, e.seconds, e.position, e.rating,
    e.playback_id, e.event_id, e.request_id, e.origin, nullif(e.load_id, 0) AS load_id
FROM reel_core.events e LEFT JOIN reel_core.items i USING (item_key), reel_core.time_zone_sent;

COMMENT ON VIEW reel.events IS 'Every stored event, once';
COMMENT ON COLUMN reel.events.user_id IS 'The household';
COMMENT ON COLUMN reel.events.item_id IS 'What it is about';
COMMENT ON COLUMN reel.events.channel_id IS 'For a live event';
COMMENT ON COLUMN reel.events.type IS
    'play, purchase, rating, like, dislike, live, search or browse';
COMMENT ON COLUMN reel.events.at IS 'When it began; null for undated history';
COMMENT ON COLUMN reel.events.seconds IS 'Time really watched, so far in this playback';
COMMENT ON COLUMN reel.events.position IS 'Where the player stood, in seconds';
COMMENT ON COLUMN reel.events.rating IS 'From 0.5 to 5, after any rescaling';
COMMENT ON COLUMN reel.events.playback_id IS 'Shared by a start and its heartbeats';
COMMENT ON COLUMN reel.events.event_id IS 'The sender''s key';
COMMENT ON COLUMN reel.events.request_id IS 'Of the list that led to it';
COMMENT ON COLUMN reel.events.origin IS 'Where in the interface it began';
COMMENT ON COLUMN reel.events.load_id IS 'The load that holds it; null for SQL and HTTP calls';
