-- adapt_to_shards makes this true. Being inlined, it leaves no trace of the other case in a plan.
CREATE OR REPLACE FUNCTION reel_core.is_distributed() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT false $$;

CREATE OR REPLACE FUNCTION reel_core.routines_on_shards() RETURNS SETOF regprocedure
LANGUAGE sql STABLE AS $$
    SELECT oid::regprocedure FROM pg_proc
    WHERE pronamespace::regnamespace::text IN ('reel', 'reel_core')
        AND prolang IN (SELECT oid FROM pg_language WHERE lanname IN ('sql', 'plpgsql'))
        AND prosrc ~ (
            SELECT format('(FROM|JOIN|INTO|UPDATE|USING|TABLE)\s+(%s)\M',
                string_agg(reel_core.qualified_name(relation), '|'))
            FROM (SELECT reel_core.sharded_tables() UNION SELECT reel_core.views_over_shards())
                sharded (relation))
$$;

CREATE OR REPLACE FUNCTION reel_core.as_plpgsql(query text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT E'#variable_conflict use_column\nBEGIN RETURN QUERY ' || query || '; END'
$$;

-- Citus plans a query only once it knows the parameters, and cannot see into an inlined function.
-- So SQL functions that read shards become PL/pgSQL, and none that do may force a generic plan.
CREATE OR REPLACE PROCEDURE reel_core.adapt_routines()
LANGUAGE plpgsql SET check_function_bodies = off AS $$
DECLARE
    routine record;
BEGIN
    FOR routine IN
        SELECT p.oid, proname, lanname, prosrc, proconfig
        FROM pg_proc p JOIN pg_language l ON l.oid = prolang
        WHERE p.oid IN (SELECT reel_core.routines_on_shards())
    LOOP
        IF routine.lanname = 'sql' THEN
            EXECUTE format('CREATE OR REPLACE FUNCTION reel_core.%I(%s) RETURNS %s '
                'LANGUAGE plpgsql STABLE AS %L', routine.proname,
                pg_get_function_arguments(routine.oid), pg_get_function_result(routine.oid),
                reel_core.as_plpgsql(routine.prosrc));
        END IF;
        IF ('plan_cache_mode=force_custom_plan' = ANY (routine.proconfig)) IS NOT TRUE THEN
            EXECUTE format('ALTER ROUTINE %s SET plan_cache_mode = auto',
                routine.oid::regprocedure);
        END IF;
    END LOOP;
    EXECUTE replace(pg_get_functiondef('reel_core.is_distributed'::regproc), 'false', 'true');
END
$$;

-- A view that Citus could not plan well gives way to its twin, <name>_on_shards.
CREATE OR REPLACE PROCEDURE reel_core.swap_in_twin_views()
LANGUAGE plpgsql AS $$
DECLARE
    twin text;
BEGIN
    FOR twin IN
        SELECT viewname FROM pg_views WHERE schemaname = 'reel_core' AND viewname ~ '_on_shards$'
    LOOP
        EXECUTE format('CREATE OR REPLACE VIEW reel_core.%I AS TABLE reel_core.%I',
            replace(twin, '_on_shards', ''), twin);
    END LOOP;
END
$$;

-- Workers check the reader's rights, not those of a view's owner. The pseudonymous duty has none on
-- the tables, so its views read them through a function that runs as the owner.
CREATE OR REPLACE PROCEDURE reel_core.shield_pseudonymous_views()
LANGUAGE plpgsql AS $$
DECLARE
    shielded record;
BEGIN
    FOR shielded IN
        SELECT c.oid::regclass AS name, relname, rtrim(pg_get_viewdef(c.oid), ';') AS query,
            (SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', '
                ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid) AS columns,
            (SELECT string_agg(concat(quote_ident(attname),
                    ' COLLATE ' || nullif(attcollation, 0)::regcollation), ', ' ORDER BY attnum)
             FROM pg_attribute WHERE attrelid = c.oid) AS collated
        FROM pg_class c
        WHERE c.oid IN (SELECT reel_core.views_over_shards())
            AND 'SELECT ON ' || c.oid::regclass IN (SELECT reel_core.privileges_of('pseudonymous'))
    LOOP
        EXECUTE format($sql$
            DROP FUNCTION IF EXISTS reel_pseudonymous.%1$I();
            CREATE FUNCTION reel_pseudonymous.%1$I() RETURNS TABLE (%2$s) LANGUAGE plpgsql STABLE
            SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %3$L;
            REVOKE ALL ON FUNCTION reel_pseudonymous.%1$I() FROM PUBLIC;
            CREATE OR REPLACE VIEW %4$s AS SELECT %5$s FROM reel_pseudonymous.%1$I()$sql$,
            shielded.relname, shielded.columns, reel_core.as_plpgsql(shielded.query), shielded.name,
            shielded.collated);
    END LOOP;
END
$$;

-- Those that queries on shards call. None may take a type of ours, which would have to follow.
CREATE OR REPLACE PROCEDURE reel_core.send_functions_to_workers()
LANGUAGE plpgsql AS $$
DECLARE
    sent regproc;
BEGIN
    FOREACH sent IN ARRAY '{reel_core.watch_rating, reel_core.is_real_sitting, reel_core.slot_names,
        reel_core.lot, reel_core.is_recommendation, reel_core.faded_ratings, reel_core.long_dot,
        reel_core.dot}'::regproc[]
    LOOP
        EXECUTE pg_get_functiondef(sent);
        EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', sent::regprocedure);
    END LOOP;
END
$$;

-- Turns the definitions for one node, as sql/ has them, into those for shards.
CREATE OR REPLACE PROCEDURE reel_core.adapt_to_shards()
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    propagation constant text := current_setting('citus.enable_ddl_propagation', true);
BEGIN
    SET LOCAL citus.enable_ddl_propagation = off;
    CALL reel_core.adapt_routines();
    CALL reel_core.swap_in_twin_views();
    CALL reel_core.shield_pseudonymous_views();
    SET LOCAL citus.enable_ddl_propagation = on;
    CALL reel_core.send_functions_to_workers();
    CALL reel_core.reapply_duties();
    PERFORM set_config('citus.enable_ddl_propagation', propagation, true);
END
$$;
