-- The SQL path takes one item at a time, so it never holds more than one row of the matrix.

-- What a basket's co-views weigh. It is rounded, so that sums do not depend on the order of adding.
CREATE OR REPLACE FUNCTION reel_core.basket_weight(item_keys integer[], alpha float8) RETURNS float8
LANGUAGE sql IMMUTABLE AS $$ SELECT (cardinality(item_keys) ^ -alpha)::real::float8 $$;

-- Eq. 8: c_ij with each higher key, for the item whose audience these baskets are. Without any, a
-- kernel has left them in the store.
CREATE OR REPLACE FUNCTION reel_core.count_coviews(item integer, audience tid[], alpha float8)
RETURNS TABLE (item_key integer, coviews float8) LANGUAGE sql STABLE AS $$
    SELECT other, sum(weight)
    FROM (
        SELECT unnest(higher) AS other, weight
        FROM (SELECT item_keys[width_bucket(item, item_keys) + 1:] AS higher,
                  reel_core.basket_weight(item_keys, alpha) AS weight
              FROM pg_temp.reel_baskets WHERE ctid = ANY (audience) OFFSET 0) baskets) b
    GROUP BY other
    UNION ALL
    SELECT * FROM reel_core.count_stored_baskets(ARRAY[item], item, alpha) WHERE audience IS NULL
$$;

-- Fills reel_pairs with the pairs that may be among an item's k best, as the candidate (inward) or
-- as the watched item (outward). Each pair is counted once, by its lower key. The other item has
-- had its turn by then, and its k-th best so far tells whether the pair can matter to it.
CREATE OR REPLACE PROCEDURE reel_core.collect_pairs(settings jsonb)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    k constant integer := (settings ->> 'k')::integer;
    beta constant float8 := (settings ->> 'beta')::float8;
    gamma constant float8 := (settings ->> 'gamma')::float8;
    shrink constant float8 := (settings ->> 'shrink')::float8;
    alpha constant float8 := (settings ->> 'alpha')::float8;
    as_watched constant float8[] := reel_core.audience_powers(beta);
    as_candidate constant float8[] := reel_core.audience_powers(gamma);
    inward_floors real[] := array_fill(0::real, ARRAY[cardinality(as_watched)]);
    outward_floors real[] := inward_floors;
    inward_floor real;
    outward_floor real;
    key integer;
    audience tid[];
    own_as_watched float8;
    own_as_candidate float8;
BEGIN
    FOR key, audience, own_as_watched, own_as_candidate IN
        SELECT item_key, baskets, as_watched[item_key], as_candidate[item_key]
        FROM pg_temp.reel_audiences ORDER BY item_key DESC
    LOOP
        WITH pairs AS MATERIALIZED (
            SELECT item_key AS other,
                reel_core.similarity(coviews, as_watched[item_key], own_as_candidate, shrink)
                    AS inward,
                reel_core.similarity(coviews, own_as_watched, as_candidate[item_key], shrink)
                    AS outward
            FROM reel_core.count_coviews(key, audience, alpha)
        ), inward_kth AS (
            SELECT coalesce(min(inward), 0) AS least_in
            FROM (SELECT inward FROM pairs ORDER BY 1 DESC OFFSET k - 1 LIMIT 1) kth
        ), floors AS MATERIALIZED (
            SELECT least_in, CASE WHEN beta = gamma THEN least_in ELSE coalesce(
                (SELECT outward FROM pairs ORDER BY 1 DESC OFFSET k - 1 LIMIT 1), 0
            ) END AS least_out FROM inward_kth
        ), kept AS (
            INSERT INTO pg_temp.reel_pairs (item_key, other, inward, outward)
            SELECT key, other, inward, outward FROM pairs
            WHERE inward >= (SELECT least_in FROM floors)
                OR outward >= (SELECT least_out FROM floors)
            UNION ALL
            SELECT other, key, outward, inward FROM pairs
            WHERE outward >= inward_floors[other] OR inward >= outward_floors[other]
        )
        SELECT least_in, least_out INTO inward_floor, outward_floor FROM floors;
        inward_floors[key] := inward_floor;
        outward_floors[key] := outward_floor;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.as_shares(scores real[]) RETURNS real[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(SELECT (d / sum(d::float8) OVER ())::real FROM unnest(scores) d)
$$;

-- Keeps each item's k best, once as the candidate (neighbours) and once as the watched item
-- (similar_lists).
CREATE OR REPLACE PROCEDURE reel_core.prune_neighbours(this_version integer)
LANGUAGE plpgsql AS $$
DECLARE
    settings constant jsonb := (reel_core.version(this_version)).params;
    k constant integer := (settings ->> 'k')::integer;
    threshold constant real := round((settings ->> 'threshold')::numeric, 30)::real;
    normalise constant boolean := (settings ->> 'normalise')::boolean;
    by_shares constant boolean := (settings ->> 'shares')::boolean;
    is_symmetric constant boolean := settings -> 'beta' = settings -> 'gamma';
BEGIN
    CREATE TEMP TABLE reel_pairs (item_key integer, other integer, inward real, outward real);
    CALL reel_core.collect_pairs(settings);
    ANALYZE pg_temp.reel_pairs (item_key);
    WITH best AS MATERIALIZED (
        SELECT item_key, inward, coalesce(outward, inward) AS outward
        FROM (
            SELECT item_key,
                reel_core.most_similar(array_agg(other), array_agg(inward), k, threshold) AS inward,
                CASE WHEN NOT is_symmetric THEN reel_core.most_similar(
                    array_agg(other), array_agg(outward), k, threshold) END AS outward
            FROM pg_temp.reel_pairs GROUP BY item_key) both_ways
    ), chosen AS (
        SELECT item_key, inward FROM best WHERE NOT by_shares
        UNION ALL
        SELECT candidate, reel_core.most_similar(array_agg(item_key), array_agg(share), k, 0)
        FROM (SELECT item_key, unnest((outward).item_keys) AS candidate,
                  unnest(reel_core.as_shares((outward).scores)) AS share
              FROM best WHERE by_shares) offers
        GROUP BY candidate
    ), as_candidate AS (
        INSERT INTO reel_core.neighbours (version, item_key, item_keys, scores)
        SELECT this_version, item_key, (inward).item_keys, CASE WHEN normalise
            THEN reel_core.as_shares((inward).scores) ELSE (inward).scores END  -- eq. 7
        FROM (TABLE chosen OFFSET 0) lists WHERE (inward).item_keys IS NOT NULL
    )
    INSERT INTO reel_core.similar_lists (version, item_key, item_keys, scores)
    SELECT this_version, item_key, (outward).item_keys, (outward).scores FROM best
    WHERE (outward).item_keys IS NOT NULL;
    DROP TABLE pg_temp.reel_pairs;
END
$$;
