-- In order of user, so that a tick and a build never deadlock.
CREATE OR REPLACE FUNCTION reel_core.write_top_lists(lists reel_core.top_lists[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO reel_core.top_lists AS l SELECT * FROM unnest(lists) ORDER BY user_id
    ON CONFLICT (version, user_id) DO UPDATE
    SET revision = excluded.revision, item_keys = excluded.item_keys, scores = excluded.scores,
        sources = excluded.sources, because_keys = excluded.because_keys, taste = excluded.taste
    WHERE excluded.revision > l.revision;
END
$$;

-- Notes the households that have no current list of this version.
CREATE OR REPLACE FUNCTION reel_core.queue_stale_lists(this_version integer) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    users constant text[] := ARRAY(
        SELECT user_id FROM reel_core.profiles p WHERE item_keys <> '{}' AND NOT EXISTS (
            SELECT FROM reel_core.top_lists l
            WHERE (l.version, l.user_id, l.revision) = (this_version, p.user_id, p.revision)));
BEGIN
    INSERT INTO reel_core.stale_lists SELECT unnest(users) ORDER BY 1 ON CONFLICT DO NOTHING;
END
$$;

-- A build may have listed a user who was erased while it ran.
CREATE OR REPLACE FUNCTION reel_core.drop_lists_of_forgotten(built integer[], since timestamptz)
RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    hashes bytea[];
    users text[];
BEGIN
    -- A later erasure finds the lists itself, as does the tick that finishes one.
    PERFORM reel_core.wait_for_holder('erasure');
    hashes := ARRAY(SELECT user_hash FROM reel_core.forgotten_users WHERE forgotten_at >= since);
    IF hashes <> '{}' THEN
        SELECT array_agg(user_id) INTO users FROM reel_core.top_lists
        WHERE version = ANY (built) AND sha256(convert_to(user_id, 'UTF8')) = ANY (hashes);
        DELETE FROM reel_core.top_lists WHERE version = ANY (built) AND user_id = ANY (users);
    END IF;
END
$$;
