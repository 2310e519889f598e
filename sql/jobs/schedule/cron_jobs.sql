-- A job's name has 63 bytes at most.
CREATE OR REPLACE FUNCTION reel_core.cron_job_name(task text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT format('pgreel %s %s', task, CASE WHEN octet_length(current_database()) > 40
        THEN md5(current_database()) ELSE current_database() END)
$$;

-- The statements that remove this database's jobs from pg_cron, and with a time, add them anew.
CREATE OR REPLACE FUNCTION reel_core.cron_script(nightly_at time, is_local boolean) RETURNS text
LANGUAGE sql STABLE AS $$
    WITH jobs (task, times, command) AS (
        -- pg_cron knows seconds from 1.5 on.
        SELECT 'tick', $sql$(SELECT CASE
            WHEN string_to_array(translate(extversion, '-', '.'), '.')::int[] >= '{1, 5}'
            THEN '5 seconds' ELSE '* * * * *' END
            FROM pg_extension WHERE extname = 'pg_cron')$sql$,
            $sql$CALL reel.run_scheduled('tick')$sql$
        UNION ALL
        -- pg_cron reads hours in cron.timezone, which few roles may see, and which may have summer
        -- time. Zones differ by whole quarters of an hour, so one of these calls is on time.
        SELECT task,
            quote_literal(date_part('minute', nightly_at)::integer % 15 || '-59/15 * * * *'),
            format('CALL reel.run_scheduled(%L)', task)
        FROM unnest('{refresh, upkeep}'::text[]) task
        UNION ALL
        SELECT 'log', quote_literal('0 * * * *'), $sql$DELETE FROM cron.job_run_details
            WHERE (command LIKE 'CALL reel.%' OR command LIKE '%-- pgreel') AND end_time < now()
                - CASE status WHEN 'succeeded' THEN interval '1 day' ELSE interval '30 days' END
            -- pgreel$sql$
    )
    SELECT concat(
        format(E'SELECT count(cron.unschedule(jobid)) FROM cron.job WHERE jobname = ANY (%L);\n',
            array_agg(name)),
        string_agg(CASE WHEN is_local OR task = 'log'
            THEN format(E'SELECT cron.schedule(%L, %s, %L);\n', name, times, command)
            ELSE format(E'SELECT cron.schedule_in_database(%L, %s, %L, %L);\n',
                name, times, command, current_database()) END, '')
            FILTER (WHERE nightly_at IS NOT NULL))
    FROM jobs, reel_core.cron_job_name(task) name
$$;

-- The same for a superuser to run in pg_cron's database. The jobs become the caller's.
CREATE OR REPLACE FUNCTION reel_core.cron_script_by_hand(nightly_at time) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT format(E'CREATE EXTENSION IF NOT EXISTS pg_cron;\n'
        'GRANT USAGE ON SCHEMA cron TO %1$I;\n'
        'GRANT EXECUTE ON FUNCTION cron.schedule_in_database TO %1$I;\n'
        'SET ROLE %1$I;\n%2$sRESET ROLE;', current_user, reel_core.cron_script(nightly_at, false))
$$;

-- Null where pg_cron lacks it, or the role may not see it.
CREATE OR REPLACE FUNCTION reel_core.cron_setting(name text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN current_setting('cron.' || name, true);
EXCEPTION WHEN insufficient_privilege THEN
    RETURN NULL;
END
$$;

-- On a server that opens no port, whatever answers at cron.host is another server.
CREATE OR REPLACE FUNCTION reel_core.check_cron_host() RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF current_setting('listen_addresses') = '' AND reel_core.cron_setting('host') !~ '^([/@]|$)'
    THEN
        RAISE EXCEPTION 'cron.host is %, but this server opens no port',
            reel_core.cron_setting('host')
        USING ERRCODE = 'config_file_error',
            HINT = 'Set cron.host to the folder of its socket, and restart it.';
    END IF;
END
$$;

-- Runs a script in pg_cron's database. By default it connects as pg_cron itself does.
CREATE OR REPLACE FUNCTION reel_core.run_in_cron_database(script text, cron_connection text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    home regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'dblink');
    borrowed constant boolean := home IS NULL;
BEGIN
    IF cron_connection IS NULL THEN
        PERFORM reel_core.check_cron_host();
        SELECT string_agg(format('%s=''%s''', key, regexp_replace(value, '[''\\]', '\\\&', 'g')),
            ' ')
        INTO cron_connection
        FROM (VALUES ('host', current_setting('cron.host')), ('port', current_setting('port')),
            ('dbname', current_setting('cron.database_name')), ('user', current_user::text))
            AS pieces (key, value);
    END IF;
    IF borrowed THEN
        CREATE EXTENSION dblink SCHEMA reel_core;
        home := 'reel_core'::regnamespace;
    END IF;
    EXECUTE format('SELECT %s.dblink_exec($1, $2)', home)
    USING cron_connection, script || 'RESET ALL';
    IF borrowed THEN
        DROP EXTENSION dblink;
    END IF;
END
$$;

-- Sets or removes the jobs, here or through dblink. Returns false if there is no pg_cron to use.
CREATE OR REPLACE FUNCTION reel_core.tell_cron(nightly_at time, cron_connection text)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    is_local constant boolean := EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron');
    last_role constant text := (SELECT set_by FROM reel_core.schedule WHERE runner = 'pg_cron');
    detail text;
    hint text;
BEGIN
    IF last_role <> current_user AND current_setting('is_superuser') = 'off' THEN
        PERFORM reel_core.reject(format('the jobs in pg_cron belong to the role %s', last_role),
            'Call this as that role, or as a superuser.');
    ELSIF is_local THEN
        PERFORM reel_core.check_cron_host()
        WHERE nightly_at IS NOT NULL AND reel_core.cron_setting('use_background_workers') = 'off';
        EXECUTE reel_core.cron_script(nightly_at, true);
    ELSIF cron_connection IS NULL AND current_setting('cron.database_name', true) IS NULL THEN
        RETURN false;
    ELSIF cron_connection IS NULL AND current_setting('cron.database_name') = current_database()
    THEN
        RAISE undefined_table USING MESSAGE = 'its extension has not been created';
    ELSE
        PERFORM reel_core.run_in_cron_database(
            reel_core.cron_script(nightly_at, false), cron_connection);
    END IF;
    RETURN true;
EXCEPTION WHEN insufficient_privilege OR connection_exception OR sql_routine_exception
    OR feature_not_supported OR undefined_file OR invalid_schema_name OR undefined_table
THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    detail := rtrim(format('pg_cron cannot be reached: %s %s', SQLERRM, detail));
    hint := CASE WHEN is_local
        THEN format('Have a superuser run: GRANT USAGE ON SCHEMA cron TO %I;', current_user)
        ELSE E'Call this with by_hand => true, and have a superuser run in pg_cron''s database:\n'
            || reel_core.cron_script_by_hand(nightly_at) END;
    -- Many servers load pg_cron without anyone using it.
    IF is_local OR cron_connection IS NOT NULL OR last_role IS NOT NULL THEN
        RAISE EXCEPTION USING ERRCODE = SQLSTATE, MESSAGE = detail, HINT = hint;
    END IF;
    RAISE WARNING USING ERRCODE = SQLSTATE, MESSAGE = detail, HINT = hint;
    RETURN false;
END
$$;

-- Why pg_cron's jobs do not work; null if they do. A job that cannot connect leaves word only in
-- pg_cron's own log, which may lie in another database, or be another role's.
CREATE OR REPLACE FUNCTION reel_core.cron_failure() RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    schedule constant reel_core.schedule := (SELECT s FROM reel_core.schedule s);
    seen_at constant timestamptz :=
        coalesce((SELECT began_at FROM reel_core.tasks WHERE task = 'pg_cron'), schedule.set_at);
    cron constant regnamespace := (
        SELECT to_regnamespace('cron') FROM pg_extension WHERE extname = 'pg_cron');
    logged text;
BEGIN
    IF schedule.runner IS DISTINCT FROM 'pg_cron' THEN
        RETURN NULL;
    END IF;
    IF has_schema_privilege(cron, 'USAGE') THEN
        EXECUTE format($sql$
            SELECT CASE status WHEN 'failed' THEN rtrim(return_message, E'\n') END
            FROM %1$s.job_run_details
            WHERE jobid IN (SELECT jobid FROM %1$s.job WHERE jobname = $1)
                AND status IN ('failed', 'succeeded')
            ORDER BY runid DESC LIMIT 1$sql$, cron)
        INTO logged USING reel_core.cron_job_name('tick');
    END IF;
    RETURN coalesce(logged, CASE WHEN seen_at < now() - interval '2 minutes'
        THEN 'no job has reached this database since ' || date_trunc('second', seen_at) END);
END
$$;
