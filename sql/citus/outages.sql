-- Each worker's answer to a query of one value; null where it gives none. No rows without shards.
CREATE OR REPLACE FUNCTION reel_core.ask_workers(query text)
RETURNS TABLE (worker text, answer text)
LANGUAGE plpgsql STABLE SET client_min_messages = error AS $$
BEGIN
    IF reel_core.has_shards() THEN
        RETURN QUERY EXECUTE format($sql$
            SELECT nodename || ':' || nodeport, CASE WHEN success THEN result END FROM %s($1)$sql$,
            to_regproc('pg_catalog.run_command_on_workers'))
        USING query;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.absent_workers() RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT string_agg(worker, ', ') FROM reel_core.ask_workers('SELECT 1') WHERE answer IS NULL
$$;

-- A worker that was cut off during a commit holds those rows back until Citus recovers them.
-- Whoever deletes events or items meanwhile would miss them.
CREATE OR REPLACE FUNCTION reel_core.check_no_write_is_in_doubt() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    doubtful constant text := (
        SELECT min(worker) FROM reel_core.ask_workers($sql$
            SELECT count(*) FROM pg_prepared_xacts
            WHERE database = current_database() AND gid LIKE 'citus%'
                AND prepared < greatest(pg_postmaster_start_time(), now() - interval '1 second')
            $sql$)
        WHERE answer IS DISTINCT FROM '0');
BEGIN
    IF doubtful IS NOT NULL THEN
        RAISE EXCEPTION 'the worker % is away, or has not finished an earlier commit', doubtful
        USING ERRCODE = 'connection_failure', HINT = 'Try again a minute after it is back.';
    END IF;
END
$$;
