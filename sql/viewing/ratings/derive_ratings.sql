-- The ratings that depend on the given users' items, from the events up to `as_of`, and those of
-- some checkpoints' titles. It reads only events and items, which is why their order of arrival
-- cannot matter. The rating is null for a title with only zaps, and for an episode, which may have
-- been a title until now.
CREATE OR REPLACE FUNCTION reel_core.derive_ratings(
    touched reel_core.user_item[], as_of timestamptz, clock reel_core.slot_clock,
    pending_views reel_core.live_views[], checkpoints reel_core.checkpoints[]
) RETURNS SETOF reel_core.rating LANGUAGE sql STABLE AS $$
    SELECT user_id, title_key,
        coalesce(
            max(stated) FILTER (WHERE NOT is_episode),
            greatest(
                max(implied) FILTER (WHERE NOT is_episode),
                reel_core.series_rating(
                    count(*) FILTER (WHERE is_episode AND reel_core.is_liked(rating)),
                    max(rating) FILTER (WHERE is_episode))))::real,
        -- A zap dates a rating, and adds its slot, only where nothing else does.
        coalesce(bit_or(CASE WHEN counts THEN counted_slots ELSE slots END)
            FILTER (WHERE rating IS NOT NULL), 0::smallint),
        max(rated_at) FILTER (WHERE rating IS NOT NULL),
        max(last_event_at),
        CASE WHEN bool_or(is_whole OR reel_core.is_half_watched(minutes, runtime, kind)) THEN 'w'
            WHEN bool_or(reel_core.is_liked(stated)) THEN 'l'
            WHEN bool_or(is_purchase) THEN 'b' END::"char",
        CASE WHEN bool_or(rating IS NOT NULL OR is_placed)
            THEN max(coalesce(left_at, zapped_at)) FILTER (WHERE kind <> 'clip') END,
        nullif(min(begun_at) FILTER (WHERE rating IS NOT NULL),
            max(rated_at) FILTER (WHERE rating IS NOT NULL))
    FROM (
        SELECT *, coalesce(stated, implied) AS rating
        FROM (
            SELECT *, item_key <> title_key AS is_episode, opinion[4]::float8 AS stated,
                CASE WHEN counts THEN counted_at ELSE at END AS rated_at,
                greatest(CASE WHEN is_purchase OR is_whole THEN 4 END,
                    reel_core.watch_rating(minutes, runtime, kind)) AS implied
            FROM (
                SELECT *, seconds / 60 AS minutes,
                    coalesce(length / 60::float8, runtime_minutes) AS runtime
                FROM reel_core.viewings(touched, as_of, clock, pending_views, checkpoints)) timed
            OFFSET 0) judged) rated
    GROUP BY user_id, title_key
$$;
