-- When, in the week before a view, the user was last recommended anything, and its title.
CREATE OR REPLACE FUNCTION reel_core.last_recommended(
    viewer text, title integer, viewed_at timestamptz
) RETURNS TABLE (any_at timestamptz, own_at timestamptz) LANGUAGE sql STABLE AS $$
    SELECT max(at), max(at) FILTER (WHERE title = ANY (title_keys))
    FROM reel_core.impressions_of(viewer, viewed_at - interval '168 hours', viewed_at)
    WHERE reel_core.is_recommendation(row_name, sources[1])
$$;

CREATE OR REPLACE FUNCTION reel.empirical_recall(
    since timestamptz DEFAULT NULL, until timestamptz DEFAULT now()
) RETURNS SETOF reel.recall_row
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET work_mem = '128MB' SET jit = off
SET client_min_messages = warning AS $$
DECLARE
    zone constant text := (reel_core.slot_clock()).zone;
    periods constant interval[] := ARRAY['2 hours', '24 hours', '7 days']::interval[];
BEGIN
    since := coalesce(since, until - interval '30 days');
    PERFORM reel_core.check_period(since, until);
    RETURN QUERY
    WITH by_title AS MATERIALIZED (
        -- For each view, the first period that holds any recommendation, and one of its title.
        SELECT title_key, count(*) AS n,
            width_bucket(v.at - any_at - interval '1 microsecond', periods) + 1 AS any_period,
            width_bucket(v.at - own_at - interval '1 microsecond', periods) + 1 AS own_period
        FROM (SELECT * FROM reel_core.views_between(since, until, zone) ORDER BY user_id) v,
            reel_core.last_recommended(v.user_id, v.title_key, v.at)
        GROUP BY 1, 3, 4
    ), popularity AS (
        SELECT t.title_key, row_number() OVER by_views <= 10 AS in_top_10,
            2 * (sum(n) OVER by_views - n) < sum(n) OVER () AS in_head
        FROM (SELECT title_key, sum(n) AS n FROM by_title GROUP BY title_key) t
        JOIN reel_core.items i ON i.item_key = t.title_key
        WINDOW by_views AS (ORDER BY n DESC, item_id)
    ), tallies AS (
        SELECT p.place, period, s.place AS segment_place, segment,
            coalesce(sum(n) FILTER (WHERE any_period <= p.place), 0)::bigint AS w,
            coalesce(sum(n) FILTER (WHERE own_period <= p.place), 0)::bigint AS b
        FROM unnest(periods) WITH ORDINALITY AS p (period, place)
        CROSS JOIN unnest('{all, top 10, not top 10, head, tail}'::text[])
            WITH ORDINALITY AS s (segment, place)
        LEFT JOIN (by_title JOIN popularity USING (title_key))
            ON (ARRAY[true, in_top_10, NOT in_top_10, in_head, NOT in_head])[s.place]
        GROUP BY 1, 2, 3, 4
    )
    SELECT period, segment, w, b, b::float8 / nullif(w, 0),  -- eq. 18
        b::float8 / nullif(max(b) OVER (PARTITION BY place), 0)
    FROM tallies ORDER BY place, segment_place;
END
$$;
COMMENT ON FUNCTION reel.empirical_recall IS
    'The paper''s Table 3 for the views between two times: of those within 2 hours, 24 hours and '
    '7 days after any recommendation, the share whose title was recommended, by popularity.';
