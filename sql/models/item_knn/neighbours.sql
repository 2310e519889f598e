-- The SQL path takes one item at a time, so it never holds more than one row of the matrix.

-- Eq. 8: c_ij with each higher key, for the item whose audience these baskets are. Without any, a
-- kernel has left them in the store.
CREATE OR REPLACE FUNCTION reel_core.count_coviews(item integer, audience tid[])
RETURNS TABLE (item_key integer, coviews bigint) LANGUAGE sql STABLE AS $$
    SELECT other, count(*)
    FROM (SELECT unnest(item_keys[width_bucket(item, item_keys) + 1:]) AS other
          FROM pg_temp.reel_baskets WHERE ctid = ANY (audience)) b
    GROUP BY other
    UNION ALL
    SELECT * FROM reel_core.count_stored_baskets(ARRAY[item], item) WHERE audience IS NULL
$$;

-- Eq. 9: d_ij = c_ij / (c_ii^beta * c_jj^gamma + shrink), given the two powers. Ranking the rounded
-- value lets both paths agree on ties.
CREATE OR REPLACE FUNCTION reel_core.similarity(
    coviews bigint, watched_norm float8, candidate_norm float8, shrink float8
) RETURNS real
LANGUAGE sql IMMUTABLE AS $$ SELECT (coviews / (watched_norm * candidate_norm + shrink))::real $$;

-- Fills reel_pairs with the pairs that may be among an item's k best, as the candidate (inward) or
-- as the watched item (outward). Each pair is counted once, by its lower key. The other item has
-- had its turn by then, and its k-th best so far tells whether the pair can matter to it. What is
-- needed of that item lies in arrays by key: a join would cost more than the counting.
CREATE OR REPLACE PROCEDURE reel_core.collect_pairs(settings jsonb)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    k constant integer := (settings ->> 'k')::integer;
    beta constant float8 := (settings ->> 'beta')::float8;
    gamma constant float8 := (settings ->> 'gamma')::float8;
    shrink constant float8 := (settings ->> 'shrink')::float8;
    as_watched float8[];
    as_candidate float8[];
    inward_floors real[];
    outward_floors real[];
    inward_floor real;
    outward_floor real;
    key integer;
    audience tid[];
    own_as_watched float8;
    own_as_candidate float8;
BEGIN
    SELECT array_agg(size ^ beta), array_agg(size ^ gamma), array_agg(0::real), array_agg(0::real)
    INTO as_watched, as_candidate, inward_floors, outward_floors
    FROM (SELECT coalesce(size, 1) AS size
          FROM generate_series(1, (SELECT max(item_key) FROM pg_temp.reel_audiences)) item_key
          LEFT JOIN pg_temp.reel_audiences USING (item_key) ORDER BY item_key) by_key;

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
            FROM reel_core.count_coviews(key, audience)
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

-- The k best above the threshold, best first. Only the leading ones look up their id, for ties.
CREATE OR REPLACE FUNCTION reel_core.most_similar(
    others integer[], similarities real[], k integer, threshold real
) RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (
        SELECT (array_agg(other), array_agg(similarity))::reel_core.candidates
        FROM (
            SELECT other, similarity
            FROM (
                SELECT * FROM (SELECT unnest(others) AS other, unnest(similarities) AS similarity) s
                WHERE similarity > threshold
                ORDER BY similarity DESC FETCH FIRST (k) ROWS WITH TIES) leading_pairs
            ORDER BY similarity DESC,
                (SELECT item_id FROM pg_temp.reel_audiences WHERE item_key = other)
            LIMIT k) best);
END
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
    is_symmetric constant boolean := settings -> 'beta' = settings -> 'gamma';
BEGIN
    CREATE TEMP TABLE reel_pairs (item_key integer, other integer, inward real, outward real);
    CALL reel_core.collect_pairs(settings);
    ANALYZE pg_temp.reel_pairs (item_key);
    WITH best AS MATERIALIZED (
        SELECT item_key, (inward).item_keys AS watched, (inward).scores AS inwards,
            (coalesce(outward, inward)).item_keys AS candidates,
            (coalesce(outward, inward)).scores AS outwards
        FROM (
            SELECT item_key,
                reel_core.most_similar(array_agg(other), array_agg(inward), k, threshold) AS inward,
                CASE WHEN NOT is_symmetric THEN reel_core.most_similar(
                    array_agg(other), array_agg(outward), k, threshold) END AS outward
            FROM pg_temp.reel_pairs GROUP BY item_key) both_ways
    ), as_candidate AS (
        INSERT INTO reel_core.neighbours (version, item_key, item_keys, scores)
        SELECT this_version, item_key, watched, CASE WHEN NOT normalise THEN inwards ELSE ARRAY(
            SELECT (d / sum(d::float8) OVER ())::real FROM unnest(inwards) d) END  -- eq. 7
        FROM best WHERE watched IS NOT NULL
    )
    INSERT INTO reel_core.similar_lists (version, item_key, item_keys, scores)
    SELECT this_version, item_key, candidates, outwards FROM best WHERE candidates IS NOT NULL;
    DROP TABLE pg_temp.reel_pairs;
END
$$;
