CREATE OR REPLACE FUNCTION reel.set_household(user_id text, settings jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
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

    household := reel_core.hold_household(user_id);
    household := jsonb_populate_record(household, settings || jsonb_strip_nulls(jsonb_build_object(
        'max_age', reel_core.age_in(settings),
        'packages', reel_core.list_in(settings, 'packages'))));
    PERFORM reel_core.write_household(household);
    RETURN to_jsonb(household) - 'user_id';
END
$$;
COMMENT ON FUNCTION reel.set_household IS
    'Store a household''s max_age, packages, and whether its box is shared. Only the named '
    'settings change, and a null clears one. Returns all three.';
