-- A scorer turns a model's tables into candidates. Its routines are named after it:
--   personal    <scorer>_score(fitted, profile, above) gives one profile's candidates
--   the others  <scorer>_pick(fitted, gate, n) gives the same list to all, through the gate
-- `supporters_in` is the table, neighbours or similar_lists, that has the watched items behind a
-- candidate; without one, <scorer>_support(fitted, profile, keys) gives them. One that
-- `takes_floor` is quicker if told to leave out scores up to `above`. `engines` are those that have
-- kernels to score many users at once.
CREATE OR REPLACE FUNCTION reel_core.register_scorer(
    scorer text, is_personal boolean, supporters_in text DEFAULT NULL,
    takes_floor boolean DEFAULT false, engines text[] DEFAULT '{}'
) RETURNS void LANGUAGE sql AS $$
    INSERT INTO reel_core.scorers VALUES (scorer, is_personal, supporters_in, takes_floor, engines)
$$;

-- A model's `steps` write the tables that its scorer reads, and a personal one's similar_lists. For
-- the step "factorise", it defines <model>_matrix(version), and batch/factors has a function of its
-- name. Tuning tries its `variants`, and a quick one only the first few. It learns from ratings,
-- dated ratings, content, other models, or ticks. One that learns from ticks has no versions, and
-- defines <scorer>_similar(watched); its `request_params` can differ between an experiment's arms.
CREATE OR REPLACE FUNCTION reel_core.register_model(
    model text, scorer text, steps text[], fallbacks text[], reason text,
    variants jsonb DEFAULT '[]', quick_variants integer DEFAULT 0,
    learns_from text DEFAULT 'ratings', request_params text[] DEFAULT '{}'
) RETURNS void LANGUAGE sql AS $$
    INSERT INTO reel_core.models (model, steps, fallbacks, reason, variants, quick_variants)
    VALUES (model, steps, fallbacks, reason, '{}', 0) ON CONFLICT DO NOTHING;
    -- A request reads one row, so that has the scorer's traits too.
    UPDATE reel_core.models
    SET (scorer, steps, fallbacks, reason, variants, quick_variants, learns_from, request_params)
            = ($2, $3, $4, $5, ARRAY(SELECT jsonb_array_elements($6)), $7, $8, $9),
        (is_personal, supporters_in, takes_floor, engines) = (
            SELECT is_personal, supporters_in, takes_floor, engines FROM reel_core.scorers
            WHERE scorer = $2)
    WHERE model = $1;

    SELECT reel_core.define_parameter(model, 'recency_half_life', 'interval', 'null',
        'A rating weighs half for each of these that it is older than the user''s newest')
    FROM reel_core.model(model) WHERE is_personal AND learns_from IN ('ratings', 'content');
$$;

CREATE OR REPLACE FUNCTION reel_core.model(name text) RETURNS reel_core.models
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.models WHERE model = name $$;

CREATE OR REPLACE FUNCTION reel_core.check_models(wanted text[]) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM reel_core.check_choice('model', name,
        ARRAY(SELECT model FROM reel_core.models ORDER BY model),
        'Leave the model out to get the default.') FROM unnest(wanted) name;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.needs_worker(name text) RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT 'factorise' = ANY ((reel_core.model(name)).steps) $$;

CREATE OR REPLACE FUNCTION reel_core.has_kernels(this_version integer, wanted text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT wanted = ANY ((reel_core.model((reel_core.version(this_version)).model)).engines)
$$;

-- The routine for a step of a version's build: the store's own kernel where it has one. A study's
-- sample is small, and needs none.
CREATE OR REPLACE FUNCTION reel_core.step_routine(step text, this_version integer) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce(min(kernel), step)
    FROM reel_core.version(this_version), concat(reel_core.store_engine(), '_', step) kernel
    WHERE study_id IS NULL AND to_regproc('reel_core.' || quote_ident(kernel)) IS NOT NULL
$$;
