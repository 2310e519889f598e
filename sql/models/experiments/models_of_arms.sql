-- A model with a scorer and steps is built again with an arm's parameters.
-- Others take them at request time.
CREATE OR REPLACE FUNCTION reel_core.needs_own_build(arm reel_core.arms) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT arm.params <> '{}' AND scorer IS NOT NULL AND steps <> '{}'
    FROM reel_core.model(arm.model)
$$;

-- The shared models that the open experiment's arms draw on.
CREATE OR REPLACE FUNCTION reel_core.models_of_arms() RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT model FROM reel_core.open_arms() a WHERE NOT reel_core.needs_own_build(a)
        UNION
        SELECT m.model FROM reel_core.open_arms() a, reel_core.models m
        WHERE a.params -> 'weights' -> m.model > '0')
$$;

-- These sources with the arm's own build, or its parameters, in place of the shared ones.
CREATE OR REPLACE FUNCTION reel_core.sources_for_arm(
    sources reel_core.fitted_model[], arm reel_core.arms
) RETURNS reel_core.fitted_model[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    own reel_core.fitted_model := sources[1];
BEGIN
    IF arm.version IS NOT NULL THEN
        own := (reel_core.fitted_models(ARRAY[arm.version]))[1];
        own.is_serving := true;
        RETURN own || ARRAY(SELECT other FROM unnest(sources) other WHERE model <> arm.model);
    ELSIF arm.model = own.model THEN
        own.params := own.params || arm.params;
        sources[1] := own;
    END IF;
    RETURN sources;
END
$$;
