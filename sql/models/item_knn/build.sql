CREATE OR REPLACE FUNCTION reel_core.item_knn_build(this_version integer, resume_after text)
RETURNS text
LANGUAGE plpgsql SET jit = off SET work_mem = '64MB' AS $$
BEGIN
    IF reel_core.try_fast_path('python_neighbours', this_version) THEN
        UPDATE reel_core.versions SET engine = 'plpython' WHERE version = this_version;
    ELSE
        CALL reel_core.index_audiences(this_version);
        CALL reel_core.prune_neighbours(this_version);
        CALL reel_core.transpose_neighbours(this_version);
        DROP TABLE pg_temp.reel_baskets, pg_temp.reel_audiences;
    END IF;
    RETURN NULL;
END
$$;
