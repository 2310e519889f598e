-- A channel with more bad records than good ones is broken, and keeps its old guide.
CREATE OR REPLACE FUNCTION reel_core.refuse_broken_channels() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE pg_temp.reel_given g
    SET cause = 'most records of its channel are refused, so the channel keeps its old guide',
        record = jsonb_strip_nulls(to_jsonb(g)) - '{place, line, has_unknown_label}'::text[]
    WHERE cause IS NULL AND channel_id IN (
        SELECT channel_id FROM pg_temp.reel_given GROUP BY channel_id
        HAVING 2 * count(cause) > count(*));
END
$$;

-- Makes the temporary table reel_airings from reel_given: each channel's airings without overlaps,
-- and for each given one what was done to it.
CREATE OR REPLACE FUNCTION reel_core.mend_airings() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    CREATE TEMP TABLE reel_airings AS
    WITH ranked AS (
        SELECT place, channel_id, starts_at, runtime_minutes, is_refused,
            CASE WHEN ends_at > starts_at THEN ends_at END AS given_end,
            CASE WHEN ends_at = starts_at THEN 'empty'
                WHEN row_number() OVER (PARTITION BY channel_id, starts_at
                    ORDER BY is_refused, ends_at = starts_at IS TRUE, ends_at IS NULL, place) > 1
                THEN 'same start' END AS skipped
        FROM (SELECT place, channel_id, starts_at, runtime_minutes, cause IS NOT NULL AS is_refused,
                  CASE WHEN ends_at >= starts_at THEN ends_at END AS ends_at
              FROM pg_temp.reel_given WHERE starts_at IS NOT NULL) readable
    ), followed AS (
        -- A refused record still ends the one before it.
        SELECT *, lead(starts_at) OVER (PARTITION BY channel_id, skipped ORDER BY starts_at)
            AS next_start
        FROM ranked
    )
    SELECT place, channel_id, starts_at, skipped,
        least(next_start, starts_at + interval '24 hours', coalesce(given_end,
            CASE WHEN next_start <= starts_at + interval '24 hours' THEN next_start END,
            -- A guess must not push a stored airing out.
            least(starts_at + coalesce(runtime_minutes, 60) * interval '1 minute', (
                SELECT min(a.starts_at) FROM reel_core.airings a
                WHERE a.channel_id = f.channel_id AND a.starts_at > f.starts_at)))) AS ends_at,
        CASE WHEN skipped IS NOT NULL THEN NULL
            WHEN given_end IS NULL THEN 'no end'
            WHEN given_end > next_start THEN 'overlap'
            WHEN given_end > starts_at + interval '24 hours' THEN 'longer than a day'
        END AS mended
    FROM followed f WHERE NOT is_refused;
    ANALYZE pg_temp.reel_airings;
END
$$;
