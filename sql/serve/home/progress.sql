-- Where a user stands in one film or episode, if they have played it for a minute or more since a
-- time: at the last reported position, plus the time watched after it. Nine tenths finish it; of an
-- episode without a position, four fifths, since titles and credits are skipped. So do four fifths
-- watched live, a play that tells neither time nor position, and, without a runtime, no position.
CREATE OR REPLACE FUNCTION reel_core.progress(
    viewer text, item reel_core.items, since timestamptz, until timestamptz
)
RETURNS SETOF reel_core.progress
LANGUAGE sql STABLE AS $$
    SELECT item.item_key, max(at), reached + watched,
        bool_or(is_whole AND (at >= last_timed_at) IS NOT FALSE) OR coalesce(
            reached + watched >= 60 * item.runtime_minutes
                * CASE WHEN placed_at IS NULL AND item.series_key IS NOT NULL THEN 0.8 ELSE 0.9 END,
            placed_at IS NULL),
        placed_at IS NOT NULL, bool_or(is_whole AND (at >= last_timed_at) IS NOT FALSE)
    FROM (
        SELECT *, coalesce(max(position) FILTER (WHERE at = placed_at) OVER (), 0) AS reached,
            coalesce(sum(seconds) FILTER (WHERE (at > placed_at) IS NOT FALSE)
                OVER (), 0) AS watched
        FROM (
            SELECT *, max(at) FILTER (WHERE position IS NOT NULL) OVER () AS placed_at,
                max(at) FILTER (WHERE NOT is_whole) OVER () AS last_timed_at
            FROM (
                SELECT coalesce(max(at), '-infinity') AS at, max(seconds) AS seconds,
                    (array_agg(position ORDER BY at DESC, seconds DESC NULLS LAST, position DESC)
                        FILTER (WHERE position IS NOT NULL))[1] AS position,
                    playback_id IS NULL AND count(seconds) + count(position) = 0 AS is_whole
                FROM reel_core.events
                WHERE user_id = viewer AND item_key = item.item_key AND type = 'play'
                    AND coalesce(at >= since AND at < until, until = 'infinity')
                GROUP BY playback_id, CASE WHEN playback_id IS NULL THEN digest END
                UNION ALL
                SELECT at, seconds, position, is_whole FROM reel_core.places
                WHERE user_id = viewer AND item_key = item.item_key AND at >= since
                UNION ALL
                SELECT max(at), NULL, NULL, true FROM reel_core.live_views
                WHERE item_key = item.item_key AND user_id = viewer AND at >= since AND at < until
                HAVING sum(seconds) >= 0.8 * min(length)) sittings
            WHERE is_whole OR greatest(seconds, position) >= least(60, 30 * item.runtime_minutes)
        ) counted) summed
    GROUP BY reached, watched, placed_at
$$;

CREATE OR REPLACE FUNCTION reel_core.progress_in(viewer text, this_title integer)
RETURNS reel_core.progress[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT p FROM reel_core.items i, reel_core.progress(viewer, i, '-infinity', 'infinity') p
        WHERE i.title_key = this_title
            AND (SELECT true FROM reel_core.history_of(viewer) h WHERE h.item_key = i.item_key
                LIMIT 1));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.was_finished(viewer text, key integer, since timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM reel_core.items i, reel_core.progress(viewer, i, since, 'infinity') p
        WHERE i.item_key = key AND finished);
END
$$;
