CREATE OR REPLACE FUNCTION reel_core.is_distributed() RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    distributed boolean := false;
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
        EXECUTE format('SELECT EXISTS (SELECT FROM %s WHERE logicalrelid = $1)',
            to_regclass('pg_catalog.pg_dist_partition'))
        INTO distributed USING 'reel_core.top_lists'::regclass;
    END IF;
    RETURN distributed;
END
$$;

CREATE OR REPLACE PROCEDURE reel.distribute(shard_count integer DEFAULT 32)
LANGUAGE plpgsql AS $$
DECLARE
    distributor constant regproc := to_regproc('pg_catalog.create_distributed_table');
    replicator constant regproc := to_regproc('pg_catalog.create_reference_table');
BEGIN
    IF distributor IS NULL THEN
        RAISE EXCEPTION 'this database has no Citus' USING ERRCODE = 'feature_not_supported',
            HINT = 'CREATE EXTENSION citus on a coordinator, and add its workers.';
    ELSIF reel_core.is_distributed() THEN
        RAISE NOTICE 'pgreel is distributed already';
        RETURN;
    END IF;
    PERFORM reel_core.lock('refresh'), reel_core.lock('evaluation');
    EXECUTE format($sql$
        SELECT %1$s('reel_core.shard_profiles', 'user_id', shard_count => %3$L);
        SELECT %1$s('reel_core.shard_baskets', 'user_id',
            colocate_with => 'reel_core.shard_profiles');
        SELECT %1$s('reel_core.top_lists', 'user_id', colocate_with => 'reel_core.shard_profiles');
        SELECT %2$s('reel_core.shard_votes');
        SELECT truncate_local_data_after_distributing_table('reel_core.top_lists')$sql$,
        distributor, replicator, shard_count);
END
$$;
COMMENT ON PROCEDURE reel.distribute IS
    'On a Citus coordinator, shard the users'' top-N lists over the workers, and have these count '
    'co-views and score users from the next refresh on. Events and ratings stay on the '
    'coordinator.';
