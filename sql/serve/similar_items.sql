-- The models behind an item's list. Under auto, a clip gets realtime's.
CREATE OR REPLACE FUNCTION reel_core.similar_sources(asked text, seed integer, gate reel_core.gate)
RETURNS reel_core.fitted_model[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    arm constant reel_core.arms := CASE asked WHEN 'auto' THEN gate.arm END;
    model constant text := CASE WHEN arm.arm_id IS NULL THEN asked ELSE arm.model END;
    live reel_core.fitted_model[];
BEGIN
    IF reel_core.is_realtime(model) OR (model = 'auto' AND EXISTS (SELECT FROM reel_core.live_items)
        AND (SELECT kind FROM reel_core.items WHERE item_key = seed)
            = ANY ((reel_core.realtime_state()).kinds))
    THEN
        live := reel_core.realtime_models();
        RETURN live[1] || reel_core.content_models() || live[2]
            || reel_core.serving_models(reel_core.source_names(model, NULL));
    END IF;
    RETURN reel_core.sources_for_arm(
        reel_core.serving_models(reel_core.source_names(model, NULL)), arm);
END
$$;

CREATE OR REPLACE FUNCTION reel.similar_items(
    item_id text, n integer DEFAULT 5, model text DEFAULT 'auto', at timestamptz DEFAULT now(),
    context jsonb DEFAULT '{}'
) RETURNS SETOF reel.recommendation
LANGUAGE plpgsql STABLE ROWS 10 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET jit = off AS $$
DECLARE
    wanted constant text COLLATE "C" := item_id;
    -- No item has the key 0, so one that is not known yet gets the fallbacks.
    seed constant integer :=
        coalesce((SELECT i.title_key FROM reel_core.items i WHERE i.item_id = wanted), 0);
    viewer text COLLATE "C";
    profile reel_core.profiles;
    gate reel_core.gate;
BEGIN
    PERFORM reel_core.check_id('item_id', wanted);
    PERFORM reel_core.check_request(n, at, context, reel_core.context_keys() || 'user_id'::text);
    viewer := reel_core.text_in(context, 'user_id');
    IF viewer IS NOT NULL THEN
        PERFORM reel_core.check_id('user_id', viewer);
        profile := reel_core.serving_profile(viewer);
    END IF;
    gate := reel_core.open_gate(viewer, profile.item_keys, at, context);
    gate.hidden := gate.hidden || seed;
    RETURN QUERY SELECT * FROM reel_core.list_rows(
        NULL, reel_core.similar_sources(model, seed, gate) || NULL::reel_core.fitted_model,
        profile, seed, gate, n, false);
END
$$;
COMMENT ON FUNCTION reel.similar_items IS
    'The n titles most like this one; an episode stands for its series. The context is that of '
    'reel.recommend, and may add a user_id, whose history and limits then apply.';
