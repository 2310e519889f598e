-- pgreel's advisory locks. All end with the transaction. Take them in this order:
--   refresh, evaluation  one step of one run at a time, in each of these two lanes
--   events     writers share it; whoever deletes events or items holds it alone
--   catalogue  one writer of item fields at a time
--   fold       one writer of profiles and the realtime model at a time
CREATE OR REPLACE FUNCTION reel_core.lock_key(name text) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT array_position(ARRAY['refresh', 'events', 'catalogue', 'fold', 'evaluation'], name)
$$;

-- 1919247724 is "reel" in ASCII.
CREATE OR REPLACE FUNCTION reel_core.lock(name text) RETURNS void
LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock(1919247724, reel_core.lock_key(name)) $$;

CREATE OR REPLACE FUNCTION reel_core.lock_shared(name text) RETURNS void
LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock_shared(1919247724, reel_core.lock_key(name)) $$;

CREATE OR REPLACE FUNCTION reel_core.try_lock(name text) RETURNS boolean
LANGUAGE sql AS $$ SELECT pg_try_advisory_xact_lock(1919247724, reel_core.lock_key(name)) $$;

-- While one waits to hold a lock alone, all who would share it queue behind. This waits in spells.
CREATE OR REPLACE FUNCTION reel_core.lock_politely(name text) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '500ms' AS $$
BEGIN
    LOOP
        BEGIN
            PERFORM reel_core.lock(name);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_sleep(1);
        END;
    END LOOP;
END
$$;
