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
    blend constant jsonb := CASE model WHEN 'auto' THEN reel_core.auto_params() END;
    chain reel_core.link[] :=
        reel_core.serving_links(reel_core.chain_names(model, blend -> 'weights'));
    picks reel_core.pick[] := ARRAY[]::reel_core.pick[];
    parts reel_core.part[];
    profile reel_core.profiles;
    gate reel_core.gate;
    live_share float8;
BEGIN
    PERFORM reel_core.check_id('user_id', viewer);
    PERFORM reel_core.check_request(n, at, context, reel_core.context_keys());
    profile := reel_core.current_profile(viewer);
    gate := reel_core.open_gate(viewer, profile, at, context);
    live_share := CASE model WHEN 'realtime' THEN 1
        WHEN 'auto' THEN reel_core.clip_share(profile, gate) ELSE 0 END;
    IF blend IS NOT NULL AND live_share < 1 THEN
        parts := reel_core.auto_parts(chain, blend, profile, at);
    END IF;
    IF live_share = 1 THEN
        chain := reel_core.realtime_links() || chain;
        parts := reel_core.realtime_parts(chain[1], profile);
    ELSIF live_share > 0 THEN
        chain := chain || reel_core.realtime_links();
        parts := reel_core.mix_parts(
            parts, reel_core.realtime_parts(chain[cardinality(chain) - 1], profile), live_share);
    END IF;
    -- The first model alone needs no blend, and keeps its own scores.
    IF cardinality(parts) > 1 OR parts[1].source <> coalesce(chain[1].model, '') THEN
        picks := reel_core.pick_from_blend(parts, gate, n);
    END IF;
    RETURN QUERY SELECT * FROM reel_core.explain(
        reel_core.fill_list(picks, chain, profile, NULL, gate, n), chain, profile, NULL, gate);
END
$$;
COMMENT ON FUNCTION reel.recommend IS
    'The n best titles that this user may watch and has not. `at` is the clock for availability '
    'and time slots. Context keys: max_age, genres, kinds, packages, catalog, exclude.';
