CREATE OR REPLACE FUNCTION reel_core.write_chart(this_version integer, resume_after text)
RETURNS text LANGUAGE sql AS $$
    SELECT reel_core.rank_by_likes(this_version, 'reel_core.training_profiles($4, $5, $6)');
    SELECT NULL;
$$;

-- Ranks the items by their positive ratings in a FROM item of profiles. With a half-life, a rating
-- weighs 1 at the newest event and half as much for each half-life before it; undated ones nothing.
CREATE OR REPLACE FUNCTION reel_core.rank_by_likes(this_version integer, profiles text)
RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    newest constant float8 :=
        date_part('epoch', reel_core.newest_event_at(build.as_of, build.study_id));
    half_life constant float8 := date_part('epoch', (build.params ->> 'half_life')::interval);
BEGIN
    EXECUTE format($sql$
        WITH totals AS MATERIALIZED (
            SELECT item_key, sum(CASE WHEN $3 IS NULL THEN 1
                ELSE exp((date_part('epoch', at) - $2) * (ln(2) / $3)) END)::real AS score
            FROM (SELECT unnest(item_keys) AS item_key, unnest(ratings) AS rating,
                      unnest(rated_at) AS at FROM %s) ratings
            -- Older weights would underflow.
            WHERE reel_core.is_liked(rating)
                AND ($3 IS NULL OR at >= to_timestamp(greatest($2 - 100 * $3, -1e11)))
            GROUP BY item_key
        )
        INSERT INTO reel_core.charts (version, rank, item_key, score)
        SELECT $1, row_number() OVER (ORDER BY score DESC, item_id), item_key, score
        FROM totals JOIN reel_core.items USING (item_key) WHERE NOT guide_only$sql$, profiles)
    USING this_version, newest, half_life, build.as_of, build.study_id, build.fold;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.chart_pick(
    fitted reel_core.fitted_model, gate reel_core.gate, n integer
) RETURNS reel_core.pick[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (i.item_key, i.item_id, i.title, c.score, fitted.model, false)::reel_core.pick
        FROM reel_core.charts c,
            LATERAL (SELECT item_key, item_id, title FROM reel_core.eligible_items(gate)
                     WHERE item_key = c.item_key OFFSET 0) i
        WHERE c.version = fitted.version
        ORDER BY c.rank LIMIT n);
END
$$;
