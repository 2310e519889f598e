-- The ratings that depend on the given users' items, from the events up to `as_of`. It reads only
-- events and items, which is why their order of arrival cannot matter. The rating is null for a
-- title with only zaps, and for an episode, which may have been a title until now.
CREATE OR REPLACE FUNCTION reel_core.derive_ratings(
    touched reel_core.user_item[], as_of timestamptz, clock reel_core.slot_clock,
    unfolded reel_core.live_views[]
) RETURNS SETOF reel_core.rating
LANGUAGE sql STABLE AS $$
    WITH sittings AS (
        -- A start and its heartbeats are one row; any other event is a row of its own.
        SELECT e.user_id, e.title_key, e.item_key, e.kind, e.runtime_minutes,
            max(e.length) AS length,
            min(e.at) AS at, max(e.at) AS last_event_at, bool_or(e.is_zapping) AS is_zapping,
            max(e.seconds) FILTER (WHERE e.type = 'play') AS seconds,
            bool_or(e.type = 'purchase'
                OR (e.type = 'play' AND e.seconds IS NULL AND e.playback_id IS NULL)) AS untimed,
            -- Sorts by time, then by key; the last element is the rating.
            max(ARRAY[
                coalesce(to_char(e.at AT TIME ZONE 'UTC', 'YYYYMMDDHH24MISSUS'), ''),
                coalesce(e.event_id, ''), encode(e.digest, 'hex'),
                CASE e.type WHEN 'like' THEN '5' WHEN 'dislike' THEN '1'
                    ELSE e.rating::float8::numeric::text END
            ]) FILTER (WHERE e.type IN ('rating', 'like', 'dislike')) AS opinion
        FROM reel_core.evidence(touched, as_of, unfolded) e
        GROUP BY e.user_id, e.title_key, e.item_key, e.kind, e.runtime_minutes,
            CASE WHEN e.type = 'play' THEN e.playback_id END,
            CASE WHEN e.type <> 'play' OR e.playback_id IS NULL THEN e.digest END
    ), viewings AS (
        SELECT user_id, title_key, item_key <> title_key AS is_episode,
            (max(opinion))[4]::float8 AS opinion,
            greatest(
                CASE WHEN bool_or(untimed) THEN 4 END,
                reel_core.watch_rating(sum(seconds::float8) / 60,
                    coalesce(max(length) / 60::float8, runtime_minutes), kind)) AS implied,
            -- A zap dates a rating, and adds its slot, only where nothing else does.
            CASE WHEN bool_or(counts) THEN max(at) FILTER (WHERE counts)
                ELSE max(at) END AS rated_at,
            CASE WHEN bool_or(counts) THEN bit_or(slot) FILTER (WHERE counts) ELSE bit_or(slot) END
                AS slots,
            max(last_event_at) AS last_event_at
        FROM (
            SELECT *, reel_core.slot_bit(at, clock) AS slot,
                untimed OR opinion IS NOT NULL OR (NOT is_zapping
                    AND reel_core.is_real_sitting(seconds, runtime_minutes, kind)) AS counts
            FROM sittings OFFSET 0) s
        GROUP BY user_id, title_key, item_key, kind, runtime_minutes
    )
    SELECT user_id, title_key,
        coalesce(
            max(opinion) FILTER (WHERE NOT is_episode),
            greatest(
                max(implied) FILTER (WHERE NOT is_episode),
                reel_core.series_rating(
                    count(*) FILTER (WHERE is_episode AND rating >= 3),
                    max(rating) FILTER (WHERE is_episode))))::real,
        coalesce(bit_or(slots) FILTER (WHERE rating IS NOT NULL), 0::smallint),
        max(rated_at) FILTER (WHERE rating IS NOT NULL),
        max(last_event_at)
    FROM (SELECT *, coalesce(opinion, implied) AS rating FROM viewings) v
    GROUP BY user_id, title_key
$$;
