-- All others stay on the coordinator, where serving can probe them with cached plans.
CREATE OR REPLACE FUNCTION reel_core.sharded_tables() RETURNS SETOF regclass
LANGUAGE sql STABLE AS $$ SELECT relation FROM reel_core.declared_tables() WHERE is_sharded $$;

-- Those of our views that read one of them, however indirectly.
CREATE OR REPLACE FUNCTION reel_core.views_over_shards() RETURNS SETOF regclass
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE reached (oid) AS (
        SELECT reel_core.sharded_tables()::oid
        UNION
        SELECT ev_class FROM reached
        JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = reached.oid
        JOIN pg_rewrite r ON classid = 'pg_rewrite'::regclass AND objid = r.oid
    )
    SELECT oid::regclass FROM reached JOIN pg_class USING (oid)
    WHERE relkind = 'v'
        AND relnamespace::regnamespace::text IN ('reel', 'reel_core', 'reel_pseudonymous')
$$;

-- Readers and writers take these in several orders. So it never waits long with some in hand, but
-- lets go and tries again, which also keeps their own deadlock checks from striking.
CREATE OR REPLACE PROCEDURE reel_core.lock_users_data()
LANGUAGE plpgsql SET lock_timeout = '200ms' AS $$
DECLARE
    deadline constant timestamptz := clock_timestamp() + interval '30 seconds';
    relations constant text := (
        SELECT string_agg(relation::text, ', ' ORDER BY relation <> 'reel_core.pending'::regclass)
        FROM (SELECT reel_core.sharded_tables() UNION ALL SELECT reel_core.views_over_shards())
            wanted (relation));
BEGIN
    WHILE clock_timestamp() < deadline LOOP
        BEGIN
            EXECUTE 'LOCK ' || relations;
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_sleep(random() / 5);
        END;
    END LOOP;
    RAISE EXCEPTION 'other transactions kept using pgreel, so nothing was distributed'
    USING ERRCODE = 'lock_not_available', HINT = 'End the long ones; see pg_stat_activity.';
END
$$;

-- Citus's notices would ask the user to do what the last statement does.
CREATE OR REPLACE PROCEDURE reel_core.shard_tables(shard_count integer)
LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
    EXECUTE format($sql$
        SELECT create_distributed_table('reel_core.profiles', 'user_id', shard_count => %s);
        SELECT create_distributed_table(other, 'user_id', colocate_with => 'reel_core.profiles')
        FROM reel_core.sharded_tables() other WHERE other <> 'reel_core.profiles'::regclass;
        SELECT create_reference_table('reel_core.shard_votes');
        SELECT create_reference_table('reel_core.shard_vectors');
        SELECT truncate_local_data_after_distributing_table(reel_core.sharded_tables())$sql$,
        shard_count);
END
$$;

CREATE OR REPLACE PROCEDURE reel.distribute(shard_count integer DEFAULT 32)
LANGUAGE plpgsql AS $$
DECLARE
    owner constant name :=
        (SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = 'reel_core');
    caller constant text := current_setting('role');
    plain_views text;
    tied_views text;
BEGIN
    IF to_regproc('pg_catalog.create_distributed_table') IS NULL THEN
        RAISE EXCEPTION 'this database has no Citus' USING ERRCODE = 'feature_not_supported',
            HINT = 'CREATE EXTENSION citus on a coordinator, and add its workers.';
    ELSIF NOT pg_has_role(owner, 'MEMBER') THEN
        RAISE EXCEPTION 'only pgreel''s owner, %, can distribute it', owner
        USING ERRCODE = 'insufficient_privilege';
    ELSIF (shard_count BETWEEN 2 AND 1024) IS NOT TRUE THEN
        PERFORM reel_core.reject('shard_count must be from 2 to 1024',
            'About as many as the workers will have cores.');
    END IF;
    PERFORM reel_core.lock('refresh'), reel_core.lock('evaluation'), reel_core.lock('profiles');
    IF reel_core.has_shards() THEN
        RAISE NOTICE 'pgreel is distributed already';
        RETURN;
    END IF;

    PERFORM set_config('role', owner, true);  -- what it makes must not be a superuser's
    CALL reel_core.lock_users_data();
    SET LOCAL citus.multi_shard_modify_mode = sequential;
    -- Citus would copy views to the workers, with every function that their readers call, unless
    -- they read a local table. So for now they all do.
    SELECT string_agg(format('CREATE OR REPLACE VIEW %s AS %s;', name, query), ''),
        string_agg(format('CREATE OR REPLACE VIEW %s AS SELECT v.* FROM (%s) v, reel_core.items;',
            name, query), '')
    INTO plain_views, tied_views
    FROM reel_core.views_over_shards() name, rtrim(pg_get_viewdef(name), ';') query;
    SET LOCAL citus.enable_ddl_propagation = off;
    EXECUTE tied_views;
    SET LOCAL citus.enable_ddl_propagation = on;
    CALL reel_core.shard_tables(shard_count);
    SET LOCAL citus.enable_ddl_propagation = off;
    EXECUTE plain_views;
    SET LOCAL citus.enable_ddl_propagation = on;
    CALL reel_core.adapt_to_shards();
    PERFORM set_config('role', caller, true);
END
$$;
COMMENT ON PROCEDURE reel.distribute IS
    'On a Citus coordinator, move the users'' events, ratings, settings, impressions and top-N '
    'lists to shards on the workers, which then count and score for each refresh. All else waits '
    'until it is done. It needs pgreel''s owner.';
