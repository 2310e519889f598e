-- In place of index_audiences: the baskets go to the workers, and only their counts come back.
CREATE OR REPLACE PROCEDURE reel_core.shard_baskets(this_version integer)
LANGUAGE plpgsql AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    keys integer[];
    sizes bigint[];
BEGIN
    INSERT INTO reel_core.shard_baskets SELECT * FROM reel_core.baskets_of(build);
    ANALYZE reel_core.shard_baskets;
    SELECT array_agg(item_key), array_agg(coviews) INTO keys, sizes
    FROM reel_core.count_on_shards('{}', 0);
    INSERT INTO pg_temp.reel_audiences (item_key, item_id, size)
    SELECT item_key, item_id, size
    FROM unnest(keys, sizes) AS counted (item_key, size) JOIN reel_core.items USING (item_key);
END
$$;

-- How many baskets hold each item above a key, together with all of these.
CREATE OR REPLACE FUNCTION reel_core.count_on_shards(together_with integer[], above integer)
RETURNS TABLE (item_key integer, coviews bigint)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN QUERY
    SELECT other, count(*) FROM reel_core.shard_baskets, unnest(item_keys) other
    WHERE item_keys @> together_with AND other > above GROUP BY other;
END
$$;

-- The copy must be committed before the shards can read it in parallel.
CREATE OR REPLACE FUNCTION reel_core.shard_votes(build reel_core.versions) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
BEGIN
    TRUNCATE reel_core.shard_votes;
    INSERT INTO reel_core.shard_votes
    SELECT v.item_key, array_agg(candidate), array_agg(weight), array_agg(place)
    FROM reel_core.votes v, unnest(v.item_keys, v.scores) AS vote (candidate, weight)
    JOIN (SELECT item_key AS candidate, row_number() OVER (ORDER BY item_id) AS place
          FROM reel_core.items WHERE NOT guide_only) offered USING (candidate)
    WHERE v.version = build.version GROUP BY v.item_key;
END
$$;

-- Every user's list by eq. 6, as votes_score and shortlist make it. Each worker scores its own
-- users against a copy of the model, and writes their lists where they are.
CREATE OR REPLACE FUNCTION reel_core.fill_lists_on_shards(build reel_core.versions) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    half_life constant interval := (build.params ->> 'recency_half_life')::interval;
BEGIN
    INSERT INTO reel_core.shard_profiles
    SELECT user_id, revision, item_keys, CASE WHEN half_life IS NULL THEN ratings
        ELSE reel_core.faded_ratings(ratings, rated_at, half_life) END
    FROM reel_core.profiles;

    INSERT INTO reel_core.top_lists (version, user_id, revision, item_keys, scores)
    SELECT build.version, p.user_id, p.revision, list.item_keys, list.scores
    FROM reel_core.shard_profiles p, LATERAL (
        SELECT coalesce(array_agg(candidate), '{}') AS item_keys,
            coalesce(array_agg(score), '{}') AS scores
        FROM (
            SELECT candidate, sum(weight * (rating::float8 - 2.5))::real AS score
            FROM (
                SELECT unnest(v.item_keys) AS candidate, unnest(v.scores) AS weight,
                    unnest(v.places) AS place,
                    p.ratings[array_position(p.item_keys, v.item_key)] AS rating
                FROM reel_core.shard_votes v WHERE v.item_key = ANY (p.item_keys)) cast_votes
            GROUP BY candidate, place
            HAVING sum(weight * (rating::float8 - 2.5)) > 1e-30
                AND max(candidate) <> ALL (p.item_keys)
            ORDER BY score DESC, place LIMIT build.list_length) best) list;
    TRUNCATE reel_core.shard_profiles;
END
$$;
