CREATE OR REPLACE FUNCTION reel_core.top_picks(
    profile reel_core.profiles, gate reel_core.gate, asked text, n integer
) RETURNS SETOF reel.recommendation LANGUAGE plpgsql STABLE AS $$
DECLARE
    arm constant reel_core.arms := CASE asked WHEN 'auto' THEN gate.arm END;
    model constant text := CASE WHEN arm.arm_id IS NULL THEN asked ELSE arm.model END;
    blend constant jsonb :=
        CASE model WHEN 'auto' THEN reel_core.auto_params() || coalesce(arm.params, '{}') END;
    live_share float8 := reel_core.is_realtime(model)::integer;
    state reel_core.realtime_state;
    sources reel_core.fitted_model[] :=
        reel_core.serving_models(reel_core.source_names(model, blend -> 'weights'));
    live reel_core.fitted_model[];
    components reel_core.component[];
BEGIN
    IF arm.version IS NOT NULL THEN
        sources := reel_core.sources_for_arm(sources, arm);
    END IF;
    IF model = 'auto' AND EXISTS (SELECT FROM reel_core.live_items) THEN
        state := reel_core.realtime_state();
        gate.fading_kinds := state.kinds;
        gate.fresh_since := reel_core.horizon(state);
        live_share := reel_core.clip_share(profile, gate);
    END IF;
    IF blend IS NOT NULL AND live_share < 1 THEN
        components := reel_core.auto_components(sources, blend, profile, gate.at);
    END IF;
    IF live_share > 0 THEN
        live := reel_core.sources_for_arm(reel_core.realtime_models(), arm);
        sources := CASE live_share WHEN 1 THEN live || sources ELSE sources || live END;
        components := CASE live_share WHEN 1 THEN reel_core.realtime_components(live[1], profile)
            ELSE reel_core.mix_blends(components, reel_core.realtime_components(live[1], profile),
                live_share) END;
    END IF;
    RETURN QUERY SELECT * FROM reel_core.list_rows(
        components, sources || NULL::reel_core.fitted_model, profile, NULL, gate, n, true);
END
$$;

-- STABLE gives the whole request one snapshot, so it never mixes two versions of a model.
CREATE OR REPLACE FUNCTION reel.recommend(
    user_id text, n integer DEFAULT 5, model text DEFAULT 'auto', at timestamptz DEFAULT now(),
    context jsonb DEFAULT '{}'
) RETURNS SETOF reel.recommendation
LANGUAGE plpgsql STABLE ROWS 10 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET jit = off AS $$
DECLARE
    viewer constant text COLLATE "C" := user_id;
    profile reel_core.profiles;
BEGIN
    PERFORM reel_core.check_id('user_id', viewer);
    PERFORM reel_core.check_request(n, at, context, reel_core.context_keys());
    profile := reel_core.serving_profile(viewer);
    RETURN QUERY SELECT * FROM reel_core.top_picks(
        profile, reel_core.open_gate(viewer, profile.item_keys, at, context), model, n);
END
$$;
COMMENT ON FUNCTION reel.recommend IS
    'The n best titles that this user may watch and has not. `at` is the clock for availability '
    'and time slots. Context keys: max_age, genres, kinds, packages, catalog, exclude.';
