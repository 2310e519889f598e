CREATE OR REPLACE FUNCTION reel_core.store_engine() RETURNS text
LANGUAGE sql STABLE AS $$ SELECT 'citus' $$;

CREATE OR REPLACE FUNCTION reel_core.is_store_atomic() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT false $$;

CREATE OR REPLACE FUNCTION reel_core.is_store_reachable() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT reel_core.absent_workers() IS NULL $$;

-- A commit reaches the workers a moment after the coordinator, and one that was cut off holds those
-- rows back until Citus recovers them. Whoever deletes events or items meanwhile would miss them.
CREATE OR REPLACE FUNCTION reel_core.wait_for_commits() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    began_at constant timestamptz := clock_timestamp();
    doubtful text;
BEGIN
    LOOP
        SELECT min(worker) INTO doubtful FROM reel_core.ask_workers(format($sql$
            SELECT count(*) FROM pg_prepared_xacts
            WHERE database = current_database() AND gid LIKE 'citus%%'
                AND prepared < now() - make_interval(secs => %s)
            $sql$, extract(epoch FROM clock_timestamp() - began_at)))
        WHERE answer IS DISTINCT FROM '0';
        EXIT WHEN doubtful IS NULL;
        IF clock_timestamp() > began_at + interval '1 second' THEN
            RAISE EXCEPTION 'the worker % is away, or has not finished an earlier commit', doubtful
            USING ERRCODE = 'connection_failure', HINT = 'Try again a minute after it is back.';
        END IF;
        PERFORM pg_sleep(0.02);
    END LOOP;
END
$$;
