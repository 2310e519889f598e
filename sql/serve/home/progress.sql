-- A user's sittings of these items between two times. Four fifths watched live are a whole one, as
-- is a play that tells neither time nor position.
CREATE OR REPLACE FUNCTION reel_core.sittings_of(
    viewer text, keys integer[], since timestamptz, until timestamptz
) RETURNS TABLE (item_key integer, at timestamptz, seconds real, "position" real, is_whole boolean)
LANGUAGE sql STABLE AS $$
    SELECT item_key, coalesce(max(at), '-infinity'), max(seconds),
        (array_agg(position ORDER BY at DESC, seconds DESC NULLS LAST, position DESC)
            FILTER (WHERE position IS NOT NULL))[1],
        playback_id IS NULL AND count(seconds) + count(position) = 0
    FROM reel_core.events
    WHERE user_id = viewer AND item_key = ANY (keys) AND type = 'play'
        AND coalesce(at >= since AND at < until, until = 'infinity')
    GROUP BY item_key, playback_id, CASE WHEN playback_id IS NULL THEN digest END
    UNION ALL
    SELECT item_key, at, seconds, position, is_whole FROM reel_core.places
    WHERE user_id = viewer AND item_key = ANY (keys) AND at >= since
    UNION ALL
    SELECT item_key, max(at), NULL, NULL, true FROM reel_core.live_views
    WHERE item_key = ANY (keys) AND user_id = viewer AND at >= since AND at < until
    GROUP BY item_key HAVING sum(seconds) >= 0.8 * min(length)
$$;

-- Where a user stands in each of these films or episodes that they have played for a minute or
-- more: at the last reported position, plus the time watched after it. Nine tenths finish it; of an
-- episode without a position, four fifths, since titles and credits are skipped. So does a whole
-- sitting, and, without a runtime, no position.
CREATE OR REPLACE FUNCTION reel_core.progress(
    viewer text, keys integer[], since timestamptz, until timestamptz
)
RETURNS SETOF reel_core.progress
LANGUAGE sql STABLE AS $$
    SELECT item_key, max(at), reached + watched,
        bool_or(is_whole AND (at >= last_timed_at) IS NOT FALSE) OR coalesce(
            reached + watched >= 60 * runtime_minutes
                * CASE WHEN placed_at IS NULL AND series_key IS NOT NULL THEN 0.8 ELSE 0.9 END,
            placed_at IS NULL),
        placed_at IS NOT NULL, bool_or(is_whole AND (at >= last_timed_at) IS NOT FALSE)
    FROM (
        SELECT *, coalesce(max(position) FILTER (WHERE at = placed_at) OVER item, 0) AS reached,
            coalesce(sum(seconds) FILTER (WHERE (at > placed_at) IS NOT FALSE) OVER item, 0)
                AS watched
        FROM (
            SELECT *, max(at) FILTER (WHERE position IS NOT NULL) OVER item AS placed_at,
                max(at) FILTER (WHERE NOT is_whole) OVER item AS last_timed_at
            FROM reel_core.sittings_of(viewer, keys, since, until) s, LATERAL (
                SELECT runtime_minutes, series_key FROM reel_core.items i
                WHERE i.item_key = s.item_key OFFSET 0) its
            WHERE is_whole OR greatest(seconds, position) >= least(60, 30 * runtime_minutes)
            WINDOW item AS (PARTITION BY item_key)) counted
        WINDOW item AS (PARTITION BY item_key)) summed
    GROUP BY item_key, runtime_minutes, series_key, reached, watched, placed_at
$$;

CREATE OR REPLACE FUNCTION reel_core.progress_in(viewer text, this_title integer)
RETURNS reel_core.progress[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    parts constant integer[] :=
        ARRAY(SELECT item_key FROM reel_core.items WHERE title_key = this_title);
BEGIN
    RETURN ARRAY(SELECT p FROM reel_core.progress(viewer, parts, '-infinity', 'infinity') p);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.was_finished(viewer text, key integer, since timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM reel_core.progress(viewer, ARRAY[key], since, 'infinity') WHERE finished);
END
$$;

-- The items in which a user has lately reported a position, and when.
CREATE OR REPLACE FUNCTION reel_core.last_positions(viewer text)
RETURNS TABLE (item_key integer, at timestamptz)
LANGUAGE sql STABLE AS $$
    (SELECT item_key, at FROM reel_core.events WHERE user_id = viewer AND position IS NOT NULL
     ORDER BY at DESC LIMIT 200)
    UNION ALL
    SELECT item_key, at FROM reel_core.places WHERE user_id = viewer AND position IS NOT NULL
$$;

CREATE OR REPLACE FUNCTION reel_core.dismissals_of(viewer text) RETURNS SETOF reel_core.dismissals
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.dismissals WHERE user_id = viewer $$;
