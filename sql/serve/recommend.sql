-- The gate hides what the caller has watched.
CREATE OR REPLACE FUNCTION reel_core.top_picks(
    caller reel_core.caller, gate reel_core.gate, asked text, n integer
) RETURNS reel.recommendation[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    arm constant reel_core.arms := CASE asked WHEN 'auto' THEN gate.arm END;
    model constant text := CASE WHEN arm.arm_id IS NULL THEN asked ELSE arm.model END;
    live_share float8 := reel_core.is_realtime(model)::integer;
    params jsonb;
    state reel_core.realtime_state;
    list reel_core.ranked_list;
    listed reel.recommendation[];
    sources reel_core.fitted_model[];
    live reel_core.fitted_model[];
    components reel_core.component[];
BEGIN
    IF model = 'auto' THEN
        params := coalesce((reel_core.serving(caller, model)).params, reel_core.params(model))
            || coalesce(arm.params, '{}');
        IF arm.params ? 'weights' THEN
            caller.list := NULL;
        END IF;
        IF caller.has_clips THEN
            state := reel_core.realtime_state();
            gate.fading_kinds := state.kinds;
            gate.fresh_since := reel_core.horizon(state);
            live_share := reel_core.clip_share(caller.profile, gate);
        END IF;
        IF live_share < 1 THEN
            list := reel_core.auto_list(caller, params, gate.at);
            IF live_share = 0 AND NOT gate.has_rules AND cardinality(list.item_keys) >= n THEN
                listed := reel_core.read_list(caller, list, gate, n);
                IF listed IS NOT NULL THEN
                    RETURN listed;
                END IF;
            END IF;
            components := reel_core.live_components(list, (caller.versions ->> model)::integer);
        END IF;
    END IF;

    sources := reel_core.sources_of(caller, model, reel_core.weighed_models(params -> 'weights'));
    IF arm.version IS NOT NULL THEN
        sources := reel_core.sources_for_arm(sources, arm);
    END IF;
    IF live_share > 0 THEN
        live := reel_core.sources_for_arm(reel_core.realtime_models(), arm);
        sources := CASE live_share WHEN 1 THEN live || sources ELSE sources || live END;
        components := CASE live_share
            WHEN 1 THEN reel_core.realtime_components(live[1], caller.profile)
            ELSE reel_core.mix_blends(components,
                reel_core.realtime_components(live[1], caller.profile), live_share) END;
    END IF;
    RETURN reel_core.list_rows(
        components, sources || NULL::reel_core.fitted_model, caller, NULL, gate, n, true);
END
$$;

-- The list, and for the API's log, what it was made under.
CREATE OR REPLACE FUNCTION reel_core.recommendations(
    viewer text, n integer, model text, at timestamptz, context jsonb,
    OUT listed reel.recommendation[], OUT arm reel_core.arms, OUT versions jsonb
) LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    request constant record := reel_core.open_request(reel_core.check_id('user_id', viewer), at,
        reel_core.check_request(n, at, context, reel_core.context_keys()), model = 'auto');
    caller constant reel_core.caller := request.caller;
    gate reel_core.gate := request.gate;
BEGIN
    gate.hidden := gate.hidden || (caller.profile).item_keys;
    listed := reel_core.top_picks(caller, gate, model, n);
    arm := gate.arm;
    versions := caller.versions;
END
$$;

-- STABLE gives the whole request one snapshot, so it never mixes two versions of a model.
CREATE OR REPLACE FUNCTION reel.recommend(
    user_id text, n integer DEFAULT 5, model text DEFAULT 'auto', at timestamptz DEFAULT now(),
    context jsonb DEFAULT '{}'
) RETURNS SETOF reel.recommendation
LANGUAGE plpgsql STABLE ROWS 10 SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    listed reel.recommendation;
BEGIN
    FOREACH listed IN ARRAY
        (reel_core.recommendations(user_id COLLATE "C", n, model, at, context)).listed
    LOOP
        RETURN NEXT listed;
    END LOOP;
END
$$;
COMMENT ON FUNCTION reel.recommend IS
    'The n best titles that this user may watch and has not. `at` is the clock for availability '
    'and time slots. Context keys: max_age, genres, kinds, packages, catalog, exclude.';
