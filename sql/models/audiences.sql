-- What the models that count co-views share on the SQL path.

-- reel_baskets has each user's items; reel_audiences has each item's users, and so c_ii.
CREATE OR REPLACE PROCEDURE reel_core.open_audiences()
LANGUAGE plpgsql AS $$
BEGIN
    BEGIN
        SET LOCAL temp_buffers = '128MB';  -- each basket is read once for each of its items
    EXCEPTION WHEN invalid_parameter_value THEN
        NULL;  -- it is fixed once the session has used a temporary table
    END;
    CREATE TEMP TABLE reel_baskets (item_keys integer[]) WITH (toast_tuple_target = 8160);
    CREATE TEMP TABLE reel_audiences (
        item_key integer PRIMARY KEY, item_id text COLLATE "C", size float8, baskets tid[]);
END
$$;

-- By row address and in its order, the baskets are read without an index, front to back.
CREATE OR REPLACE PROCEDURE reel_core.index_audiences()
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO pg_temp.reel_audiences
    SELECT item_key, item_id, cardinality(baskets), baskets
    FROM (
        SELECT item_key, array_agg(basket) AS baskets
        FROM (SELECT ctid AS basket, unnest(item_keys) AS item_key FROM pg_temp.reel_baskets) b
        GROUP BY item_key) a
    JOIN reel_core.items USING (item_key);
END
$$;

-- Each item's audience to a power, by key. A join would cost more than the counting.
CREATE OR REPLACE FUNCTION reel_core.audience_powers(exponent float8) RETURNS float8[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT coalesce(size, 1) ^ exponent
        FROM generate_series(1, (SELECT max(item_key) FROM pg_temp.reel_audiences)) item_key
        LEFT JOIN pg_temp.reel_audiences USING (item_key) ORDER BY item_key);
END
$$;

-- Eq. 9: d_ij = c_ij / (c_ii^beta * c_jj^gamma + shrink), given the two powers. Ranking the rounded
-- value lets both paths agree on ties.
CREATE OR REPLACE FUNCTION reel_core.similarity(
    coviews float8, watched_norm float8, candidate_norm float8, shrink float8
) RETURNS real
LANGUAGE sql IMMUTABLE AS $$ SELECT (coviews / (watched_norm * candidate_norm + shrink))::real $$;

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
