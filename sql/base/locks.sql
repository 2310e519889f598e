-- pgreel's locks. All end with the transaction. Take them in this order:
--   refresh, evaluation  one step of one run at a time, in each of these two lanes
--   an attached table's own, which is in jobs/attach/attach.sql
--   deletion   one of undoing, trimming and following an attached table's deletes at a time
--   events     writers share it; dropping items or moving the retention holds it alone, briefly
--   catalogue  one writer of item fields at a time
--   erasure    one erasure at a time waits for the profiles lock, or holds it
--   profiles   one writer of profiles and the realtime model at a time
--   rules      one change of the rules at a time
--   the users' own, which are in store/user_locks.sql

CREATE OR REPLACE FUNCTION reel_core.lock_key(name text) RETURNS integer
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    key constant integer := array_position(
        '{refresh, events, catalogue, profiles, evaluation, rules, deletion, erasure}', name);
BEGIN
    IF key IS NULL THEN
        RAISE EXCEPTION 'there is no lock named %', name USING ERRCODE = 'undefined_object';
    END IF;
    RETURN key;
END
$$;

-- Whether each statement sees what was committed while the transaction waited for a lock.
CREATE OR REPLACE FUNCTION reel_core.sees_new_commits() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT current_setting('transaction_isolation') LIKE 'read %' $$;

-- 1919247724 is "reel" in ASCII.
CREATE OR REPLACE FUNCTION reel_core.lock(name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF name = 'deletion' AND NOT reel_core.sees_new_commits() THEN
        RAISE EXCEPTION 'taking events or items back needs the isolation level READ COMMITTED'
        USING ERRCODE = 'invalid_transaction_state',
            HINT = 'Call it after BEGIN ISOLATION LEVEL READ COMMITTED.';
    END IF;
    PERFORM pg_advisory_xact_lock(1919247724, reel_core.lock_key(name));
    -- A snapshot from before the last holder's commit fails here, rather than undo its work.
    IF name IN ('events', 'catalogue', 'rules') THEN
        UPDATE reel_core.lock_rows SET turns = turns + 1 WHERE lock_key = -reel_core.lock_key(name);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.lock_shared(name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(1919247724, reel_core.lock_key(name));
    IF NOT reel_core.sees_new_commits() THEN
        PERFORM FROM reel_core.lock_rows WHERE lock_key = -reel_core.lock_key(name) FOR SHARE;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.try_lock(name text) RETURNS boolean
LANGUAGE sql AS $$ SELECT pg_try_advisory_xact_lock(1919247724, reel_core.lock_key(name)) $$;

CREATE OR REPLACE FUNCTION reel_core.try_lock_briefly(name text) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '100ms' AS $$
BEGIN
    PERFORM reel_core.lock(name);
    RETURN true;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END
$$;

-- Returns once the present holder is done, without keeping the lock.
CREATE OR REPLACE FUNCTION reel_core.wait_for_holder(name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.lock(name);
    RAISE no_data_found;  -- only rolling back lets go of it
EXCEPTION WHEN no_data_found THEN
    RETURN;
END
$$;
