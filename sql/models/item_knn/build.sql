CREATE OR REPLACE FUNCTION reel_core.item_knn_build(this_version integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET jit = off SET work_mem = '64MB' AS $$
BEGIN
    IF reel_core.try_fast_path('python_neighbours', this_version) THEN
        UPDATE reel_core.versions SET engine = 'plpython' WHERE version = this_version;
    ELSE
        CALL reel_core.open_audiences();
        CALL reel_core.index_audiences(this_version);
        CALL reel_core.write_neighbours(this_version);
    END IF;
    RETURN NULL;
END
$$;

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

CREATE OR REPLACE PROCEDURE reel_core.write_neighbours(this_version integer)
LANGUAGE plpgsql AS $$
BEGIN
    ANALYZE pg_temp.reel_audiences (item_key);
    CALL reel_core.prune_neighbours(this_version);
    DROP TABLE pg_temp.reel_baskets, pg_temp.reel_audiences;
    INSERT INTO reel_core.votes (version, item_key, item_keys, scores)
    SELECT this_version, watched, array_agg(candidate), array_agg(weight)
    FROM (
        SELECT item_key AS candidate, unnest(item_keys) AS watched, unnest(scores) AS weight
        FROM reel_core.neighbours WHERE version = this_version) weights
    GROUP BY watched;
END
$$;
