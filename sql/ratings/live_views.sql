-- Live events become stays on a channel, and stays become views of airings. No more than four hours
-- of a stay ever count, which bounds how far a change can reach.

-- The time in which a live event can change views; null for any other event.
CREATE OR REPLACE FUNCTION reel_core.reach(type reel_core.event_type, at timestamptz, seconds real)
RETURNS tstzrange
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN type = 'live' THEN tstzrange(
        at - (seconds + 14460) * interval '1 second',
        at + (seconds + 14460) * interval '1 second') END
$$;

-- The stays that matter for each of these users' spans. Events that touch, overlap or share a
-- playback_id are one stay. One of under a minute is a zap.
CREATE OR REPLACE FUNCTION reel_core.stays(users text[], spans tstzrange[], only_user text)
RETURNS TABLE (user_id text, span tstzrange, channel_id text, began timestamptz, ended timestamptz)
LANGUAGE sql STABLE AS $$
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
        AND lower(stay) BETWEEN lower(span) - interval '4 hours' AND upper(span)
$$;

CREATE OR REPLACE FUNCTION reel_core.live_views_in(users text[], spans tstzrange[], only_user text)
RETURNS SETOF reel_core.live_views
LANGUAGE sql STABLE AS $$
    -- DISTINCT ON makes each an index probe, as OFFSET 0 would, which Citus refuses here.
    SELECT v.* FROM unnest(users, spans) AS w (viewer, span), LATERAL (
        SELECT DISTINCT ON (user_id, at, channel_id) * FROM reel_core.live_views
        WHERE user_id = viewer AND (only_user IS NULL OR user_id = only_user)
            AND at >= lower(span) AND at < upper(span)) v
$$;

-- A channel's airings that overlap a time. They do not overlap each other, so two probes find them.
CREATE OR REPLACE FUNCTION reel_core.airings_between(
    channel text, since timestamptz, until timestamptz
) RETURNS SETOF reel_core.airings
LANGUAGE sql STABLE AS $$
    SELECT * FROM (SELECT * FROM reel_core.airings WHERE channel_id = channel AND starts_at <= since
                   ORDER BY starts_at DESC LIMIT 1) running
    WHERE ends_at > since
    UNION ALL
    SELECT * FROM reel_core.airings
    WHERE until > since AND channel_id = channel AND starts_at > since AND starts_at < until
$$;

-- How these users' stored views differ from what their events and the guide give now. A view that
-- is gone has no seconds. A box left on counts for the airings of its first three hours.
CREATE OR REPLACE FUNCTION reel_core.live_changes(spans reel_core.user_span[])
RETURNS reel_core.live_views[]
LANGUAGE plpgsql STABLE SET enable_sort = on AS $$
DECLARE
    users text[];
    windows tstzrange[];
    only_user text;  -- spares the other shards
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
            SELECT at, a.strand, a.item_key, date_part('epoch',
                    least(s.ended, a.ends_at, s.began + interval '4 hours') - at)::real AS seconds,
                date_part('epoch', a.ends_at - a.starts_at)::real AS length, s.user_id, a.channel_id
            FROM reel_core.stays(users, windows, only_user) s,
                reel_core.airings_between(
                    s.channel_id, s.began, least(s.ended, s.began + interval '3 hours')) a,
                LATERAL (SELECT greatest(s.began, a.starts_at) AS at) part
            WHERE s.span @> at
        ), held AS MATERIALIZED (
            SELECT * FROM reel_core.live_views_in(users, windows, only_user)
        )
        SELECT (at, strand, item_key, 0, length, user_id, channel_id)::reel_core.live_views
        FROM (TABLE held EXCEPT TABLE wanted) gone
        UNION ALL
        SELECT come::reel_core.live_views FROM (TABLE wanted EXCEPT TABLE held) come);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.write_live_views(changes reel_core.live_views[])
RETURNS reel_core.user_item[]
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan
SET enable_hashjoin = off SET enable_mergejoin = off AS $$
BEGIN
    WITH gone AS MATERIALIZED (SELECT * FROM unnest(changes) WHERE seconds = 0)
    DELETE FROM reel_core.live_views v USING gone g
    WHERE (v.user_id, v.at, v.channel_id) = (g.user_id, g.at, g.channel_id);
    INSERT INTO reel_core.live_views SELECT * FROM unnest(changes) WHERE seconds > 0;
    RETURN ARRAY(SELECT (user_id, item_key)::reel_core.user_item FROM unnest(changes));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.viewers_in(stale reel_core.stale_spans)
RETURNS TABLE (user_id text)
LANGUAGE sql STABLE AS $$
    SELECT DISTINCT user_id FROM reel_core.events
    WHERE type = 'live' AND channel_id = stale.channel_id
        AND at BETWEEN lower(stale.span) - interval '4 hours' AND upper(stale.span)
$$;

-- Turns each change of the guide into pending work for those who were watching.
CREATE OR REPLACE FUNCTION reel_core.queue_stale_spans() RETURNS void
LANGUAGE plpgsql SET enable_sort = on AS $$
BEGIN
    WITH taken AS (DELETE FROM reel_core.stale_spans s RETURNING s AS stale)
    INSERT INTO reel_core.pending (user_id, item_keys, live_span, queued_at)
    SELECT user_id, '{}', tstzrange(min(lower((stale).span)), max(upper((stale).span))),
        min((stale).queued_at)
    FROM taken, reel_core.viewers_in(stale) GROUP BY user_id;
END
$$;

-- The changes to a user's live views that the next fold will store.
CREATE OR REPLACE FUNCTION reel_core.unfolded_live_views(viewer text)
RETURNS reel_core.live_views[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    spans tstzrange[];
BEGIN
    SELECT array_agg(live_span) INTO spans FROM reel_core.pending
    WHERE user_id = viewer AND live_span IS NOT NULL;
    spans := spans || ARRAY(SELECT DISTINCT span FROM reel_core.stale_spans);
    IF spans = '{}' THEN
        RETURN ARRAY[]::reel_core.live_views[];
    END IF;
    RETURN reel_core.live_changes(ARRAY(SELECT (viewer, unnest(spans))::reel_core.user_span));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.live_views_of(viewer text, unfolded reel_core.live_views[])
RETURNS SETOF reel_core.live_views
LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.live_views v
    WHERE user_id = viewer AND (unfolded = '{}' OR NOT EXISTS (
        SELECT FROM unnest(unfolded) u WHERE (u.at, u.channel_id) = (v.at, v.channel_id)))
    UNION ALL
    SELECT * FROM unnest(unfolded) WHERE unfolded <> '{}' AND seconds > 0
$$;
