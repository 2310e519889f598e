-- A user's progress in each of these titles' items, from its checkpoint where that is current.
CREATE OR REPLACE FUNCTION reel_core.title_progress(
    viewer text, titles integer[], has_pending boolean
) RETURNS TABLE (key integer, progress reel_core.progress[]) LANGUAGE sql STABLE AS $$
    WITH kept AS MATERIALIZED (
        SELECT c AS checkpoint FROM reel_core.checkpoints c
        WHERE NOT has_pending AND user_id = viewer AND title_key = ANY (titles)
        UNION ALL
        SELECT reel_core.current_checkpoints(viewer, titles) WHERE has_pending AND EXISTS (
            SELECT FROM reel_core.checkpoints WHERE user_id = viewer AND title_key = ANY (titles))
    )
    SELECT (checkpoint).title_key, reel_core.progress_at(checkpoint) FROM kept
    UNION ALL
    SELECT key, array_agg(p)
    FROM reel_core.progress(viewer, ARRAY(
            SELECT item_key FROM reel_core.items WHERE title_key = ANY (ARRAY(
                SELECT unnest(titles) EXCEPT ALL SELECT (checkpoint).title_key FROM kept))),
            '-infinity', 'infinity') p,
        LATERAL (SELECT title_key AS key FROM reel_core.items
                 WHERE item_key = p.item_key OFFSET 0) i
    GROUP BY key
$$;

CREATE OR REPLACE FUNCTION reel_core.current_checkpoints(viewer text, titles integer[])
RETURNS SETOF reel_core.checkpoints LANGUAGE plpgsql STABLE ROWS 2 AS $$
DECLARE
    pending constant record := reel_core.pending_changes(viewer);
    touched constant reel_core.user_item[] := pending.touched;
    carried constant reel_core.checkpoints[] := pending.checkpoints;
BEGIN
    RETURN QUERY
    SELECT * FROM unnest(carried) WHERE title_key = ANY (titles)
    UNION ALL
    SELECT * FROM reel_core.checkpoints
    WHERE user_id = viewer AND title_key = ANY (titles) AND title_key NOT IN (
        SELECT title_key FROM unnest(carried)
        UNION ALL SELECT title_key FROM reel_core.titles_of(touched));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.progress_at(checkpoint reel_core.checkpoints)
RETURNS reel_core.progress[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    sitting record;
    progress reel_core.progress[] := checkpoint.progress;
    keys integer[] := ARRAY(SELECT (unnest(progress)).item_key);
    place integer;
BEGIN
    FOR sitting IN
        SELECT item_key, max(at) AS at, max(seconds) AS seconds,
            (array_agg(position ORDER BY at DESC, seconds DESC NULLS LAST, position DESC)
                FILTER (WHERE position IS NOT NULL))[1] AS position,
            60 * runtime_minutes AS length, (
                SELECT series_key IS NOT NULL FROM reel_core.items WHERE item_key = r.item_key
            ) AS is_episode
        FROM unnest(checkpoint.reports) r GROUP BY item_key, runtime_minutes, playback_id
        ORDER BY item_key, at, position NULLS FIRST, seconds
    LOOP
        CONTINUE WHEN reel_core.is_worth_resuming(sitting.seconds, sitting.position, sitting.length)
            IS NOT TRUE;
        IF sitting.item_key <> ALL (keys) THEN
            keys := keys || sitting.item_key;
        END IF;
        place := array_position(keys, sitting.item_key);
        progress[place] := reel_core.after_sitting(progress[place], sitting.item_key, sitting.at,
            sitting.seconds, sitting.position, false, NULL, sitting.length, sitting.is_episode);
    END LOOP;
    RETURN progress;
END
$$;
