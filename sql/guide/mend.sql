-- Makes the temporary table reel_airings from reel_given: each channel's airings without overlaps,
-- and for each given one what was done to it.
CREATE OR REPLACE FUNCTION reel_core.mend_airings() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    CREATE TEMP TABLE reel_airings AS
    WITH ranked AS (
        SELECT line, channel_id, starts_at, runtime_minutes,
            CASE WHEN ends_at > starts_at THEN ends_at END AS given_end,
            CASE WHEN ends_at = starts_at THEN 'empty'
                WHEN row_number() OVER (PARTITION BY channel_id, starts_at
                    ORDER BY ends_at = starts_at IS TRUE, ends_at IS NULL, line) > 1 THEN 'same start'
            END AS skipped
        FROM (SELECT line, channel_id, starts_at, runtime_minutes,
                  CASE WHEN ends_at >= starts_at THEN ends_at END AS ends_at
              FROM pg_temp.reel_given WHERE cause IS NULL) readable
    ), followed AS (
        SELECT *, lead(starts_at) OVER (PARTITION BY channel_id, skipped ORDER BY starts_at) AS next_start
        FROM ranked
    )
    SELECT line, channel_id, starts_at, skipped,
        least(next_start, starts_at + interval '24 hours', coalesce(given_end,
            CASE WHEN next_start <= starts_at + interval '24 hours' THEN next_start END,
            starts_at + coalesce(runtime_minutes, 60) * interval '1 minute')) AS ends_at,
        CASE WHEN skipped IS NOT NULL THEN NULL
            WHEN given_end IS NULL THEN 'no end'
            WHEN given_end > next_start THEN 'overlap'
            WHEN given_end > starts_at + interval '24 hours' THEN 'longer than a day'
        END AS mended
    FROM followed;
    ANALYZE pg_temp.reel_airings;
END
$$;
