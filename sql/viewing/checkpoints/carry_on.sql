-- A box sends a heartbeat every few seconds, and each would read all of its title's history again.
-- A checkpoint has that history summed up, but for the last few playbacks. It is only a short cut:
-- any other change to the title drops it, and the results are the same without it.

-- Takes the titles of which only heartbeats have changed out of `touched`, and returns their
-- checkpoints with those added.
CREATE OR REPLACE FUNCTION reel_core.carry_on(
    INOUT touched reel_core.user_item[], heartbeats reel_core.event_key[],
    OUT checkpoints reel_core.checkpoints[]
) LANGUAGE plpgsql STABLE SET enable_sort = on AS $$
BEGIN
    WITH others AS MATERIALIZED (
        SELECT * FROM reel_core.titles_of(ARRAY(
            SELECT t::reel_core.user_item FROM (
                SELECT * FROM unnest(touched)
                EXCEPT ALL SELECT user_id, item_key FROM unnest(heartbeats)) t))
    ), titles AS (
        SELECT user_id, title_key, array_agg(item_key) AS keys, array_agg(digest) AS digests
        FROM unnest(heartbeats) h, LATERAL (
            SELECT title_key FROM reel_core.items WHERE item_key = h.item_key OFFSET 0) i
        WHERE (user_id, title_key) IN (TABLE others) IS NOT TRUE GROUP BY user_id, title_key
    ), carried AS MATERIALIZED (
        SELECT user_id, keys, (
            SELECT reel_core.with_reports(c, reel_core.reports_by_key(user_id, keys, digests))
            FROM reel_core.checkpoints c
            WHERE (c.user_id, c.title_key) = (t.user_id, t.title_key)) AS checkpoint
        FROM titles t
    )
    SELECT ARRAY(SELECT checkpoint FROM carried WHERE (checkpoint).title_key IS NOT NULL),
        ARRAY(SELECT t::reel_core.user_item FROM (
            SELECT * FROM unnest(touched) EXCEPT
            SELECT user_id, unnest(keys) FROM carried WHERE (checkpoint).title_key IS NOT NULL) t)
    INTO checkpoints, touched;
END
$$;

-- Null where a report belongs among the closed ones, or it is time to close some more.
CREATE OR REPLACE FUNCTION reel_core.with_reports(
    checkpoint reel_core.checkpoints, fresh reel_core.evidence[]
) RETURNS reel_core.checkpoints LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF EXISTS (
        SELECT FROM unnest(fresh) f
        WHERE CASE WHEN (item_key, playback_id)
                IN (SELECT item_key, playback_id FROM unnest(checkpoint.reports)) THEN false
            ELSE (at >= checkpoint.open_from) IS NOT TRUE
                OR playback_id = ANY (checkpoint.closed_playbacks)
                OR (SELECT count(DISTINCT playback_id) FROM unnest(checkpoint.reports)) >= 20 END)
    THEN
        RETURN NULL;
    END IF;
    checkpoint.reports := checkpoint.reports || fresh;
    IF cardinality(checkpoint.reports) % 8 < cardinality(fresh) THEN  -- every eighth
        checkpoint.reports := reel_core.telling_reports(checkpoint.reports);
    END IF;
    RETURN checkpoint;
END
$$;

-- Of a playback that tells its time watched, only its extremes count.
CREATE OR REPLACE FUNCTION reel_core.telling_reports(reports reel_core.evidence[])
RETURNS reel_core.evidence[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT report FROM (
            SELECT e AS report, (max(seconds) OVER playback > 0) IS NOT TRUE OR 1 IN (
                row_number() OVER (playback ORDER BY at),
                row_number() OVER (playback ORDER BY at DESC NULLS LAST),
                row_number() OVER (playback ORDER BY seconds DESC NULLS LAST),
                row_number() OVER (playback ORDER BY position DESC NULLS LAST),
                row_number() OVER (playback ORDER BY position IS NULL, at DESC,
                    seconds DESC NULLS LAST, position DESC)) AS tells
            FROM unnest(reports) e WINDOW playback AS (PARTITION BY item_key, playback_id)) judged
        WHERE tells);
END
$$;
