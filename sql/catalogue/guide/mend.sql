-- A channel with more bad records than good ones is broken, and keeps its old guide.
CREATE OR REPLACE FUNCTION reel_core.refuse_broken_channels() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE pg_temp.reel_given g
    SET cause = 'most records of its channel are refused, so the channel keeps its old guide',
        record = jsonb_strip_nulls(to_jsonb(g)) - '{place, line}'::text[]
    WHERE cause IS NULL AND channel_id IN (
        SELECT channel_id FROM pg_temp.reel_given GROUP BY channel_id
        HAVING 2 * count(cause) > count(*));
END
$$;

-- Makes the temporary table reel_airings from reel_given: each channel's airings without overlaps,
-- and for each given one what was done to it. Those of a clump get equal shares of their slot.
CREATE OR REPLACE FUNCTION reel_core.mend_airings() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    CREATE TEMP TABLE reel_airings AS
    WITH ranked AS (
        SELECT place, channel_id, starts_at, runtime_minutes, is_refused, clump, title,
            CASE WHEN ends_at > starts_at THEN ends_at END AS given_end,
            CASE WHEN ends_at = starts_at THEN 'empty'
                WHEN row_number() OVER (PARTITION BY channel_id, starts_at, clump
                    ORDER BY is_refused, ends_at = starts_at IS TRUE, ends_at IS NULL, place) > 1
                THEN 'same start' END AS skipped
        FROM (SELECT place, channel_id, starts_at, runtime_minutes, cause IS NOT NULL AS is_refused,
                  coalesce(clump, 0) AS clump, btrim(title) AS title,
                  CASE WHEN ends_at >= starts_at THEN ends_at END AS ends_at
              FROM pg_temp.reel_given WHERE starts_at IS NOT NULL) readable
    ), followed AS (
        -- A refused record still ends the one before it.
        SELECT *, min(starts_at) OVER (PARTITION BY channel_id, skipped ORDER BY starts_at
            GROUPS BETWEEN 1 FOLLOWING AND 1 FOLLOWING) AS next_start,
            array_agg(title) FILTER (WHERE clump > 0)
                OVER (PARTITION BY channel_id, skipped, starts_at) AS later_titles
        FROM ranked
    ), slots AS (
        SELECT *, row_number() OVER (slot ORDER BY clump) AS turn, count(*) OVER slot AS turns,
            least(next_start, starts_at + interval '24 hours', coalesce(max(given_end) OVER slot,
                CASE WHEN next_start <= starts_at + interval '24 hours' THEN next_start END,
                -- A guess must not push a stored airing out, but for this clump's own.
                least(starts_at + coalesce(sum(runtime_minutes) OVER slot, 60) * interval '1m', (
                    SELECT min(a.starts_at) FROM reel_core.airings a
                    WHERE a.channel_id = f.channel_id AND a.starts_at > f.starts_at
                        AND (later_titles IS NULL OR (SELECT i.title <> ALL (later_titles)
                            FROM reel_core.items i WHERE i.item_key = a.item_key) IS NOT FALSE)))
            )) AS slot_end
        FROM followed f WHERE NOT is_refused
        WINDOW slot AS (PARTITION BY channel_id, skipped, starts_at)
    )
    SELECT place, channel_id, starts_at + share * (turn - 1) AS starts_at, skipped,
        CASE WHEN turn = turns THEN slot_end ELSE starts_at + share * turn END AS ends_at,
        CASE WHEN skipped IS NOT NULL THEN NULL
            WHEN turns > 1 THEN 'clump'
            WHEN given_end IS NULL THEN 'no end'
            WHEN given_end > next_start THEN 'overlap'
            WHEN given_end > starts_at + interval '24 hours' THEN 'longer than a day'
        END AS mended
    FROM slots, make_interval(secs => date_part('epoch', slot_end - starts_at) / turns) share;
    ANALYZE pg_temp.reel_airings;
END
$$;
