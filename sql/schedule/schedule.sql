-- The statements that remove this database's jobs from pg_cron, and with a time, add them anew.
CREATE OR REPLACE FUNCTION reel_core.cron_script(nightly_at time, is_local boolean) RETURNS text
LANGUAGE sql STABLE AS $$
    WITH jobs (task, times, command) AS (
        VALUES
            -- pg_cron knows seconds from 1.5 on.
            ('tick', $sql$(SELECT CASE
                WHEN string_to_array(translate(extversion, '-', '.'), '.')::int[] >= '{1, 5}'
                THEN '5 seconds' ELSE '* * * * *' END
                FROM pg_extension WHERE extname = 'pg_cron')$sql$,
                'CALL reel.tick()'),
            ('refresh', quote_literal(to_char(nightly_at, 'FMMI FMHH24 * * *')),
                'CALL reel.refresh()'),
            ('upkeep', quote_literal(to_char(nightly_at - interval '1 hour', 'FMMI FMHH24 * * *')),
                'CALL reel.upkeep()'),
            ('log', quote_literal('0 * * * *'), $sql$DELETE FROM cron.job_run_details
                WHERE (command LIKE 'CALL reel.%' OR command LIKE '%-- pgreel') AND end_time < now()
                    - CASE status WHEN 'succeeded' THEN interval '1 day' ELSE interval '30 days' END
                -- pgreel$sql$)
    ), named AS (
        -- A job's name has 63 bytes at most.
        SELECT *, format('pgreel %s %s', task, CASE WHEN octet_length(current_database()) > 40
            THEN md5(current_database()) ELSE current_database() END) AS name
        FROM jobs
    )
    SELECT concat(
        format(E'SELECT count(cron.unschedule(jobid)) FROM cron.job WHERE jobname = ANY (%L);\n',
            array_agg(name)),
        string_agg(CASE WHEN is_local OR task = 'log'
            THEN format(E'SELECT cron.schedule(%L, %s, %L);\n', name, times, command)
            ELSE format(E'SELECT cron.schedule_in_database(%L, %s, %L, %L);\n',
                name, times, command, current_database()) END, '')
            FILTER (WHERE nightly_at IS NOT NULL))
    FROM named
$$;

-- Runs that script where pg_cron is: here, or through dblink. Returns false if there is no pg_cron.
CREATE OR REPLACE FUNCTION reel_core.tell_cron(nightly_at time, cron_connection text)
RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    is_local constant boolean := EXISTS (SELECT FROM pg_extension WHERE extname = 'pg_cron');
    script constant text := reel_core.cron_script(nightly_at, is_local);
    home regnamespace := (SELECT extnamespace FROM pg_extension WHERE extname = 'dblink');
    borrowed constant boolean := home IS NULL;
    last_role constant text := (SELECT set_by FROM reel_core.schedule WHERE runner = 'pg_cron');
    detail text;
BEGIN
    IF last_role <> current_user AND current_setting('is_superuser') = 'off' THEN
        PERFORM reel_core.reject(format('the jobs in pg_cron belong to the role %s', last_role),
            'Call this as that role, or as a superuser.');
    ELSIF is_local THEN
        EXECUTE script;
        RETURN true;
    ELSIF cron_connection IS NULL AND current_setting('cron.database_name', true) IS NULL THEN
        RETURN false;
    END IF;
    IF borrowed THEN
        CREATE EXTENSION dblink SCHEMA reel_core;
        home := 'reel_core'::regnamespace;
    END IF;
    -- The way in which pg_cron itself connects.
    cron_connection := coalesce(cron_connection, (
        SELECT string_agg(format('%s=''%s''', key, regexp_replace(value, '[''\\]', '\\\&', 'g')),
            ' ')
        FROM (VALUES ('host', current_setting('cron.host', true)),
            ('port', current_setting('port')),
            ('dbname', current_setting('cron.database_name', true)), ('user', current_user::text))
            AS parts (key, value)
        WHERE cron_connection IS NULL));
    EXECUTE format('SELECT %s.dblink_exec($1, $2)', home) USING cron_connection,
        script || 'RESET ALL';
    IF borrowed THEN
        DROP EXTENSION dblink;
    END IF;
    RETURN true;
EXCEPTION WHEN insufficient_privilege OR connection_exception OR sql_routine_exception
    OR feature_not_supported OR undefined_file OR invalid_schema_name OR undefined_table
THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
    RAISE EXCEPTION 'pg_cron cannot be reached: % %', SQLERRM, detail
        USING ERRCODE = SQLSTATE, HINT =
        'It needs CREATE EXTENSION pg_cron and USAGE on schema cron, and from another database, '
        'dblink and a cron_connection. Or give by_hand => true, and run this in its database: '
        || script;
END
$$;

CREATE OR REPLACE PROCEDURE reel.schedule(
    nightly_at time DEFAULT '04:30', cron_connection text DEFAULT NULL,
    by_hand boolean DEFAULT false
)
LANGUAGE plpgsql AS $$
DECLARE
    in_cron boolean := true;
BEGIN
    IF nightly_at IS NULL THEN
        PERFORM reel_core.reject('nightly_at must be a time of day in UTC',
            'For example: ''04:30''');
    ELSIF by_hand THEN
        RAISE NOTICE E'Run this in pg_cron''s database:\n%',
            reel_core.cron_script(nightly_at, false);
    ELSE
        in_cron := reel_core.tell_cron(nightly_at, cron_connection);
    END IF;
    UPDATE reel_core.schedule
    SET runner = CASE WHEN in_cron THEN 'pg_cron' ELSE 'worker' END, nightly_at = $1,
        set_at = now(), set_by = current_user;
    IF NOT in_cron THEN
        RAISE NOTICE 'there is no pg_cron, so pgreel worker keeps the schedule';
    END IF;
END
$$;
COMMENT ON PROCEDURE reel.schedule IS
    'Have pg_cron tick, refresh each night at this time in UTC, and do the upkeep an hour before. '
    'Without pg_cron, pgreel worker does. It can be called again to change the time.';

CREATE OR REPLACE PROCEDURE reel.unschedule(
    cron_connection text DEFAULT NULL, by_hand boolean DEFAULT false
)
LANGUAGE plpgsql AS $$
BEGIN
    IF by_hand THEN
        RAISE NOTICE E'Run this in pg_cron''s database:\n%', reel_core.cron_script(NULL, false);
    ELSIF (SELECT runner FROM reel_core.schedule) = 'pg_cron' THEN
        PERFORM reel_core.tell_cron(NULL, cron_connection);
    END IF;
    UPDATE reel_core.schedule SET runner = NULL, set_at = now();
END
$$;
COMMENT ON PROCEDURE reel.unschedule IS
    'Remove the jobs of reel.schedule. pgreel worker then only ticks and takes queued jobs.';
