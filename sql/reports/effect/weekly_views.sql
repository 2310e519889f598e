-- What lift is fitted to: whole weeks, counted from the launch. Without a supplied customer base,
-- a user is a customer from their first event on.
CREATE OR REPLACE FUNCTION reel_core.weekly_views(launch date, is_supplied boolean)
RETURNS TABLE (week date, views bigint, customers bigint, new_customers bigint, is_whole boolean)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan SET work_mem = '128MB'
SET jit = off AS $$
DECLARE
    zone constant text := (reel_core.slot_clock()).zone;
BEGIN
    RETURN QUERY
    WITH daily AS MATERIALIZED (
        SELECT (at AT TIME ZONE zone)::date AS day, count(*) AS n
        FROM reel_core.views_between('-infinity', now(), zone) GROUP BY 1
    ), arrivals AS MATERIALIZED (
        SELECT (first_at AT TIME ZONE zone)::date AS day, count(*) AS n
        FROM (SELECT min(coalesce(at, '-infinity')) AS first_at FROM reel_core.events
              WHERE NOT is_supplied GROUP BY user_id) users
        GROUP BY 1
    ), usual AS MATERIALIZED (
        SELECT (day - launch) % 7 + CASE WHEN (day - launch) % 7 < 0 THEN 7 ELSE 0 END AS weekday,
            percentile_disc(0.5) WITHIN GROUP (ORDER BY n) AS median
        FROM daily GROUP BY 1
    ), weeks AS (
        SELECT launch + 7 * number AS day_one
        FROM (SELECT min(day) AS first, least(max(day), (now() AT TIME ZONE zone)::date - 1) AS last
              FROM daily) known,
            generate_series(ceil((first - launch) / 7.0)::integer,
                floor((last - launch - 6) / 7.0)::integer) number
    ), counted AS (
        SELECT day_one,
            (SELECT coalesce(sum(n), 0) FROM daily
                WHERE day BETWEEN day_one AND day_one + 6)::bigint AS seen,
            CASE WHEN is_supplied
                THEN (SELECT b.customers FROM reel_core.customer_base b
                      WHERE day BETWEEN day_one - 31 AND day_one + 6 ORDER BY day DESC LIMIT 1)
                ELSE (SELECT sum(n) FROM arrivals WHERE day <= day_one + 6) END::bigint AS base,
            CASE WHEN is_supplied
                THEN (SELECT sum(b.new_customers) FROM reel_core.customer_base b
                      WHERE day BETWEEN day_one AND day_one + 6) END::bigint AS joined,
            -- A day with under a quarter of its weekday's usual views is not all loaded.
            NOT EXISTS (
                SELECT FROM usual LEFT JOIN daily ON day = day_one + weekday
                WHERE median >= 10 AND 4 * coalesce(n, 0) < median) AS has_every_day
        FROM weeks
    )
    SELECT day_one, seen, base,
        coalesce(joined, greatest(0, base - lag(base) OVER (ORDER BY day_one))),
        seen > 0 AND has_every_day
    FROM counted ORDER BY day_one;
END
$$;
