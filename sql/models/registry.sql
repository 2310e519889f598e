-- A model is a folder whose register.sql calls register_model. Its steps write the tables that its
-- scorer reads: a chart, votes or vectors. For the step "factorise", it defines
-- <model>_matrix(version), and batch/factors has a function of its name.
--
-- A personal scorer, in scorers/, has a branch in score(), which gives one profile's candidates,
-- and one in support(), which finds the watched items behind one.
CREATE OR REPLACE FUNCTION reel_core.register_model(
    model text, scorer text, steps text[], fallbacks text[], reason text,
    variants jsonb, quick_variants integer
) RETURNS void
LANGUAGE sql AS $$
    INSERT INTO reel_core.models (model, scorer, steps, fallbacks, reason, variants, quick_variants)
    VALUES (model, scorer, steps, fallbacks, reason,
        ARRAY(SELECT jsonb_array_elements(variants)), quick_variants)
    ON CONFLICT (model) DO UPDATE SET
        scorer = excluded.scorer, steps = excluded.steps, fallbacks = excluded.fallbacks,
        reason = excluded.reason, variants = excluded.variants,
        quick_variants = excluded.quick_variants;

    SELECT reel_core.define_parameter(model, 'recency_half_life', 'interval', 'null',
        'A rating weighs half for each of these that it is older than the user''s newest')
    WHERE scorer IN ('votes', 'vectors');
$$;

CREATE OR REPLACE FUNCTION reel_core.check_models(wanted text[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
    known constant text[] := ARRAY(SELECT model FROM reel_core.models ORDER BY model);
    name text;
BEGIN
    FOREACH name IN ARRAY wanted LOOP
        IF (name = ANY (known)) IS NOT TRUE THEN
            PERFORM reel_core.reject(
                format('unknown model %s; known: %s',
                    reel_core.quoted(name), array_to_string(known, ', ')),
                'Leave the model out to get the default.');
        END IF;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.needs_worker(name text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT 'factorise' = ANY (steps) FROM reel_core.models WHERE model = name
$$;

CREATE OR REPLACE FUNCTION reel_core.links(versions integer[]) RETURNS reel_core.link[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (v.model, m.scorer, m.reason, v.version, coalesce(v.weights_of, v.version), v.params,
            v.list_length, false)::reel_core.link
        FROM unnest(versions) WITH ORDINALITY AS wanted (version, place)
        JOIN reel_core.versions v USING (version) JOIN reel_core.models m USING (model)
        ORDER BY place);
END
$$;

-- The serving versions of these models, in the given order, each once.
CREATE OR REPLACE FUNCTION reel_core.serving_links(names text[]) RETURNS reel_core.link[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (m.model, m.scorer, m.reason, v.version, v.version, v.params, v.list_length, true)
            ::reel_core.link
        FROM reel_core.models m,
            LATERAL (SELECT * FROM reel_core.versions WHERE version = m.serving_version OFFSET 0) v
        WHERE m.model = ANY (names) AND m.scorer IS NOT NULL
        ORDER BY array_position(names, m.model));
END
$$;

-- The models that a request draws on, in order: a blend's heaviest first, then the fallbacks.
CREATE OR REPLACE FUNCTION reel_core.chain_names(wanted text, weights jsonb) RETURNS text[]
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
