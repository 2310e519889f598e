-- What the overrides in citus/ call.

CREATE OR REPLACE FUNCTION reel_core.has_shards() RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    catalog constant regclass := to_regclass('pg_catalog.pg_dist_partition');
    found boolean := false;
BEGIN
    IF catalog IS NOT NULL THEN
        EXECUTE format('SELECT EXISTS (SELECT FROM %s WHERE logicalrelid = $1)', catalog)
        INTO found USING 'reel_core.profiles'::regclass;
    END IF;
    RETURN found;
END
$$;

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

CREATE OR REPLACE FUNCTION reel_core.send_time_zone() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    SET LOCAL citus.propagate_set_commands = local;
    EXECUTE format('SET LOCAL TimeZone = %L', current_setting('TimeZone'));
END
$$;

-- Reads one of the views that name no user. A notice could tell the commands that Citus sends.
CREATE OR REPLACE FUNCTION reel_pseudonymous.read_as_owner(shape anyelement)
RETURNS SETOF anyelement
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET client_min_messages = warning AS $$
BEGIN
    IF pg_typeof(shape) = ANY ('{reel_core.events_by_pseudonym, reel_core.ratings_by_pseudonym,
        reel_core.impressions_by_pseudonym, reel_core.profiles_by_length,
        reel_core.likes_by_item}'::text[]::regtype[])
    THEN
        RETURN QUERY EXECUTE format('TABLE %s', pg_typeof(shape));
    END IF;
END
$$;
