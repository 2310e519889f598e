-- A household's settings, if it has any. Its age limit outlasts an erasure, so that none shows a
-- child more.
CREATE OR REPLACE FUNCTION reel_core.kept_settings_of(viewer text)
RETURNS SETOF reel_core.households LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.settings_of(viewer)
    UNION ALL
    SELECT NULL, max_age, NULL, NULL FROM reel_core.forgotten_users
    WHERE user_hash = reel_core.user_hash(viewer)
    LIMIT 1
$$;

CREATE OR REPLACE FUNCTION reel_core.household_of(viewer text, OUT household reel_core.households)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT * INTO household FROM reel_core.kept_settings_of(viewer);
END
$$;

-- Gives a household its row, and makes two calls for it take turns.
CREATE OR REPLACE FUNCTION reel_core.hold_household(viewer text, OUT household reel_core.households)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.lock_users(ARRAY[viewer]);
    household := reel_core.household_of(viewer);
    INSERT INTO reel_core.households AS h (user_id, max_age) VALUES (viewer, household.max_age)
    ON CONFLICT (user_id) DO UPDATE SET shared = h.shared RETURNING * INTO household;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.write_household(h reel_core.households) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    viewer constant text := h.user_id;
BEGIN
    UPDATE reel_core.households SET max_age = h.max_age, packages = h.packages, shared = h.shared
    WHERE user_id = viewer;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.write_preferences(
    viewer text, list text, names text[], terms text[]
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM reel_core.preferences WHERE user_id = viewer AND field = list;
    INSERT INTO reel_core.preferences (user_id, field, value, term)
    SELECT viewer, list, * FROM unnest(names, terms) ON CONFLICT DO NOTHING;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.write_dismissal(viewer text, key integer, until timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO reel_core.dismissals AS d VALUES (viewer, key, until)
    ON CONFLICT (user_id, title_key) DO UPDATE SET at = greatest(d.at, excluded.at);
END
$$;

-- Writes the named settings of each user in a JSON object, and counts those who have changed.
CREATE OR REPLACE FUNCTION reel_core.patch_households(patches jsonb, OUT changed bigint)
LANGUAGE plpgsql AS $$
DECLARE
    named text[];
    households reel_core.households[];
    written bigint;
BEGIN
    changed := 0;
    FOR named, households IN
        SELECT ARRAY(SELECT jsonb_object_keys(value) ORDER BY 1), array_agg(jsonb_populate_record(
            (key, (SELECT max_age FROM reel_core.forgotten_users
                   WHERE user_hash = reel_core.user_hash(key)), NULL, NULL)::reel_core.households,
            value) ORDER BY key)
        FROM jsonb_each(patches) GROUP BY 1 ORDER BY 1
    LOOP
        EXECUTE (
            SELECT format('WITH written AS (
                    INSERT INTO reel_core.households AS h SELECT * FROM unnest($1)
                    ON CONFLICT (user_id) DO UPDATE SET %s WHERE %s RETURNING user_id)
                SELECT count(*) FROM written',
                string_agg(format('%1$I = excluded.%1$I', name), ', '),
                string_agg(format('h.%1$I IS DISTINCT FROM excluded.%1$I', name), ' OR '))
            FROM unnest(named) name)
        INTO written USING households;
        changed := changed + written;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.clear_households(users text[], settings text[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    UPDATE reel_core.households
    SET max_age = CASE WHEN 'max_age' <> ALL (settings) THEN max_age END,
        packages = CASE WHEN 'packages' <> ALL (settings) THEN packages END,
        shared = CASE WHEN 'shared' <> ALL (settings) THEN shared END
    WHERE user_id = ANY (users);
END
$$;
