CREATE OR REPLACE FUNCTION reel.forget_user(user_id text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
#variable_conflict use_column
DECLARE
    viewer constant text COLLATE "C" := forget_user.user_id;
    holds_profiles boolean;
    age_limit integer;
    erased record;
    until timestamptz;
BEGIN
    PERFORM reel_core.check_id('user_id', viewer);
    -- Behind a tick, or an erasure that is left open, many would use up the API's connections.
    holds_profiles := reel_core.try_lock_briefly('erasure');
    PERFORM reel_core.lock('profiles') WHERE holds_profiles;
    PERFORM reel_core.lock_users_alone(ARRAY[viewer], '3 seconds');

    age_limit := (reel_core.household_of(viewer)).max_age;
    erased := reel_core.erase_history(viewer, 'infinity', holds_profiles);
    PERFORM reel_core.erase_rows(viewer, '{settings}', NULL);
    DELETE FROM reel_core.consents WHERE user_hash = reel_core.user_hash(viewer) AND given;

    INSERT INTO reel_core.forgotten_users AS f
    VALUES (reel_core.user_hash(viewer), greatest(clock_timestamp(), erased.newest), age_limit)
    ON CONFLICT (user_hash) DO UPDATE
    SET forgotten_at = greatest(f.forgotten_at, excluded.forgotten_at), max_age = excluded.max_age
    RETURNING forgotten_at INTO until;
    IF NOT (holds_profiles AND reel_core.sees_new_commits()) THEN
        INSERT INTO reel_core.unfinished_erasures VALUES (viewer, until)
        ON CONFLICT (user_id) DO UPDATE SET forgotten_at = excluded.forgotten_at;
    END IF;
    RETURN erased.events;
END
$$;
COMMENT ON FUNCTION reel.forget_user IS
    'Erase all that is stored of a user but their age limit and opt-out, and take their views out '
    'of the realtime model. Their events up to now are refused if they come again. Returns the '
    'number of events erased.';
