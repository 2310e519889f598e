-- A user's sittings of these items between two times. Four fifths watched live are a whole one, as
-- is a play that tells neither time nor position. Only the row that stands for all the trimmed
-- ones has is_repeat.
CREATE OR REPLACE FUNCTION reel_core.sittings_of(
    viewer text, keys integer[], since timestamptz, until timestamptz
) RETURNS TABLE (
    item_key integer, at timestamptz, seconds real, "position" real, is_whole boolean,
    is_repeat boolean
) LANGUAGE plpgsql STABLE ROWS 10 AS $$
#variable_conflict use_column
BEGIN
    IF keys = '{}' THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT item_key, coalesce(max(at), '-infinity'), max(seconds),
        (array_agg(position ORDER BY at DESC, seconds DESC NULLS LAST, position DESC)
            FILTER (WHERE position IS NOT NULL))[1],
        playback_id IS NULL AND count(seconds) + count(position) = 0, NULL::boolean
    FROM reel_core.events
    WHERE user_id = viewer AND item_key = ANY (keys) AND type = 'play'
        AND coalesce(at, '-infinity') >= since
    GROUP BY item_key, playback_id, CASE WHEN playback_id IS NULL THEN digest END
    HAVING coalesce(max(at), '-infinity') < until
    UNION ALL
    SELECT item_key, at, seconds, position, is_whole, is_repeat FROM reel_core.places
    WHERE user_id = viewer AND item_key = ANY (keys) AND at >= since
    UNION ALL
    SELECT item_key, max(at), NULL, NULL, true, NULL FROM reel_core.live_views
    WHERE item_key = ANY (keys) AND user_id = viewer AND at >= since AND at < until
    GROUP BY item_key HAVING sum(seconds) >= 0.8 * min(length);
END
$$;
