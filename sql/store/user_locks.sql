-- Whoever stores something of a user shares that user's lock, and whoever deletes their events
-- holds it alone. So an erasure waits only for its own user's writers, and only they wait for it.
-- Rows are locked because a batch names more users than there is room for advisory locks.

-- One user in 65536 has the same lock.
CREATE OR REPLACE FUNCTION reel_core.user_lock_keys(users text[]) RETURNS integer[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(SELECT DISTINCT hashtext(id COLLATE "C") & 65535 FROM unnest(users) id)
$$;

CREATE OR REPLACE FUNCTION reel_core.lock_users(users text[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    keys constant integer[] := reel_core.user_lock_keys(users);
BEGIN
    PERFORM FROM reel_core.lock_rows WHERE lock_key = ANY (keys) ORDER BY lock_key FOR SHARE;
END
$$;

-- It never waits for one user with others' locks in hand, but lets go and tries again.
CREATE OR REPLACE FUNCTION reel_core.lock_users_alone(users text[], patience interval) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '50ms' SET enable_seqscan = off AS $$
DECLARE
    keys constant integer[] := reel_core.user_lock_keys(users);
    deadline constant timestamptz := clock_timestamp() + patience;
BEGIN
    WHILE clock_timestamp() < deadline LOOP
        BEGIN
            UPDATE reel_core.lock_rows SET turns = turns + 1 WHERE lock_key = ANY (keys);
            PERFORM reel_core.wait_for_commits();
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_sleep(CASE WHEN cardinality(keys) > 1 THEN 0.2 ELSE 0 END);
        END;
    END LOOP;
    RAISE EXCEPTION 'a transaction that has stored something of the same user is still open'
    USING ERRCODE = 'lock_not_available',
        HINT = 'Try again once it has ended; see pg_stat_activity.';
END
$$;

-- Takes the events lock alone, if it can within this time. Writers queue behind a wait for it, so
-- each wait is short, and they get their turn in between.
CREATE OR REPLACE FUNCTION reel_core.hold_writers(patience interval) RETURNS boolean
LANGUAGE plpgsql SET lock_timeout = '50ms' AS $$
DECLARE
    deadline constant timestamptz := clock_timestamp() + patience;
    milliseconds integer := 50;
BEGIN
    WHILE clock_timestamp() < deadline LOOP
        BEGIN
            PERFORM reel_core.lock('events');
            PERFORM reel_core.lock('catalogue');
            PERFORM reel_core.wait_for_commits();
            RETURN true;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_sleep(milliseconds / 250.0);
        END;
        milliseconds := least(2 * milliseconds, 400);
        PERFORM set_config('lock_timeout', milliseconds::text, true);
    END LOOP;
    RETURN false;
END
$$;
