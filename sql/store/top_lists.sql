CREATE OR REPLACE FUNCTION reel_core.write_top_lists(lists reel_core.top_lists[]) RETURNS void
LANGUAGE plpgsql AS $$ BEGIN INSERT INTO reel_core.top_lists SELECT * FROM unnest(lists); END $$;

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
