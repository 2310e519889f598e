CREATE OR REPLACE FUNCTION reel_core.user_hash(viewer text) RETURNS bytea
LANGUAGE sql STABLE AS $$ SELECT sha256(convert_to(viewer, 'UTF8')) $$;

CREATE OR REPLACE FUNCTION reel.forget_user(user_id text) RETURNS bigint
LANGUAGE plpgsql SET jit = off AS $$
#variable_conflict use_column
DECLARE
    viewer constant text COLLATE "C" := forget_user.user_id;
    touched reel_core.user_item[];
    erased bigint;
    newest timestamptz;
BEGIN
    PERFORM reel_core.check_id('user_id', viewer);
    PERFORM reel_core.wait_briefly_for_writers();
    PERFORM reel_core.lock('catalogue');
    PERFORM reel_core.lock('fold');

    WITH deleted AS (DELETE FROM reel_core.events WHERE user_id = viewer RETURNING item_key, at)
    SELECT count(*), max(at), ARRAY(
        SELECT (viewer, item_key)::reel_core.user_item
        FROM (SELECT item_key FROM deleted
              UNION SELECT item_key FROM reel_core.feedback WHERE user_id = viewer) known)
    INTO erased, newest, touched FROM deleted;
    INSERT INTO reel_core.forgotten_users AS f
    VALUES (reel_core.user_hash(viewer), greatest(clock_timestamp(), newest))
    ON CONFLICT (user_hash) DO UPDATE
    SET forgotten_at = greatest(f.forgotten_at, excluded.forgotten_at);

    PERFORM reel_core.delete_user_rows(viewer);
    PERFORM reel_core.follow_ratings(ARRAY(
        SELECT r FROM reel_core.derive_ratings(touched, 'infinity', reel_core.slot_clock(),
            '{}') r));
    RETURN erased;
END
$$;
COMMENT ON FUNCTION reel.forget_user IS
    'Erase all that is stored of a user, and take their views out of the realtime model. Their '
    'events up to now are refused if they come again. Returns the number of events erased.';

CREATE OR REPLACE FUNCTION reel_core.delete_user_rows(viewer text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    versions constant integer[] := ARRAY(SELECT version FROM reel_core.versions);
    name text;
BEGIN
    FOREACH name IN ARRAY '{event_claims, pending, profiles, households, preferences,
    live_views, summaries, places, dismissals, impressions, study_profiles,
            trial_scores}'::text[]
    LOOP
        EXECUTE format('DELETE FROM reel_core.%I WHERE user_id = $1', name) USING viewer;
    END LOOP;
    DELETE FROM reel_core.consents WHERE user_hash = reel_core.user_hash(viewer) AND given;
    DELETE FROM reel_core.top_lists WHERE version = ANY (versions) AND user_id = viewer;
    DELETE FROM reel_core.refusals
    WHERE kind = 'event' AND viewer IN (SELECT * FROM reel_core.users_in(record));
END
$$;

-- A build may have listed a user who was erased while it ran.
CREATE OR REPLACE FUNCTION reel_core.drop_lists_of_forgotten(built integer[], since timestamptz)
RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    hashes constant bytea[] :=
        ARRAY(SELECT user_hash FROM reel_core.forgotten_users WHERE forgotten_at >= since);
    users text[];
BEGIN
    IF hashes <> '{}' THEN
        SELECT array_agg(user_id) INTO users FROM reel_core.top_lists
        WHERE version = ANY (built) AND sha256(convert_to(user_id, 'UTF8')) = ANY (hashes);
        DELETE FROM reel_core.top_lists WHERE version = ANY (built) AND user_id = ANY (users);
    END IF;
END
$$;
