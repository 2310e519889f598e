-- For each user and item, the sum of the sittings that derive_ratings works from.
CREATE OR REPLACE FUNCTION reel_core.viewings(
    touched reel_core.user_item[], as_of timestamptz, clock reel_core.slot_clock,
    pending_views reel_core.live_views[], checkpoints reel_core.checkpoints[]
) RETURNS SETOF reel_core.viewing LANGUAGE sql STABLE AS $$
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
            max(ARRAY[
                coalesce(to_char(at AT TIME ZONE 'UTC', 'YYYYMMDDHH24MISSUS'), ''),
                coalesce(event_id, ''), encode(digest, 'hex'),
                CASE type WHEN 'like' THEN '5' WHEN 'dislike' THEN '1'
                    ELSE rating::float8::numeric::text END
            ]) FILTER (WHERE type IN ('rating', 'like', 'dislike')) AS opinion
        FROM (
            SELECT *, CASE type WHEN 'play' THEN playback_id END AS playback,
                CASE type WHEN 'play' THEN position END AS place
            FROM reel_core.current_evidence(touched, as_of, pending_views, checkpoints)) e
        GROUP BY user_id, title_key, item_key, kind, runtime_minutes, playback, CASE
            WHEN type <> 'play' OR NOT reel_core.is_heartbeat(playback, seconds, place) THEN digest
        END
    ), parts AS (
        SELECT user_id, title_key, item_key, kind, runtime_minutes, opinion, is_purchase, is_whole,
            seconds::float8, length, CASE WHEN counts THEN at END AS begun_at,
            CASE WHEN counts THEN at END AS counted_at,
            CASE WHEN counts THEN slots END AS counted_slots, counts, at, slots, last_event_at,
            -- Trimmed zaps no longer tell whether they left a position.
            place >= 60 OR is_zapping AS is_placed,
            -- Nothing is left of a film that was played whole, or a programme that was on air.
            CASE WHEN place >= 60 OR CASE WHEN item_key <> title_key THEN is_whole OR is_real
                    ELSE is_real AND (length IS NULL OR kind <> 'programme') END
                THEN coalesce(last_event_at, '-infinity') END AS left_at,
            CASE WHEN is_zapping THEN at END AS zapped_at
        FROM (
            SELECT *, is_purchase OR is_whole OR opinion IS NOT NULL OR is_real AS counts
            FROM (
                SELECT *, reel_core.slot_bit(at, clock) AS slots, NOT is_zapping
                    AND reel_core.is_real_sitting(seconds, runtime_minutes, kind) AS is_real
                FROM sittings OFFSET 0) timed) judged
        UNION ALL
        SELECT v.* FROM unnest(checkpoints) c, unnest(c.viewings) v WHERE checkpoints <> '{}'
    )
    SELECT user_id, title_key, item_key, kind, runtime_minutes, max(opinion), bool_or(is_purchase),
        bool_or(is_whole), sum(seconds), max(length), min(begun_at), max(counted_at),
        bit_or(counted_slots), bool_or(counts), max(at), bit_or(slots), max(last_event_at),
        bool_or(is_placed), max(left_at), max(zapped_at)
    FROM parts GROUP BY user_id, title_key, item_key, kind, runtime_minutes
$$;

-- What is stored about these users' items, under the pending changes to one user's live views, and
-- what is open in some checkpoints.
CREATE OR REPLACE FUNCTION reel_core.current_evidence(
    touched reel_core.user_item[], as_of timestamptz, pending_views reel_core.live_views[],
    checkpoints reel_core.checkpoints[]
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
    UNION ALL
    SELECT e.* FROM unnest(checkpoints) c, unnest(c.reports) e WHERE checkpoints <> '{}'
$$;
