-- The SQL path takes one item at a time, so it never holds more than one row of the matrix.

-- reel_baskets has each user's items; reel_audiences has each item's users, and so c_ii.
CREATE OR REPLACE PROCEDURE reel_core.index_audiences(this_version integer)
LANGUAGE plpgsql AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
BEGIN
    INSERT INTO pg_temp.reel_baskets SELECT item_keys FROM reel_core.baskets_of(build);

    -- By row address and in its order, the baskets are read without an index, front to back.
    INSERT INTO pg_temp.reel_audiences
    SELECT item_key, item_id, cardinality(baskets), baskets
    FROM (
        SELECT item_key, array_agg(basket) AS baskets
        FROM (SELECT ctid AS basket, unnest(item_keys) AS item_key FROM pg_temp.reel_baskets) b
        GROUP BY item_key) a
    JOIN reel_core.items USING (item_key);
END
$$;

-- Eq. 8: c_ij, for the item whose audience these baskets are; without any, they lie on the workers.
CREATE OR REPLACE FUNCTION reel_core.count_coviews(item integer, audience tid[])
RETURNS TABLE (item_key integer, coviews bigint)
LANGUAGE sql STABLE AS $$
    SELECT other, count(*)
    FROM (SELECT unnest(item_keys) AS other FROM pg_temp.reel_baskets WHERE ctid = ANY (audience)) b
    GROUP BY other
    UNION ALL
    SELECT * FROM reel_core.count_on_shards(ARRAY[item]) WHERE audience IS NULL
$$;

-- Eq. 9: d_ij = c_ij / (c_ii^beta * c_jj^gamma + shrink). Ranking the rounded value lets both
-- paths agree on ties.
CREATE OR REPLACE FUNCTION reel_core.similarity(
    coviews bigint, watched_audience float8, candidate_audience float8,
    beta float8, gamma float8, shrink float8
) RETURNS real
LANGUAGE sql IMMUTABLE AS $$
    SELECT (coviews / (power(watched_audience, beta) * power(candidate_audience,
        gamma) + shrink))::real
$$;

-- Keeps each item's k best, once as the candidate (neighbours) and once as the watched item
-- (similar_lists).
CREATE OR REPLACE PROCEDURE reel_core.prune_neighbours(this_version integer)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    settings constant jsonb := (SELECT params FROM reel_core.versions WHERE version = this_version);
    k constant integer := (settings ->> 'k')::integer;
    beta constant float8 := (settings ->> 'beta')::float8;
    gamma constant float8 := (settings ->> 'gamma')::float8;
    shrink constant float8 := (settings ->> 'shrink')::float8;
    threshold constant real := round((settings ->> 'threshold')::numeric, 30)::real;
    normalise constant boolean := (settings ->> 'normalise')::boolean;
    item record;
BEGIN
    FOR item IN SELECT * FROM pg_temp.reel_audiences ORDER BY item_key LOOP
        WITH pairs AS MATERIALIZED (
            SELECT c.item_key, other.item_id,
                reel_core.similarity(coviews, other.size, item.size, beta, gamma, shrink) AS inward,
                reel_core.similarity(coviews, item.size, other.size, beta, gamma, shrink) AS outward
            FROM reel_core.count_coviews(item.item_key, item.baskets) c, LATERAL (
                SELECT item_id, size FROM pg_temp.reel_audiences
                WHERE item_key = c.item_key OFFSET 0
            ) other
            WHERE c.item_key <> item.item_key
        ), kept AS (
            SELECT item_key, inward FROM pairs WHERE inward > threshold
            ORDER BY inward DESC, item_id LIMIT k
        ), as_candidate AS (
            INSERT INTO reel_core.neighbours (version, item_key, item_keys, scores)
            SELECT this_version, item.item_key, array_agg(item_key),
                array_agg((inward / divisor)::real)
            FROM kept,
                -- Eq. 7
                (SELECT CASE WHEN normalise THEN sum(inward::float8) ELSE 1 END AS divisor
                    FROM kept) f
            HAVING count(*) > 0
        )
        INSERT INTO reel_core.similar_lists (version, item_key, item_keys, scores)
        SELECT this_version, item.item_key, array_agg(item_key), array_agg(outward)
        FROM (SELECT item_key, outward FROM pairs WHERE outward > threshold
              ORDER BY outward DESC, item_id LIMIT k) best
        HAVING count(*) > 0;
    END LOOP;
END
$$;

CREATE OR REPLACE PROCEDURE reel_core.transpose_neighbours(this_version integer)
LANGUAGE sql AS $$
    INSERT INTO reel_core.votes (version, item_key, item_keys, scores)
    SELECT this_version, watched, array_agg(candidate), array_agg(weight)
    FROM (
        SELECT item_key AS candidate, unnest(item_keys) AS watched, unnest(scores) AS weight
        FROM reel_core.neighbours WHERE version = this_version) weights
    GROUP BY watched
$$;
