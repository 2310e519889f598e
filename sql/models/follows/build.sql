-- The last few titles that a user has begun and liked, newest first. Undated ones have no order.
CREATE OR REPLACE FUNCTION reel_core.newest_first(profile reel_core.profiles, most integer)
RETURNS TABLE (item_key integer, at timestamptz) LANGUAGE sql STABLE AS $$
    SELECT key, at
    FROM (
        SELECT key, coalesce(begun, rated) AS at
        FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating,
                  unnest(profile.begun_at) AS begun, unnest(profile.rated_at) AS rated) r
        WHERE reel_core.is_liked(rating) AND rated IS NOT NULL
        ORDER BY 2 DESC FETCH FIRST (most) ROWS WITH TIES) newest
    ORDER BY at DESC, (SELECT item_id FROM reel_core.items WHERE item_key = key) DESC LIMIT most
$$;

-- Every user's titles in that order.
CREATE OR REPLACE FUNCTION reel_core.sequences(as_of timestamptz, study integer)
RETURNS TABLE (item_keys integer[]) LANGUAGE sql STABLE AS $$
    SELECT ARRAY(SELECT item_key FROM reel_core.newest_first(p, cardinality(p.item_keys) + 1))
    FROM reel_core.training_profiles(as_of, study, NULL) p
$$;

-- What each title around one adds to C_ij + C_ji / 2, from the latest that counts to the earliest.
-- They are rounded so that their sums do not depend on the order of adding.
CREATE OR REPLACE FUNCTION reel_core.lag_weights(max_lag integer) RETURNS float8[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(
        SELECT (2 ^ (-abs(lag) / 4::float8)
            * CASE sign(lag) WHEN 1 THEN 1 WHEN 0 THEN 0 ELSE 0.5 END)::real::float8
        FROM generate_series(max_lag, -max_lag, -1) lag)
$$;

CREATE OR REPLACE FUNCTION reel_core.follows_build(this_version integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off
SET work_mem = '64MB' AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
BEGIN
    IF reel_core.try_fast_path('python_follows', this_version) THEN
        UPDATE reel_core.versions SET engine = 'plpython' WHERE version = this_version;
        RETURN NULL;
    END IF;
    CALL reel_core.open_audiences();
    INSERT INTO pg_temp.reel_baskets SELECT * FROM reel_core.sequences(build.as_of, build.study_id);
    CALL reel_core.index_audiences();
    CALL reel_core.write_followers(this_version, build.params);
    DROP TABLE pg_temp.reel_baskets, pg_temp.reel_audiences;
    RETURN NULL;
END
$$;

-- One item at a time: d_ij = (C_ij + C_ji / 2) / (sqrt(n_i n_j) + shrink), and of those the k best.
CREATE OR REPLACE PROCEDURE reel_core.write_followers(this_version integer, settings jsonb)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    k constant integer := (settings ->> 'k')::integer;
    shrink constant float8 := (settings ->> 'shrink')::float8;
    reach constant integer := (settings ->> 'max_lag')::integer;
    weights constant float8[] := reel_core.lag_weights(reach);
    roots constant float8[] := reel_core.audience_powers(0.5);
    key integer;
    audience tid[];
BEGIN
    FOR key, audience IN SELECT item_key, baskets FROM pg_temp.reel_audiences LOOP
        WITH around AS (
            SELECT unnest(item_keys[place - later:place + earlier]) AS other,
                unnest(weights[reach + 1 - later:reach + 1 + earlier]) AS weight
            FROM (
                SELECT *, least(reach, place - 1) AS later,
                    least(reach, cardinality(item_keys) - place) AS earlier
                FROM (SELECT item_keys, array_position(item_keys, key) AS place
                      FROM pg_temp.reel_baskets WHERE ctid = ANY (audience) OFFSET 0) found) cut
        ), leading_pairs AS (
            SELECT other, reel_core.similarity(sum(weight), roots[key], roots[other], shrink) AS d
            FROM around GROUP BY other ORDER BY d DESC FETCH FIRST (k) ROWS WITH TIES
        )
        INSERT INTO reel_core.similar_lists
        SELECT this_version, key, best.*
        FROM (SELECT array_agg(other) AS others, array_agg(d) AS ds FROM leading_pairs) pairs,
            reel_core.most_similar(others, ds, k, 0) best
        WHERE best.item_keys IS NOT NULL;
    END LOOP;
END
$$;
