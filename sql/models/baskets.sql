-- A user's basket is the items that form pairs: the positive ratings. Pairs grow with the square of
-- a basket, so a hotel's box brings only its newest; among equals, a hash of the ids chooses.
CREATE OR REPLACE FUNCTION reel_core.basket(
    viewer text, item_keys integer[], ratings real[], rated_at timestamptz[], max_history integer
) RETURNS SETOF integer LANGUAGE sql STABLE AS $$
    SELECT item_key
    FROM (SELECT unnest(item_keys) AS item_key, unnest(ratings) AS rating, unnest(rated_at) AS at) r
    WHERE reel_core.is_liked(rating)
    ORDER BY at DESC NULLS LAST, CASE WHEN cardinality(item_keys) > max_history THEN
        sha256(convert_to(viewer || E'\t' || (
            SELECT item_id FROM reel_core.items i WHERE i.item_key = r.item_key), 'UTF8')) END
    LIMIT max_history
$$;

-- Every user's basket, at 4 bytes a key.
CREATE OR REPLACE FUNCTION reel_core.packed_baskets(
    as_of timestamptz, study integer, fold integer, max_history integer
) RETURNS TABLE (basket bytea) LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN length(p.liked) <= 4 * max_history THEN p.liked
        ELSE (SELECT string_agg(int4send(key), '') FROM reel_core.basket(
            p.user_id, p.item_keys, p.ratings, p.rated_at, max_history) key) END
    FROM reel_core.training_profiles(as_of, study, fold) p
$$;

-- The same as arrays, in order of key.
CREATE OR REPLACE FUNCTION reel_core.baskets_of(build reel_core.versions)
RETURNS TABLE (user_id text, item_keys integer[]) LANGUAGE sql STABLE AS $$
    SELECT user_id, CASE WHEN length(liked) = 4 * cardinality(item_keys)
        AND cardinality(item_keys) <= most
        THEN item_keys
        ELSE ARRAY(SELECT * FROM reel_core.basket(user_id, item_keys, ratings, rated_at, most)
            ORDER BY 1) END
    FROM CAST(build.params ->> 'max_history' AS integer) most,
        reel_core.training_profiles(build.as_of, build.study_id, build.fold)
$$;
