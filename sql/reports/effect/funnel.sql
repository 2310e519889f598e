CREATE OR REPLACE FUNCTION reel.funnel(
    since timestamptz DEFAULT NULL, until timestamptz DEFAULT now(),
    period interval DEFAULT '24 hours'
) RETURNS SETOF reel.funnel_row
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET work_mem = '128MB' SET jit = off
SET client_min_messages = warning AS $$
DECLARE
    zone constant text := (reel_core.slot_clock()).zone;
BEGIN
    since := coalesce(since, until - interval '30 days');
    PERFORM reel_core.check_period(since, until);
    IF (period > '0') IS NOT TRUE THEN
        PERFORM reel_core.reject('period must be positive', 'For example: ''2 hours''');
    END IF;
    RETURN QUERY
    WITH served AS (
        -- Most lists have the same sources, so they are counted before they are spread out.
        SELECT row_name, position::integer, source, sum(lists)::bigint AS tiles
        FROM (SELECT row_name, sources, count(*) AS lists FROM reel_core.impressions
              WHERE at >= since AND at < until GROUP BY 1, 2) alike,
            unnest(sources) WITH ORDINALITY AS tile (source, position)
        GROUP BY 1, 2, 3
    ), played AS (
        SELECT t.row_name, t.position, t.source,
            bool_or(reel_core.was_finished(v.user_id, v.item_key, v.at)) AS finished
        FROM (SELECT * FROM reel_core.views_between(since, until + period, zone)
            ORDER BY user_id) v,
            reel_core.credited_tile(v.user_id, v.title_key, v.at, v.request_id, period) t
        WHERE t.at >= since AND t.at < until
        GROUP BY v.user_id, t.at, t.request_id, t.row_name, t.position, t.source
    )
    SELECT row_name COLLATE "default", position, source COLLATE "default", tiles, count(finished),
        count(*) FILTER (WHERE finished)
    FROM served LEFT JOIN played USING (row_name, position, source)
    GROUP BY row_name, position, source, tiles ORDER BY row_name, position, source;
END
$$;
COMMENT ON FUNCTION reel.funnel IS
    'Of the tiles served between two times, those that led to a view within the period, and those '
    'whose view was finished, by row, position and model.';
