-- The stays that matter for each of these users' spans. Events that touch, overlap or share a
-- playback_id are one stay. One of under a minute is a zap. `only_user` is set if all are one user.
CREATE OR REPLACE FUNCTION reel_core.stays(users text[], spans tstzrange[], only_user text)
RETURNS TABLE (user_id text, span tstzrange, channel_id text, began timestamptz, ended timestamptz)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT merged.user_id, span, channel_id, lower(stay), upper(stay) - interval '5 seconds'
    FROM unnest(users, spans) AS w (viewer, span), LATERAL (
        SELECT user_id, channel_id, unnest(range_agg(sitting)) AS stay
        FROM (
            -- Five seconds bridge the rounding of a box that reports in pieces.
            SELECT user_id, channel_id, tstzrange(
                min(at), min(at) + (least(max(seconds), 86400) + 5) * interval '1 second')
                    AS sitting
            FROM reel_core.events
            WHERE user_id = viewer AND (only_user IS NULL OR user_id = only_user) AND type = 'live'
                AND at BETWEEN lower(span) - interval '29 hours'
                    AND upper(span) + interval '5 hours'
            GROUP BY user_id, channel_id, playback_id, CASE WHEN playback_id IS NULL THEN digest END
        ) sittings
        GROUP BY user_id, channel_id) merged
    WHERE upper(stay) - lower(stay) >= interval '65 seconds'
        AND lower(stay) BETWEEN lower(span) - interval '4 hours' AND upper(span);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.live_views_in(users text[], spans tstzrange[], only_user text)
RETURNS SETOF reel_core.live_views LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    -- DISTINCT ON makes each an index probe, as OFFSET 0 would, which not every store takes.
    SELECT v.* FROM unnest(users, spans) AS w (viewer, span), LATERAL (
        SELECT DISTINCT ON (user_id, at, channel_id) * FROM reel_core.live_views
        WHERE user_id = viewer AND (only_user IS NULL OR user_id = only_user)
            AND at >= lower(span) AND at < upper(span)) v;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.write_live_views(changes reel_core.live_views[])
RETURNS reel_core.user_item[]
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET enable_hashjoin = off
SET enable_mergejoin = off AS $$
BEGIN
    WITH gone AS MATERIALIZED (SELECT * FROM unnest(changes) WHERE seconds = 0)
    DELETE FROM reel_core.live_views v USING gone g
    WHERE (v.user_id, v.at, v.channel_id) = (g.user_id, g.at, g.channel_id);
    INSERT INTO reel_core.live_views SELECT * FROM unnest(changes) WHERE seconds > 0;
    RETURN ARRAY(SELECT (user_id, item_key)::reel_core.user_item FROM unnest(changes));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.viewers_in(stale reel_core.stale_spans)
RETURNS TABLE (user_id text) LANGUAGE sql STABLE AS $$
    SELECT DISTINCT user_id FROM reel_core.events
    WHERE type = 'live' AND channel_id = stale.channel_id
        AND at BETWEEN lower(stale.span) - interval '4 hours' AND upper(stale.span)
$$;
