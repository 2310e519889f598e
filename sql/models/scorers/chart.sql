-- The profiles that need no rewinding are counted apart, since parallel workers can do that.
CREATE OR REPLACE FUNCTION reel_core.write_chart(this_version integer, resume_after text)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.rank_by_likes(this_version, VARIADIC CASE
        WHEN (reel_core.version(this_version)).study_id IS NULL AND reel_core.is_store_atomic()
        THEN ARRAY['reel_core.rewound_profiles($4)',
            '(SELECT * FROM reel_core.profiles WHERE (last_event_at > $4) IS NOT TRUE) p']
        ELSE ARRAY['reel_core.training_profiles($4, $5, $6)'] END);
    RETURN NULL;
END
$$;

-- Ranks the items by their positive ratings in some FROM items of profiles. With a half-life, a
-- rating weighs 1 at the newest event and half as much for each half-life before it; undated ones
-- nothing.
CREATE OR REPLACE FUNCTION reel_core.rank_by_likes(this_version integer, VARIADIC parts text[])
RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off
SET work_mem = '64MB' SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    half_life constant float8 := date_part('epoch', (build.params ->> 'half_life')::interval);
    newest constant timestamptz := CASE WHEN half_life IS NOT NULL
        THEN reel_core.newest_event_at(build.as_of, build.study_id) END;
BEGIN
    PERFORM reel_core.allow_parallel_workers();
    INSERT INTO reel_core.charts (version, rank, item_key, score)
    SELECT this_version, row_number() OVER (ORDER BY total DESC, item_id), item_key, total
    FROM (
        SELECT item_key, sum(score)::real AS total
        FROM unnest(parts) part, reel_core.sum_likes(build, part, newest, half_life)
        GROUP BY item_key) totals
    JOIN reel_core.items USING (item_key) WHERE NOT guide_only;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.sum_likes(
    build reel_core.versions, profiles text, newest timestamptz, half_life float8
) RETURNS TABLE (item_key integer, score float8) LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- Most profiles have only positive ratings, and need not be read for which those are. With
    -- the user in both halves, Citus sums them up on its workers.
    liked constant text := $sql$
        SELECT user_id, unnest(item_keys) AS item_key %2$s FROM %1$s
        WHERE length(liked) = 4 * cardinality(item_keys) AND %4$s
        UNION ALL
        SELECT user_id, item_key %3$s
        FROM (SELECT user_id, unnest(item_keys) AS item_key, unnest(ratings) AS rating %2$s FROM %1$s
              WHERE length(liked) < 4 * cardinality(item_keys) AND %4$s) mixed
        WHERE reel_core.is_liked(rating)$sql$;
BEGIN
    RETURN QUERY EXECUTE CASE
        WHEN half_life IS NULL THEN format(
            'SELECT item_key, count(*)::float8 FROM (%s) liked',
            format(liked, profiles, '', '', 'true'))
        ELSE format(
            'SELECT item_key, sum(exp((date_part(''epoch'', at) - $1) * $2))
             FROM (%s) liked WHERE at >= $3',
            format(liked, profiles, ', unnest(rated_at) AS at', ', at', 'last_event_at >= $3'))
        END || ' GROUP BY item_key'
    USING date_part('epoch', newest), ln(2::float8) / half_life,
        -- Older weights would underflow.
        to_timestamp(greatest(date_part('epoch', newest) - 100 * half_life, -1e11)),
        build.as_of, build.study_id, build.fold;
END
$$;

-- Walks ever deeper, until that costs more than to look up the titles that may pass.
CREATE OR REPLACE FUNCTION reel_core.chart_pick(
    fitted reel_core.fitted_model, gate reel_core.gate, n integer
) RETURNS reel_core.pick[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    depth integer := 100 + 4 * n + cardinality(gate.hidden);
    picks reel_core.pick[];
BEGIN
    LOOP
        picks := ARRAY(
            SELECT (i.item_key, i.item_id, i.title, c.score, fitted.model, false)::reel_core.pick
            FROM (
                (SELECT * FROM reel_core.charts
                 WHERE gate.among IS NULL AND version = fitted.version AND rank <= depth
                 ORDER BY rank)
                UNION ALL
                (SELECT entry.* FROM unnest(gate.among) key, LATERAL (
                    SELECT * FROM reel_core.charts
                    WHERE version = fitted.version AND item_key = key OFFSET 0) entry
                 ORDER BY rank)) c,
                LATERAL (SELECT item_key, item_id, title FROM reel_core.eligible_items(gate)
                         WHERE item_key = c.item_key OFFSET 0) i
            LIMIT n);
        IF cardinality(picks) = n OR gate.among IS NOT NULL THEN
            RETURN picks;
        ELSIF NOT EXISTS (
            SELECT FROM reel_core.charts WHERE version = fitted.version AND rank = depth + 1)
        THEN
            RETURN picks;
        END IF;
        depth := 8 * depth;
        gate.among := reel_core.few_titles(gate, depth);
    END LOOP;
END
$$;
