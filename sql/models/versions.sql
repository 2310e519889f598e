CREATE OR REPLACE FUNCTION reel_core.version(wanted integer) RETURNS reel_core.versions
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.versions WHERE version = wanted $$;

-- A model as scoring needs it. Only a serving one knows of stated preferences and new items.
CREATE OR REPLACE FUNCTION reel_core.fitted(
    m reel_core.models, v reel_core.versions, is_serving boolean
) RETURNS reel_core.fitted_model LANGUAGE sql IMMUTABLE AS $$
    SELECT (m.model, m.scorer, m.reason, v.version, coalesce(v.weights_of, v.version), v.params,
        v.list_length, is_serving, m.learns_from, m.is_personal, m.supporters_in, m.takes_floor,
        v.as_of)::reel_core.fitted_model
$$;

CREATE OR REPLACE FUNCTION reel_core.fitted_models(versions integer[])
RETURNS reel_core.fitted_model[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT reel_core.fitted(m, v, false)
        FROM unnest(versions) WITH ORDINALITY AS wanted (version, place)
        JOIN reel_core.versions v USING (version) JOIN reel_core.models m USING (model)
        ORDER BY place);
END
$$;

-- The serving versions of these models, in the given order, each once.
CREATE OR REPLACE FUNCTION reel_core.serving_models(names text[]) RETURNS reel_core.fitted_model[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT reel_core.fitted(m, v, true)
        FROM reel_core.models m,
            LATERAL (SELECT * FROM reel_core.versions WHERE version = m.serving_version OFFSET 0) v
        WHERE m.model = ANY (names) AND m.scorer IS NOT NULL
        ORDER BY array_position(names, m.model));
END
$$;

-- A list that no model makes, as a source of picks.
CREATE OR REPLACE FUNCTION reel_core.plain_source(name text, scorer text, reason text)
RETURNS reel_core.fitted_model LANGUAGE sql IMMUTABLE AS $$
    SELECT (name, scorer, reason, NULL, NULL, NULL, NULL, true, NULL, false, NULL, false, NULL)
        ::reel_core.fitted_model
$$;

-- The models that a request draws on, in order: a blend's heaviest first, then the fallbacks.
CREATE OR REPLACE FUNCTION reel_core.source_names(wanted text, weights jsonb) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    names constant text[] := (SELECT model || fallbacks FROM reel_core.models WHERE model = wanted);
BEGIN
    IF names IS NULL THEN
        PERFORM reel_core.check_models(ARRAY[wanted]);
    ELSIF weights IS NULL THEN
        RETURN names;
    END IF;
    RETURN ARRAY(
        SELECT key FROM jsonb_each(weights) WHERE value > '0' ORDER BY value DESC, key) || names;
END
$$;
