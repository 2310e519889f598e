CREATE OR REPLACE FUNCTION reel_core.item_knn_build(this_version integer, resume_after text)
RETURNS text
LANGUAGE plpgsql SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    on_shards constant boolean := reel_core.builds_on_shards(reel_core.version(this_version));
BEGIN
    IF NOT on_shards THEN
        IF reel_core.try_fast_path('python_neighbours', this_version) THEN
            UPDATE reel_core.versions SET engine = 'plpython' WHERE version = this_version;
            RETURN NULL;
        END IF;
    END IF;
    BEGIN
        SET LOCAL temp_buffers = '128MB';  -- each basket is read once for each of its items
    EXCEPTION WHEN invalid_parameter_value THEN
        NULL;  -- it is fixed once the session has used a temporary table
    END;
    CREATE TEMP TABLE reel_baskets (item_keys integer[]) WITH (toast_tuple_target = 8160);
    CREATE TEMP TABLE reel_audiences (
        item_key integer PRIMARY KEY, item_id text COLLATE "C", size float8, baskets tid[]);
    IF on_shards THEN
        CALL reel_core.shard_baskets(this_version);
    ELSE
        CALL reel_core.index_audiences(this_version);
    END IF;
    ANALYZE pg_temp.reel_audiences (item_key);
    CALL reel_core.prune_neighbours(this_version);
    CALL reel_core.transpose_neighbours(this_version);
    DROP TABLE pg_temp.reel_baskets, pg_temp.reel_audiences;
    IF on_shards THEN
        TRUNCATE reel_core.shard_baskets;
        UPDATE reel_core.versions SET engine = 'citus' WHERE version = this_version;
    END IF;
    RETURN NULL;
END
$$;
