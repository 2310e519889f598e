-- All null before the first refresh.
CREATE OR REPLACE FUNCTION reel_core.serving_recipe() RETURNS reel_core.recipes
LANGUAGE sql STABLE AS $$
    SELECT r.* FROM reel_core.models m
    JOIN reel_core.versions v ON v.version = m.serving_version
    JOIN reel_core.recipes r USING (recipe_id) WHERE m.model = 'auto'
$$;

CREATE OR REPLACE FUNCTION reel_core.auto_params() RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce((reel_core.version((reel_core.model('auto')).serving_version)).params,
        reel_core.params('auto'))
$$;

-- What a model is built with. A configured slot_weight counts even where tuning left the slot out.
CREATE OR REPLACE FUNCTION reel_core.build_params(model text, tuned jsonb) RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN model = 'auto' AND reel_core.is_ranker(params -> 'weights') AND EXISTS (
            SELECT FROM reel_core.parameters
            WHERE scope = 'auto' AND name = 'slot_weight' AND value IS NOT NULL)
        THEN jsonb_set(params, '{weights}', '{"slot": 1}' || (params -> 'weights')) ELSE params END
    FROM reel_core.params(model, tuned) params
$$;

CREATE OR REPLACE FUNCTION reel_core.recipe_needs_worker(tuned jsonb) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT EXISTS (
        SELECT FROM jsonb_each(tuned #> '{auto, weights}')
        WHERE value > '0' AND reel_core.needs_worker(key))
$$;

-- What to build: the wanted models and all that they draw on. A content model is a fallback only
-- where it can be built.
CREATE OR REPLACE FUNCTION reel_core.needed_models(wanted text[], tuned jsonb) RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT DISTINCT m.model
        FROM unnest(wanted || CASE WHEN 'auto' = ANY (wanted) THEN reel_core.models_of_arms() END)
                asked,
            LATERAL (SELECT CASE asked WHEN 'auto'
                THEN reel_core.params('auto', tuned) -> 'weights' END AS weights) blend,
            reel_core.models m
        WHERE m.model = ANY (
                reel_core.weighed_models(weights) || asked || (reel_core.model(asked)).fallbacks)
            AND learns_from <> 'ticks'
            AND (learns_from <> 'content' OR m.model = asked OR weights ? m.model
                OR (reel_core.has_content() AND reel_core.setting('worker')::boolean))
        ORDER BY m.model)
$$;
