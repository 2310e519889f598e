-- Ranks the items by their positive ratings. With a half-life, a rating weighs 1 at the newest
-- event and half as much for each half-life before it; undated ones weigh nothing.
CREATE OR REPLACE FUNCTION reel_core.write_chart(this_version integer, half_life interval)
RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    newest constant float8 :=
        date_part('epoch', reel_core.newest_event_at(build.as_of, build.study_id));
    half_life_seconds constant float8 := date_part('epoch', half_life);
    on_shards constant boolean := reel_core.builds_on_shards(build);
BEGIN
    IF on_shards THEN
        CALL reel_core.copy_training_profiles(build.as_of);
    END IF;
    EXECUTE format($sql$
        WITH totals AS MATERIALIZED (
            SELECT item_key, sum(power(0.5::float8, half_lives))::real AS score
            FROM (
                SELECT item_key, CASE WHEN $3 IS NULL THEN 0
                    ELSE ($2 - date_part('epoch', at)) / $3 END AS half_lives
                FROM (SELECT unnest(item_keys) AS item_key, unnest(ratings) AS rating,
                          unnest(rated_at) AS at FROM %s) ratings
                WHERE rating >= 3) aged
            WHERE half_lives <= 100  -- older weights would underflow
            GROUP BY item_key
        )
        INSERT INTO reel_core.charts (version, rank, item_key, score)
        SELECT $1, row_number() OVER (ORDER BY score DESC, item_id), item_key, score
        FROM totals JOIN reel_core.items USING (item_key) WHERE NOT guide_only$sql$,
        CASE WHEN on_shards THEN 'reel_core.shard_profiles'
            ELSE 'reel_core.training_profiles($4, $5, $6)' END)
    USING this_version, newest, half_life_seconds, build.as_of, build.study_id, build.fold;
    IF on_shards THEN
        TRUNCATE reel_core.shard_profiles;
    END IF;
END
$$;
