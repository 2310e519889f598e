-- All that ratings are derived from. A lookup by item must say item_key <> 0, as the indexes do.
CREATE OR REPLACE VIEW reel_core.history AS
SELECT user_id, item_key, at FROM reel_core.events
UNION ALL SELECT user_id, item_key, at FROM reel_core.live_views
UNION ALL SELECT user_id, item_key, at FROM reel_core.summaries;

-- What of it can give a rating, with a live view as a play.
CREATE OR REPLACE VIEW reel_core.stored_evidence AS
SELECT * FROM (
    SELECT user_id, item_key, type, at, seconds, rating, playback_id, event_id, digest,
        NULL::real AS length, false AS is_zapping, 'events' AS origin, position
    FROM reel_core.events
    UNION ALL
    SELECT user_id, item_key, 'play', at, seconds, NULL, NULL, NULL,
        timestamptz_send(at) || convert_to(channel_id, 'UTF8'), length, false, 'live_views', NULL
    FROM reel_core.live_views
    UNION ALL
    SELECT user_id, item_key, type, at, seconds, rating, NULL, NULL, digest, length, is_zapping,
        'summaries', NULL
    FROM reel_core.summaries) stored
WHERE type NOT IN ('live', 'search', 'browse');

CREATE OR REPLACE VIEW reel_core.shown_tiles AS
SELECT nullif(p.user_id, '') AS user_id, p.at, p.request_id, p.row_name, p.row_rank,
    tile.position::integer, i.item_id, tile.source, tile.version, a.experiment, a.arm
FROM reel_core.impressions p
CROSS JOIN unnest(coalesce(p.item_keys, p.title_keys), p.sources, p.versions)
    WITH ORDINALITY AS tile (item_key, source, version, position)
LEFT JOIN reel_core.items i USING (item_key) LEFT JOIN reel_core.arms a USING (arm_id);
