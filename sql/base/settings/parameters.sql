CREATE OR REPLACE FUNCTION reel_core.define_parameter(
    scope text, name text, kind text, default_value jsonb, meaning text,
    lowest numeric DEFAULT NULL, highest numeric DEFAULT NULL
) RETURNS void LANGUAGE sql AS $$
    INSERT INTO reel_core.parameters (scope, name, kind, default_value, meaning, lowest, highest)
    VALUES (scope, name, kind, default_value, meaning, lowest, highest)
    ON CONFLICT (scope, name) DO UPDATE SET
        kind = excluded.kind, default_value = excluded.default_value, meaning = excluded.meaning,
        lowest = excluded.lowest, highest = excluded.highest
$$;

-- What was configured wins over what was tuned, and that over the defaults.
CREATE OR REPLACE FUNCTION reel_core.params(wanted_scope text, tuned jsonb DEFAULT NULL)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(
            jsonb_object_agg(name, coalesce(value, tuned -> scope -> name, default_value)), '{}')
        FROM reel_core.parameters WHERE scope = wanted_scope);
END
$$;

-- One row, for a statement to read along with others.
CREATE OR REPLACE FUNCTION reel_core.setting_of(wanted text) RETURNS TABLE (setting text)
LANGUAGE sql STABLE AS $$
    SELECT coalesce(value, default_value) #>> '{}'
    FROM reel_core.parameters WHERE scope = 'operator' AND name = wanted
$$;

CREATE OR REPLACE FUNCTION reel_core.setting(wanted text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT * FROM reel_core.setting_of(wanted));
END
$$;
