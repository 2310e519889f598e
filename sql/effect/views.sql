-- A view is a user's viewing of one item on one day of the operator's, at its first event: a
-- purchase, or a play or live viewing that is no zap.
CREATE OR REPLACE FUNCTION reel_core.views_between(since timestamptz, until timestamptz, zone text)
RETURNS TABLE (user_id text, item_key integer, title_key integer, at timestamptz, request_id text)
LANGUAGE sql STABLE AS $$
    SELECT user_id, item_key, title_key, at, request_id
    FROM (
        SELECT user_id, item_key, min(at) AS at, min(request_id COLLATE "C") AS request_id,
            max(seconds) AS seconds, bool_or(is_untimed) AS is_untimed
        FROM (
            SELECT user_id, item_key, at, request_id, seconds,
                type = 'purchase' OR (seconds IS NULL AND playback_id IS NULL) AS is_untimed
            FROM reel_core.events WHERE type IN ('play', 'purchase')
            UNION ALL
            SELECT user_id, item_key, at, NULL, seconds, false FROM reel_core.live_views
            WHERE seconds >= least(300, length / 2)) viewing
        -- A day more on each side, so that the bounds split no view.
        WHERE at >= since - interval '25 hours' AND at < until + interval '25 hours'
        GROUP BY user_id, item_key, (at AT TIME ZONE zone)::date) days
    JOIN reel_core.items USING (item_key)
    WHERE at >= since AND at < until AND (is_untimed OR seconds >= 60
        OR reel_core.watch_rating(seconds / 60::float8, runtime_minutes, kind) > 0)
$$;

-- The tile that a view is credited to: that of the request which its event names, else the last one
-- of its title within the period before it.
CREATE OR REPLACE FUNCTION reel_core.credited_tile(
    viewer text, title integer, viewed_at timestamptz, named_request text, period interval
) RETURNS TABLE (
    at timestamptz, request_id text, row_name text, "position" integer, source text, arm_id integer
)
LANGUAGE sql STABLE AS $$
    SELECT at, request_id, row_name, array_position(title_keys, title),
        sources[array_position(title_keys, title)], arm_id
    FROM reel_core.impressions
    WHERE user_id = viewer AND at BETWEEN viewed_at - period AND viewed_at AND title = ANY (title_keys)
    ORDER BY request_id = named_request IS TRUE DESC, at DESC, request_id, row_rank LIMIT 1
$$;

CREATE OR REPLACE FUNCTION reel_core.check_period(since timestamptz, until timestamptz) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (since < until) IS NOT TRUE THEN
        PERFORM reel_core.reject('since must be before until', 'Leave both out for the last 30 days.');
    END IF;
END
$$;
