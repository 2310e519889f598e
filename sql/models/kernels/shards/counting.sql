-- On Citus, the workers count their own users' ratings. See reel_core.step_routine.

CREATE OR REPLACE FUNCTION reel_core.citus_write_chart(this_version integer, resume_after text)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CALL reel_core.copy_training_profiles((reel_core.version(this_version)).as_of);
    PERFORM reel_core.rank_by_likes(this_version, 'reel_core.shard_profiles');
    TRUNCATE reel_core.shard_profiles;
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.citus_item_knn_build(this_version integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET jit = off SET work_mem = '64MB' AS $$
BEGIN
    CALL reel_core.open_audiences();
    CALL reel_core.shard_baskets(this_version);
    CALL reel_core.write_neighbours(this_version);
    TRUNCATE reel_core.shard_baskets;
    UPDATE reel_core.versions SET engine = 'citus' WHERE version = this_version;
    RETURN NULL;
END
$$;

-- Fills shard_profiles with the profiles as of a time. Only those with later events leave their
-- worker. It is a copy, so that no tick can come between the two steps.
CREATE OR REPLACE PROCEDURE reel_core.copy_training_profiles(as_of timestamptz)
LANGUAGE plpgsql AS $$
DECLARE
    clock constant reel_core.slot_clock := reel_core.slot_clock();
BEGIN
    INSERT INTO reel_core.shard_profiles SELECT * FROM reel_core.profiles;
    WITH later AS (
        DELETE FROM reel_core.shard_profiles WHERE last_event_at > as_of RETURNING *
    ), rewound AS MATERIALIZED (
        SELECT earlier.*
        FROM later, reel_core.profile_as_of(ROW(later.*)::reel_core.profiles, as_of, clock) earlier
    )
    INSERT INTO reel_core.shard_profiles TABLE rewound;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.long_profiles(most integer) RETURNS SETOF reel_core.profiles
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY SELECT * FROM reel_core.shard_profiles WHERE length(liked) > 4 * most;
END
$$;

-- In place of index_audiences: the baskets stay on the workers, and only their counts come back.
CREATE OR REPLACE PROCEDURE reel_core.shard_baskets(this_version integer)
LANGUAGE plpgsql AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    most constant integer := (build.params ->> 'max_history')::integer;
BEGIN
    CALL reel_core.copy_training_profiles(build.as_of);
    INSERT INTO reel_core.shard_baskets
    SELECT user_id, ARRAY(
        SELECT key FROM (SELECT unnest(item_keys) AS key, unnest(ratings) AS rating) r
        WHERE reel_core.is_liked(rating))
    FROM reel_core.shard_profiles WHERE length(liked) <= 4 * most;
    -- Cutting a basket needs the catalogue.
    INSERT INTO reel_core.shard_baskets
    SELECT user_id, ARRAY(SELECT reel_core.basket(user_id, item_keys, ratings, rated_at, most))
    FROM reel_core.long_profiles(most);
    TRUNCATE reel_core.shard_profiles;

    INSERT INTO pg_temp.reel_audiences (item_key, item_id, size)
    SELECT item_key, item_id, coviews
    FROM reel_core.count_stored_baskets('{}', 0, 0) JOIN reel_core.items USING (item_key);
END
$$;

-- How many baskets hold each item above a key, together with all of these.
CREATE OR REPLACE FUNCTION reel_core.count_stored_baskets(
    together_with integer[], above integer, alpha float8
) RETURNS TABLE (item_key integer, coviews float8)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN QUERY
    SELECT other, sum(reel_core.basket_weight(item_keys, alpha))
    FROM reel_core.shard_baskets, unnest(item_keys) other
    WHERE item_keys @> together_with AND other > above GROUP BY other;
END
$$;
