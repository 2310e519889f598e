-- After a tick has derived the `touched` items in full, and carried on some checkpoints. A title
-- gets one at a heartbeat, if it is a series or has many events.
CREATE OR REPLACE FUNCTION reel_core.keep_checkpoints(
    touched reel_core.user_item[], heartbeats reel_core.event_key[],
    carried reel_core.checkpoints[], clock reel_core.slot_clock
) RETURNS void LANGUAGE plpgsql SET enable_sort = on SET enable_hashjoin = off
SET enable_mergejoin = off AS $$
DECLARE
    playing reel_core.user_item[];
BEGIN
    IF carried <> '{}' THEN
        UPDATE reel_core.checkpoints c SET reports = fresh.reports, used_at = now()
        FROM unnest(carried) fresh
        WHERE (c.user_id, c.title_key) = (fresh.user_id, fresh.title_key);
    END IF;
    IF touched = '{}' THEN
        RETURN;
    ELSIF EXISTS (
        SELECT FROM reel_core.checkpoints
        WHERE user_id = ANY (ARRAY(SELECT DISTINCT user_id FROM unnest(touched)))
            AND EXISTS (SELECT FROM reel_core.checkpoints))
    THEN
        DELETE FROM reel_core.checkpoints WHERE ctid = ANY (ARRAY(
            SELECT (SELECT ctid FROM reel_core.checkpoints c
                    WHERE (c.user_id, c.title_key) = (t.user_id, t.title_key))
            FROM reel_core.titles_of(touched) t));
    END IF;
    IF heartbeats = '{}' THEN
        RETURN;
    END IF;
    playing := ARRAY(SELECT t::reel_core.user_item FROM (
        SELECT user_id, item_key FROM unnest(heartbeats)
        INTERSECT SELECT * FROM unnest(touched)) t);
    IF playing <> '{}' THEN
        INSERT INTO reel_core.checkpoints
        SELECT (checkpoint).* FROM (
            SELECT reel_core.new_checkpoint(user_id, title_key, clock) AS checkpoint
            FROM reel_core.evidence_for(playing, 'infinity') GROUP BY user_id, title_key
            HAVING count(*) >= 50 OR bool_or(item_key <> title_key) OFFSET 0) made;
    END IF;
END
$$;

-- The four newest playbacks stay open, unless something else has been played since.
CREATE OR REPLACE FUNCTION reel_core.new_checkpoint(
    viewer text, title integer, clock reel_core.slot_clock, OUT checkpoint reel_core.checkpoints
) LANGUAGE plpgsql STABLE SET enable_hashjoin = on AS $$
DECLARE
    the_title constant reel_core.user_item[] := ARRAY[(viewer, title)::reel_core.user_item];
    closed reel_core.checkpoints;
    keys integer[];
BEGIN
    WITH history AS MATERIALIZED (
        SELECT e, e.item_key, e.type, e.at, CASE type WHEN 'play' THEN playback_id END AS playback
        FROM reel_core.evidence_for(the_title, 'infinity') e
    ), playbacks AS MATERIALIZED (
        SELECT item_key, playback, max(at) AS at FROM history WHERE playback IS NOT NULL
        GROUP BY item_key, playback
    ), cut AS MATERIALIZED (
        SELECT interval '1 microsecond' + greatest('0001-01-01Z',
            (SELECT trimmed_before FROM reel_core.retention),
            (SELECT max(at) FROM history WHERE type = 'play' AND playback IS NULL),
            (SELECT at FROM playbacks ORDER BY at DESC NULLS LAST OFFSET 4 LIMIT 1)) AS open_from
    ), parted AS (
        SELECT *, playback IS NOT NULL AND (item_key, playback) IN (
            SELECT item_key, playback FROM playbacks, cut WHERE at >= open_from) IS TRUE AS is_open
        FROM history OFFSET 0
    )
    SELECT (TABLE cut), coalesce(array_agg(e) FILTER (WHERE is_open), '{}'),
        array_agg(e) FILTER (WHERE NOT is_open), ARRAY(SELECT DISTINCT item_key FROM history),
        ARRAY(SELECT playback FROM playbacks, cut WHERE (at >= open_from) IS NOT TRUE)
    INTO checkpoint.open_from, checkpoint.reports, closed.reports, keys,
        checkpoint.closed_playbacks
    FROM parted;

    checkpoint.user_id := viewer;
    checkpoint.title_key := title;
    checkpoint.used_at := now();
    checkpoint.reports := reel_core.telling_reports(checkpoint.reports);
    checkpoint.viewings :=
        ARRAY(SELECT v FROM reel_core.viewings('{}', 'infinity', clock, '{}', ARRAY[closed]) v);
    checkpoint.progress :=
        ARRAY(SELECT p FROM reel_core.progress(viewer, keys, '-infinity', checkpoint.open_from) p);
END
$$;
