CREATE OR REPLACE FUNCTION reel_core.item_knn_build(this_version integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
BEGIN
    IF reel_core.try_fast_path('python_neighbours', this_version) THEN
        UPDATE reel_core.versions SET engine = 'plpython' WHERE version = this_version;
    ELSE
        CALL reel_core.open_audiences();
        INSERT INTO pg_temp.reel_baskets SELECT item_keys FROM reel_core.baskets_of(build);
        CALL reel_core.index_audiences();
        CALL reel_core.write_neighbours(this_version);
    END IF;
    RETURN NULL;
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
