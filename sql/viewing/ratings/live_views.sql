-- Live events become stays on a channel, and stays become views of airings. No more than four hours
-- of a stay ever count, which bounds how far a change can reach.

-- How these users' stored views differ from what their events and the guide give now. A view that
-- is gone has no seconds. A box left on counts for the airings of its first three hours.
CREATE OR REPLACE FUNCTION reel_core.live_changes(spans reel_core.user_span[])
RETURNS reel_core.live_views[] LANGUAGE plpgsql STABLE SET enable_sort = on AS $$
DECLARE
    users text[];
    windows tstzrange[];
    only_user text;
BEGIN
    SELECT array_agg(user_id), array_agg(span),
        CASE WHEN min(user_id) = max(user_id) THEN min(user_id) END
    INTO users, windows, only_user
    FROM (
        -- What has been trimmed stays as it was summed up.
        SELECT user_id, unnest(range_agg(
            span * tstzrange((SELECT trimmed_before FROM reel_core.retention), NULL))) AS span
        FROM unnest(spans) GROUP BY user_id) merged;
    RETURN ARRAY(
        WITH wanted AS MATERIALIZED (
            SELECT at, a.show_hash, a.item_key, date_part('epoch',
                    least(s.ended, a.ends_at, s.began + interval '4 hours') - at)::real AS seconds,
                date_part('epoch', a.ends_at - a.starts_at)::real AS length, s.user_id, a.channel_id
            FROM reel_core.stays(users, windows, only_user) s,
                reel_core.airings_between(
                    s.channel_id, s.began, least(s.ended, s.began + interval '3 hours')) a,
                LATERAL (SELECT greatest(s.began, a.starts_at) AS at) joined
            WHERE s.span @> at
        ), held AS MATERIALIZED (
            SELECT * FROM reel_core.live_views_in(users, windows, only_user)
        )
        SELECT (at, show_hash, item_key, 0, length, user_id, channel_id)::reel_core.live_views
        FROM (TABLE held EXCEPT TABLE wanted) gone
        UNION ALL
        SELECT come::reel_core.live_views FROM (TABLE wanted EXCEPT TABLE held) come);
END
$$;

-- The changes to a user's live views that the next tick will store.
CREATE OR REPLACE FUNCTION reel_core.pending_live_views(viewer text)
RETURNS reel_core.live_views[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    spans constant tstzrange[] := ARRAY(
        SELECT live_span FROM reel_core.pending_of(viewer) WHERE live_span IS NOT NULL
        UNION ALL SELECT span FROM reel_core.stale_spans);
BEGIN
    IF spans = '{}' THEN
        RETURN ARRAY[]::reel_core.live_views[];
    END IF;
    RETURN reel_core.live_changes(ARRAY(SELECT (viewer, unnest(spans))::reel_core.user_span));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.current_live_views(
    viewer text, pending_views reel_core.live_views[]
) RETURNS SETOF reel_core.live_views LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.live_views_of(viewer) v
    WHERE pending_views = '{}' OR NOT EXISTS (
        SELECT FROM unnest(pending_views) u WHERE (u.at, u.channel_id) = (v.at, v.channel_id))
    UNION ALL
    SELECT * FROM unnest(pending_views) WHERE pending_views <> '{}' AND seconds > 0
$$;
