CREATE OR REPLACE FUNCTION reel.set_preferences(user_id text, preferences jsonb) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
#variable_conflict use_column
DECLARE
    viewer constant text COLLATE "C" := set_preferences.user_id;
    lists constant text[] := ARRAY['actors', 'directors', 'genres'];
    list text;
    names text[];
BEGIN
    PERFORM reel_core.check_id('user_id', viewer);
    PERFORM reel_core.check_keys(set_preferences.preferences, lists, 'preference');
    PERFORM reel_core.hold_household(viewer);
    FOREACH list IN ARRAY lists LOOP
        CONTINUE WHEN NOT set_preferences.preferences ? list;
        names := reel_core.list_in(set_preferences.preferences, list);
        IF cardinality(names) > 100 OR (SELECT max(length(name)) FROM unnest(names) name) > 200 THEN
            PERFORM reel_core.reject(
                format('%s may have up to 100 names of up to 200 characters', list), 'Send fewer.');
        END IF;
        PERFORM reel_core.check_consent(viewer) WHERE names <> '{}';
        PERFORM reel_core.write_preferences(viewer, list,
            array_agg(name), array_agg(reel_core.name_term(left(list, -1), name)))
        FROM unnest(names) name WHERE btrim(name) <> '';
    END LOOP;
    RETURN (
        SELECT jsonb_object_agg(name, ARRAY(
            SELECT value FROM reel_core.preferences_of(viewer) WHERE field = name ORDER BY term))
        FROM unnest(lists) name);
END
$$;
COMMENT ON FUNCTION reel.set_preferences IS
    'Store the actors, directors and genres that a user says they like; they count from the next '
    'list on. Each named list is replaced, and an empty one clears. Returns all three.';

CREATE OR REPLACE FUNCTION reel_core.preferred_terms(viewer text) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(SELECT term FROM reel_core.preferences_of(viewer));
END
$$;
