CREATE OR REPLACE FUNCTION reel_core.version(wanted integer) RETURNS reel_core.versions
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.versions WHERE version = wanted $$;

-- A model as scoring needs it. Only a serving one knows of stated preferences and new items.
CREATE OR REPLACE FUNCTION reel_core.fitted(
    m reel_core.models, v reel_core.versions, is_serving boolean
) RETURNS reel_core.fitted_model LANGUAGE sql IMMUTABLE AS $$
    SELECT (m.model, m.scorer, m.reason, v.version, v.params,
        v.list_length, is_serving, m.learns_from, m.is_personal, m.supporters_in, m.takes_floor,
        v.ages_end_at, m.fallbacks)::reel_core.fitted_model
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
    SELECT (name, scorer, reason, NULL, NULL, NULL, true, NULL, false, NULL, false, NULL, NULL)
        ::reel_core.fitted_model
$$;

-- The models that a recipe weighs, the heaviest first.
CREATE OR REPLACE FUNCTION reel_core.weighed_models(weights jsonb) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN ARRAY(
        SELECT key FROM jsonb_each(weights) JOIN reel_core.models ON model = key
        WHERE value > '0' ORDER BY value DESC, key);
END
$$;

-- Every model as it is serving, in one row. One that is not built has no version.
CREATE OR REPLACE FUNCTION reel_core.all_models()
RETURNS TABLE (names text[], models reel_core.fitted_model[], versions jsonb)
LANGUAGE sql STABLE AS $$
    SELECT array_agg(m.model), array_agg(reel_core.fitted(m, v, true)),
        jsonb_object_agg(m.model, serving_version)
    FROM reel_core.models m LEFT JOIN LATERAL (
        SELECT v FROM reel_core.versions v WHERE version = m.serving_version OFFSET 0) its ON true
$$;

CREATE OR REPLACE FUNCTION reel_core.serving(caller reel_core.caller, name text)
RETURNS reel_core.fitted_model LANGUAGE sql IMMUTABLE AS $$
    SELECT caller.models[array_position(caller.model_names, name)]
$$;

-- The built models that a request for one draws on, in order: some `first`, it, and its fallbacks.
CREATE OR REPLACE FUNCTION reel_core.sources_of(
    caller reel_core.caller, wanted text, first text[], OUT sources reel_core.fitted_model[]
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    fitted reel_core.fitted_model := reel_core.serving(caller, wanted);
    names constant text[] := first || wanted || fitted.fallbacks;
BEGIN
    IF fitted.model IS NULL THEN
        PERFORM reel_core.check_models(ARRAY[wanted]);
    END IF;
    sources := '{}';
    FOR place IN 1..cardinality(names) LOOP
        fitted := reel_core.serving(caller, names[place]);
        IF fitted.version IS NOT NULL AND fitted.scorer IS NOT NULL
            AND array_position(names, names[place]) = place
        THEN
            sources := sources || fitted;
        END IF;
    END LOOP;
END
$$;
