-- A view begins with a purchase, or a sitting that is no zap. Later ones of the same item go on
-- with it, until a week has passed without any. A programme watched live is a view each day.
CREATE OR REPLACE FUNCTION reel_core.views_between(since timestamptz, until timestamptz, zone text)
RETURNS TABLE (user_id text, item_key integer, title_key integer, at timestamptz, request_id text)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT user_id, item_key, title_key, at, request_id
    FROM (
        SELECT user_id, item_key, title_key, at, request_id,
            lag(at) OVER (PARTITION BY user_id, item_key ORDER BY at) AS last_time
        FROM (
            SELECT user_id, item_key, min(at) AS at, min(request_id COLLATE "C") AS request_id,
                reel_core.sitting_seconds(max(seconds),
                    array_agg(reel_core.report(at, position, seconds))
                        FILTER (WHERE reel_core.is_untimed_report(playback_id, seconds, position)),
                    playback_id) AS seconds,
                bool_or(type = 'purchase' OR num_nonnulls(seconds, playback_id, position) = 0)
                    AS is_untimed
            FROM reel_core.events
            WHERE type IN ('play', 'purchase')
                AND at >= since - interval '8 days' AND at < until + interval '1 day'
            GROUP BY user_id, item_key, playback_id,
                CASE WHEN NOT reel_core.is_heartbeat(playback_id, seconds, position) THEN digest END
        ) sittings JOIN reel_core.items USING (item_key)
        WHERE is_untimed OR reel_core.is_real_sitting(seconds, runtime_minutes, kind)) on_demand
    WHERE at >= since AND at < until AND (last_time > at - interval '168 hours') IS NOT TRUE
    UNION ALL
    SELECT user_id, item_key, title_key, at, NULL
    FROM (
        SELECT user_id, item_key, min(at) AS at FROM reel_core.live_views
        WHERE seconds >= least(300, length / 2) AND at >= since - interval '25 hours' AND at < until
        GROUP BY user_id, item_key, (at AT TIME ZONE zone)::date) live
    JOIN reel_core.items USING (item_key)
    WHERE at >= since;
END
$$;

-- Continue watching only shows what the user has chosen already.
CREATE OR REPLACE FUNCTION reel_core.is_recommendation(row_name text, source text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT row_name <> 'continue_watching' AND source NOT IN ('resume', 'next_episode')
$$;

-- The tile that a view is credited to: that of the request which its event names, else the last one
-- of its title within the period before it. A box's clock may be some minutes slow.
CREATE OR REPLACE FUNCTION reel_core.credited_tile(
    viewer text, title integer, viewed_at timestamptz, named_request text, period interval
) RETURNS TABLE (
    at timestamptz, request_id text, row_name text, "position" integer, source text, arm_id integer
) LANGUAGE sql STABLE AS $$
    SELECT at, request_id, row_name, array_position(title_keys, title),
        sources[array_position(title_keys, title)], arm_id
    FROM reel_core.impressions_of(viewer, viewed_at - period, viewed_at + interval '10 minutes')
    WHERE title = ANY (title_keys) AND (at <= viewed_at OR request_id = named_request)
    ORDER BY request_id = named_request IS TRUE DESC, at DESC, request_id, row_rank LIMIT 1
$$;

CREATE OR REPLACE FUNCTION reel_core.check_period(since timestamptz, until timestamptz) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (since < until) IS NOT TRUE THEN
        PERFORM reel_core.reject('since must be before until',
            'Leave both out for the last 30 days.');
    END IF;
END
$$;
