-- Each household of an experiment, from the first list that it was served in it: its views, its
-- requests, and those of them that led to a view.
CREATE OR REPLACE FUNCTION reel_core.household_outcomes(
    arm_ids integer[], since timestamptz, until timestamptz, zone text
) RETURNS TABLE (arm_id integer, views bigint, requests bigint, converted bigint)
LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    -- One sort and no join, so the plan holds up on tables that were never analysed.
    SELECT min(arm_id), count(*) FILTER (WHERE is_view AND at >= first_at),
        count(DISTINCT request_id) FILTER (WHERE NOT is_view),
        count(DISTINCT request_id) FILTER (WHERE is_view AND at >= first_at)
    FROM (
        SELECT *, min(at) FILTER (WHERE NOT is_view) OVER (PARTITION BY user_id) AS first_at
        FROM (
            SELECT user_id, at, false AS is_view, request_id, arm_id FROM reel_core.impressions
            WHERE arm_id = ANY (arm_ids) AND at >= since AND at < until
                AND reel_core.is_recommendation(row_name, sources[1])
            UNION ALL
            SELECT v.user_id, v.at, true, (
                SELECT t.request_id
                FROM reel_core.credited_tile(v.user_id, v.title_key, v.at, v.request_id,
                    '24 hours') t
                WHERE t.arm_id = ANY (arm_ids)
                    AND reel_core.is_recommendation(t.row_name, t.source)), NULL
            FROM (SELECT * FROM reel_core.views_between(since, until + interval '24 hours', zone)
                  ORDER BY user_id) v
        ) happenings) timed
    WHERE first_at IS NOT NULL GROUP BY user_id;
END
$$;

-- Half of a 95% interval, by the first terms of Student's t.
CREATE OR REPLACE FUNCTION reel_core.margin(variance float8, freedom float8) RETURNS float8
LANGUAGE sql IMMUTABLE AS $$
    SELECT sqrt(variance)
        * (1.959964 + 2.3723 / freedom + 2.8225 / freedom ^ 2 + 2.5558 / freedom ^ 3)
$$;

CREATE OR REPLACE FUNCTION reel.experiment_report(name text DEFAULT NULL)
RETURNS SETOF reel.arm_result
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_custom_plan SET work_mem = '128MB' SET jit = off
SET client_min_messages = warning AS $$
DECLARE
    trial constant reel_core.experiments := (
        SELECT e FROM reel_core.experiments e WHERE experiment = coalesce(name, experiment)
        ORDER BY ended_at DESC NULLS FIRST LIMIT 1);
    arm_ids constant integer[] := ARRAY(
        SELECT arm_id FROM reel_core.arms WHERE experiment = trial.experiment
        ORDER BY NOT is_holdout, arm_id);
    zone constant text := (reel_core.slot_clock()).zone;
BEGIN
    IF name IS NOT NULL AND trial.experiment IS NULL THEN
        PERFORM reel_core.reject(format('unknown experiment %s', reel_core.quoted(name)),
            'reel.experiments lists them.');
    END IF;
    RETURN QUERY
    WITH moments AS (
        -- Both metrics are a ratio of sums over households, y over x.
        SELECT arm_id, metric, count(*) AS n, sum(y) / sum(x) AS ratio, avg(x) AS mean_x,
            var_samp(y) AS var_y, var_samp(x) AS var_x, covar_samp(y, x) AS covariance
        FROM reel_core.household_outcomes(
                arm_ids, trial.started_at, coalesce(trial.ended_at, 'infinity'), zone),
            LATERAL (VALUES ('views per household', views::float8, 1::float8),
                ('conversion', converted, requests)) AS metrics (metric, y, x)
        GROUP BY arm_id, metric
    ), estimates AS (
        SELECT a.arm_id, a.arm, metric, coalesce(n, 0) AS n, ratio,
            upper(hash_range) - lower(hash_range) AS share,
            CASE WHEN n > 1 THEN greatest(0, var_y - 2 * ratio * covariance + ratio ^ 2 * var_x)
                / (n * mean_x ^ 2) END AS variance  -- the delta method
        FROM reel_core.arms a
        CROSS JOIN unnest(ARRAY['views per household', 'conversion']) metric
        LEFT JOIN moments USING (arm_id, metric)
        WHERE a.arm_id = ANY (arm_ids)
    ), split AS (
        -- Pearson's chi-square, as a normal deviate after Wilson and Hilferty.
        SELECT (cbrt(sum((n - due) ^ 2 / nullif(due, 0)) / (count(*) - 1))
                - 1 + 2.0 / (9 * (count(*) - 1)))
            / sqrt(2.0 / (9 * (count(*) - 1))) AS deviate, min(n) AS smallest
        FROM (SELECT n, (sum(n) OVER () * share / sum(share) OVER ())::float8 AS due
              FROM estimates WHERE metric = 'conversion') expected
        HAVING count(*) > 1
    )
    SELECT e.arm, e.n, metric, e.ratio, e.ratio - own, e.ratio + own, gap, gap - either,
        gap + either,
        CASE WHEN deviate > 3.09 THEN 'the households are not split as the shares say (p < 0.001): '
                'check that every arm''s lists are logged'
            WHEN smallest < 100
                THEN 'an arm has under 100 households, so the intervals are rough' END
    FROM estimates e JOIN estimates baseline USING (metric), split, LATERAL (
        SELECT reel_core.margin(e.variance, nullif(e.n - 1, 0)) AS own,
            CASE WHEN e.arm_id <> baseline.arm_id THEN e.ratio - baseline.ratio END AS gap,
            reel_core.margin(e.variance + baseline.variance, nullif(least(e.n, baseline.n) - 1, 0))
                AS either) margins
    WHERE baseline.arm_id = arm_ids[1]
    ORDER BY metric DESC, array_position(arm_ids, e.arm_id);
END
$$;
COMMENT ON FUNCTION reel.experiment_report IS
    'Views per household and conversion for each arm of an experiment, by default the newest, '
    'with 95% intervals over households. The baseline is the holdout, else the first arm.';
