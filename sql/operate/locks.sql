-- pgreel's advisory locks. All end with the transaction. Take them in this order:
--   refresh, evaluation  one step of one run at a time, in each of these two lanes
--   events     writers share it; whoever deletes events or items holds it alone
--   catalogue  one writer of item fields at a time
--   fold       one writer of profiles at a time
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
