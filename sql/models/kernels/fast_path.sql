-- Why the bulk steps cannot use PL/Python; null if they can.
CREATE OR REPLACE FUNCTION reel_core.fast_path_obstacle() RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    obstacle text;
BEGIN
    IF NOT reel_core.setting('fast_path')::boolean THEN
        RETURN 'the operator''s setting fast_path is off';
    ELSIF to_regproc('reel_core.python_obstacle') IS NULL THEN
        RETURN 'the server has no PL/Python, or no superuser has run pgreel init';
    END IF;
    EXECUTE 'SELECT reel_core.python_obstacle()' INTO obstacle;
    RETURN obstacle;
EXCEPTION WHEN undefined_file OR insufficient_privilege OR external_routine_exception THEN
    RETURN SQLERRM;
END
$$;

-- Runs a PL/Python step, unless there is none or it would not fit the memory budget.
CREATE OR REPLACE FUNCTION reel_core.try_fast_path(
    routine text, this_version integer, VARIADIC arguments text[] DEFAULT '{}'
) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    fits boolean := false;
BEGIN
    IF reel_core.fast_path_obstacle() IS NULL THEN
        EXECUTE format('SELECT reel_core.%I($1, $2)', routine)
        INTO fits USING this_version, arguments;
        IF NOT fits THEN
            RAISE NOTICE
                'PL/Python would need more than memory_mb (% MB), so this step runs in SQL',
                reel_core.setting('memory_mb');
        END IF;
    END IF;
    RETURN fits;
END
$$;
