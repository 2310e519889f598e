-- The workers that do not answer; null if all do, or nothing is distributed.
CREATE OR REPLACE FUNCTION reel_core.absent_workers() RETURNS text
LANGUAGE plpgsql STABLE SET client_min_messages = error AS $$
DECLARE
    absent text;
BEGIN
    IF reel_core.has_shards() THEN
        EXECUTE $sql$
            SELECT string_agg(nodename || ':' || nodeport, ', ')
            FROM run_command_on_workers('SELECT 1') WHERE NOT success$sql$
        INTO absent;
    END IF;
    RETURN absent;
END
$$;

-- A worker that was cut off during a commit holds those rows back until Citus recovers them.
-- Whoever deletes events or items meanwhile would miss them.
CREATE OR REPLACE FUNCTION reel_core.check_no_write_is_in_doubt() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    worker text;
BEGIN
    EXECUTE $sql$
        SELECT nodename || ':' || nodeport FROM run_command_on_workers($on_worker$
            SELECT count(*) FROM pg_prepared_xacts
            WHERE database = current_database() AND gid LIKE 'citus%'
                AND prepared < greatest(pg_postmaster_start_time(), now() - interval '1 second')
            $on_worker$)
        WHERE result <> '0'$sql$
    INTO worker;
    IF worker IS NOT NULL THEN
        RAISE EXCEPTION 'the worker % is away, or has not finished an earlier commit', worker
        USING ERRCODE = 'connection_failure',
            HINT = 'Try again a minute after it is back.';
    END IF;
END
$$;
