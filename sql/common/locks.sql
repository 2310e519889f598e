-- pgreel's advisory locks. All end with the transaction. Take them in this order:
--   refresh, evaluation  one step of one run at a time, in each of these two lanes
--   events     writers share it; whoever deletes events or items holds it alone
--   catalogue  one writer of item fields at a time
--   fold       one writer of profiles and the realtime model at a time
--   rules      one change of the rules at a time
CREATE OR REPLACE FUNCTION reel_core.lock_key(name text) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT array_position(
        ARRAY['refresh', 'events', 'catalogue', 'fold', 'evaluation', 'rules'], name)
$$;

-- 1919247724 is "reel" in ASCII.
CREATE OR REPLACE FUNCTION reel_core.lock(name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    -- An older snapshot would miss the events of the writers that it has waited for.
    IF name = 'events' AND current_setting('transaction_isolation') NOT LIKE 'read %' THEN
        RAISE EXCEPTION 'deleting events needs the isolation level READ COMMITTED'
        USING ERRCODE = 'invalid_transaction_state',
            HINT = 'Call it after BEGIN ISOLATION LEVEL READ COMMITTED.';
    END IF;
    PERFORM pg_advisory_xact_lock(1919247724, reel_core.lock_key(name));
    IF name = 'events' THEN
        PERFORM reel_core.check_no_write_is_in_doubt();
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.lock_shared(name text) RETURNS void
LANGUAGE sql AS $$ SELECT pg_advisory_xact_lock_shared(1919247724, reel_core.lock_key(name)) $$;

CREATE OR REPLACE FUNCTION reel_core.try_lock(name text) RETURNS boolean
LANGUAGE sql AS $$ SELECT pg_try_advisory_xact_lock(1919247724, reel_core.lock_key(name)) $$;

-- Takes the events lock alone. Writers queue behind that wait, so it gives up soon.
CREATE OR REPLACE FUNCTION reel_core.wait_briefly_for_writers() RETURNS void
LANGUAGE plpgsql SET lock_timeout = '3s' AS $$
BEGIN
    PERFORM reel_core.lock('events');
EXCEPTION WHEN lock_not_available THEN
    RAISE EXCEPTION 'a transaction that has recorded events or items is still open'
    USING ERRCODE = 'lock_not_available',
        HINT = 'Try again once it has ended; see pg_stat_activity.';
END
$$;
