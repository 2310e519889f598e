-- The ratings that depend on the given users' items, from the events up to `as_of`. It reads only
-- events and items, which is why their order of arrival cannot matter. The rating is null for a
-- title with only zaps, and for an episode, which may have been a title until now.
CREATE OR REPLACE FUNCTION reel_core.derive_ratings(
    touched reel_core.user_item[], as_of timestamptz, clock reel_core.slot_clock,
    pending_views reel_core.live_views[]
) RETURNS SETOF reel_core.rating LANGUAGE sql STABLE AS $$
    WITH sittings AS (
        -- A start and its heartbeats are one row; any other event is a row of its own.
        SELECT user_id, title_key, item_key, kind, runtime_minutes, max(length) AS length,
            CASE WHEN playback IS NULL THEN max(at) ELSE min(at) END AS at,
            max(at) AS last_event_at, bool_or(is_zapping) AS is_zapping, max(place) AS place,
            reel_core.sitting_seconds(max(seconds) FILTER (WHERE type = 'play'),
                array_agg(reel_core.report(at, place, seconds))
                    FILTER (WHERE reel_core.is_untimed_report(playback, seconds, place)),
                playback) AS seconds,
            bool_or(type = 'purchase') AS is_purchase,
            bool_or(type = 'play' AND num_nonnulls(seconds, playback, place) = 0) AS is_whole,
            -- Sorts by time, then by key; the last element is the rating.
            max(ARRAY[
                coalesce(to_char(at AT TIME ZONE 'UTC', 'YYYYMMDDHH24MISSUS'), ''),
                coalesce(event_id, ''), encode(digest, 'hex'),
                CASE type WHEN 'like' THEN '5' WHEN 'dislike' THEN '1'
                    ELSE rating::float8::numeric::text END
            ]) FILTER (WHERE type IN ('rating', 'like', 'dislike')) AS opinion
        FROM (
            SELECT *, CASE type WHEN 'play' THEN playback_id END AS playback,
                CASE type WHEN 'play' THEN position END AS place
            FROM reel_core.current_evidence(touched, as_of, pending_views)) e
        GROUP BY user_id, title_key, item_key, kind, runtime_minutes, playback, CASE
            WHEN type <> 'play' OR NOT reel_core.is_heartbeat(playback, seconds, place) THEN digest
        END
    ), viewings AS (
        SELECT user_id, title_key, item_key <> title_key AS is_episode,
            (max(opinion))[4]::float8 AS opinion,
            greatest(
                CASE WHEN bool_or(is_purchase OR is_whole) THEN 4 END,
                reel_core.watch_rating(sum(seconds::float8) / 60,
                    coalesce(max(length) / 60::float8, runtime_minutes), kind)) AS implied,
            bool_or(is_whole) OR reel_core.is_half_watched(sum(seconds::float8) / 60,
                coalesce(max(length) / 60::float8, runtime_minutes), kind) AS is_watched,
            bool_or(is_purchase) AS is_bought,
            -- A zap dates a rating, and adds its slot, only where nothing else does.
            CASE WHEN bool_or(counts) THEN max(at) FILTER (WHERE counts)
                ELSE max(at) END AS rated_at,
            min(at) FILTER (WHERE counts) AS begun_at,
            CASE WHEN bool_or(counts) THEN bit_or(slot) FILTER (WHERE counts) ELSE bit_or(slot) END
                AS slots,
            max(last_event_at) AS last_event_at,
            -- Trimmed zaps no longer tell whether they left a position.
            bool_or(place >= 60 OR is_zapping) AS is_placed,
            CASE WHEN kind <> 'clip' THEN coalesce(
                max(coalesce(last_event_at, '-infinity')) FILTER (WHERE can_go_on),
                max(at) FILTER (WHERE is_zapping)) END AS played_at
        FROM (
            SELECT *, is_purchase OR is_whole OR opinion IS NOT NULL OR is_real AS counts,
                -- Nothing is left of a film that was played whole, or a programme that was on air.
                CASE WHEN item_key <> title_key THEN is_whole OR is_real OR place >= 60
                    ELSE place >= 60 OR (is_real AND (length IS NULL OR kind <> 'programme'))
                END AS can_go_on
            FROM (
                SELECT *, reel_core.slot_bit(at, clock) AS slot, NOT is_zapping
                    AND reel_core.is_real_sitting(seconds, runtime_minutes, kind) AS is_real
                FROM sittings OFFSET 0) timed
            OFFSET 0) judged
        GROUP BY user_id, title_key, item_key, kind, runtime_minutes
    )
    SELECT user_id, title_key,
        coalesce(
            max(opinion) FILTER (WHERE NOT is_episode),
            greatest(
                max(implied) FILTER (WHERE NOT is_episode),
                reel_core.series_rating(
                    count(*) FILTER (WHERE is_episode AND reel_core.is_liked(rating)),
                    max(rating) FILTER (WHERE is_episode))))::real,
        coalesce(bit_or(slots) FILTER (WHERE rating IS NOT NULL), 0::smallint),
        max(rated_at) FILTER (WHERE rating IS NOT NULL),
        max(last_event_at),
        CASE WHEN bool_or(is_watched) THEN 'w' WHEN bool_or(reel_core.is_liked(opinion)) THEN 'l'
            WHEN bool_or(is_bought) THEN 'b' END::"char",
        CASE WHEN bool_or(rating IS NOT NULL OR is_placed) THEN max(played_at) END,
        nullif(min(begun_at) FILTER (WHERE rating IS NOT NULL),
            max(rated_at) FILTER (WHERE rating IS NOT NULL))
    FROM (SELECT *, coalesce(opinion, implied) AS rating FROM viewings) v
    GROUP BY user_id, title_key
$$;

-- What is stored about these users' items, under the pending changes to one user's live views.
CREATE OR REPLACE FUNCTION reel_core.current_evidence(
    touched reel_core.user_item[], as_of timestamptz, pending_views reel_core.live_views[]
) RETURNS SETOF reel_core.evidence LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.evidence_for(touched, as_of) stored
    WHERE pending_views = '{}' OR NOT EXISTS (
        SELECT FROM unnest(pending_views) u
        WHERE timestamptz_send(u.at) || convert_to(u.channel_id, 'UTF8') = stored.digest)
    UNION ALL
    -- A view that is gone leaves a row of nulls.
    SELECT u.user_id, i.title_key, u.item_key, i.kind, i.runtime_minutes, come.*
    FROM unnest(pending_views) u
    CROSS JOIN LATERAL (SELECT * FROM reel_core.items WHERE item_key = u.item_key OFFSET 0) i
    LEFT JOIN LATERAL (
        SELECT 'play'::reel_core.event_type, u.at, u.seconds, NULL::real, NULL, NULL,
            timestamptz_send(u.at) || convert_to(u.channel_id, 'UTF8'), u.length, false, NULL::real
        WHERE u.seconds > 0) come ON true
    WHERE pending_views <> '{}'
$$;
