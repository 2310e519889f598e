CREATE OR REPLACE FUNCTION reel.set_household(user_id text, settings jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    household reel_core.households;
BEGIN
    PERFORM reel_core.check_id('user_id', user_id);
    PERFORM reel_core.check_keys(settings, ARRAY['max_age', 'packages', 'shared'], 'setting');
    IF jsonb_typeof(settings -> 'shared') NOT IN ('boolean', 'null') THEN
        PERFORM reel_core.reject(
            format('shared must be true or false, not %s', reel_core.quoted(settings ->> 'shared')),
            'With null, a box counts as shared once it is used in more than one time slot.');
    END IF;

    INSERT INTO reel_core.households AS h (user_id, max_age, packages, shared)
    VALUES (user_id, reel_core.age_in(settings), reel_core.list_in(settings, 'packages'),
        (settings ->> 'shared')::boolean)
    ON CONFLICT ON CONSTRAINT households_pkey DO UPDATE SET
        max_age = CASE WHEN settings ? 'max_age' THEN excluded.max_age ELSE h.max_age END,
        packages = CASE WHEN settings ? 'packages' THEN excluded.packages ELSE h.packages END,
        shared = CASE WHEN settings ? 'shared' THEN excluded.shared ELSE h.shared END
    RETURNING h.* INTO household;
    RETURN to_jsonb(household) - 'user_id';
END
$$;
COMMENT ON FUNCTION reel.set_household IS
    'Store a household''s max_age, packages, and whether its box is shared. Only the named '
    'settings change, and a null clears one. Returns all three.';
