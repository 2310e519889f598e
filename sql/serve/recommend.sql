-- STABLE gives the whole request one snapshot, so it never mixes two versions of a model. Its plans
-- are made once, maybe while the tables are empty, so they may only use indexes.
CREATE OR REPLACE FUNCTION reel.recommend(
    user_id text, n integer DEFAULT 5, model text DEFAULT 'auto', at timestamptz DEFAULT now(),
    context jsonb DEFAULT '{}'
) RETURNS SETOF reel.recommendation
LANGUAGE plpgsql STABLE ROWS 10
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
    viewer constant text COLLATE "C" := user_id;
    chain constant reel_core.models[] := reel_core.model_chain(model);
    profile reel_core.profiles;
    gate reel_core.gate;
BEGIN
    PERFORM reel_core.check_id('user_id', viewer);
    PERFORM reel_core.check_request(n, at, context, reel_core.context_keys());
    profile := reel_core.current_profile(viewer);
    gate := reel_core.open_gate(viewer, profile, at, context);
    RETURN QUERY SELECT * FROM reel_core.explain(
        reel_core.fill_list(chain, profile, NULL, gate, n), chain, profile, NULL, gate);
END
$$;
COMMENT ON FUNCTION reel.recommend IS
    'The n best titles that this user may watch and has not. `at` is the clock for availability '
    'and time slots. Context keys: max_age, genres, kinds, packages, catalog, exclude.';
