-- One question to each shard, where the plain forms would ask one for each item.

CREATE OR REPLACE FUNCTION reel_core.evidence_for(touched reel_core.user_item[], as_of timestamptz)
RETURNS SETOF reel_core.evidence
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    users constant text[] := ARRAY(SELECT DISTINCT user_id FROM unnest(touched));
    wanted constant reel_core.user_item[] :=
        ARRAY(SELECT t::reel_core.user_item FROM reel_core.titles_of(touched) t);
BEGIN
    RETURN QUERY
    WITH titles AS MATERIALIZED (
        SELECT user_id, item_key AS title_key FROM unnest(wanted)
    ), members AS MATERIALIZED (
        SELECT user_id, title_key, item_key, kind, runtime_minutes FROM titles t, LATERAL (
            SELECT item_key, kind, runtime_minutes FROM reel_core.items
            WHERE title_key = t.title_key OFFSET 0) i
    ), stored AS MATERIALIZED (
        SELECT e.user_id, title_key, e.item_key, kind, runtime_minutes, type, at, seconds, rating,
            playback_id, event_id, digest, length, is_zapping, position
        FROM reel_core.stored_evidence e JOIN members USING (user_id, item_key)
        WHERE e.user_id = ANY (users) AND (at IS NULL OR at <= as_of)
    )
    SELECT * FROM stored FULL JOIN titles USING (user_id, title_key);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.watched_among(keys integer[]) RETURNS SETOF integer
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN RETURN QUERY
    SELECT DISTINCT item_key FROM reel_core.history WHERE item_key = ANY (keys) AND item_key <> 0;
END $$;

CREATE OR REPLACE FUNCTION reel_core.viewers_in(stale reel_core.stale_spans)
RETURNS TABLE (user_id text) LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY
    SELECT DISTINCT e.user_id FROM reel_core.events e
    WHERE type = 'live' AND channel_id = stale.channel_id
        AND at BETWEEN lower(stale.span) - interval '4 hours' AND upper(stale.span);
END $$;
