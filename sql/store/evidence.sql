-- The titles whose ratings depend on these items. An episode may have been a title until now.
CREATE OR REPLACE FUNCTION reel_core.titles_of(touched reel_core.user_item[])
RETURNS TABLE (user_id text, title_key integer) LANGUAGE sql STABLE AS $$
    SELECT DISTINCT unnest(users), key
    FROM (SELECT item_key, array_agg(user_id) AS users FROM unnest(touched) GROUP BY item_key) t,
        unnest(array_remove(ARRAY[item_key,
            (SELECT title_key FROM reel_core.items
             WHERE item_key = t.item_key AND title_key <> item_key)], NULL)) key
$$;

-- What is stored about those titles up to `as_of`; for one with nothing, a row of nulls.
CREATE OR REPLACE FUNCTION reel_core.evidence_for(touched reel_core.user_item[], as_of timestamptz)
RETURNS SETOF reel_core.evidence LANGUAGE sql STABLE AS $$
    SELECT t.user_id, t.title_key, e.item_key, kind, runtime_minutes, type, at, seconds, rating,
        playback_id, event_id, digest, length, is_zapping, position
    FROM reel_core.titles_of(touched) t LEFT JOIN LATERAL (
        SELECT i.kind, i.runtime_minutes, e.*
        FROM reel_core.items i, LATERAL (
            SELECT * FROM reel_core.stored_evidence
            WHERE user_id = t.user_id AND item_key = i.item_key
                AND (origin <> 'live_views' OR EXISTS (SELECT FROM reel_core.channels))
                AND (origin <> 'summaries' OR EXISTS (SELECT FROM reel_core.retention))
            OFFSET 0) e
        WHERE i.title_key = t.title_key AND (e.at IS NULL OR e.at <= as_of)
        OFFSET 0) e ON true
$$;

-- These events of one user.
CREATE OR REPLACE FUNCTION reel_core.reports_by_key(viewer text, keys integer[], digests bytea[])
RETURNS reel_core.evidence[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (viewer, title_key, e.item_key, kind, runtime_minutes, type, at, seconds, NULL,
            playback_id, NULL, NULL, NULL, false, position)::reel_core.evidence
        FROM reel_core.events_by_key(viewer, keys, digests) e, LATERAL (
            SELECT title_key, kind, runtime_minutes FROM reel_core.items
            WHERE item_key = e.item_key OFFSET 0) i);
END
$$;
