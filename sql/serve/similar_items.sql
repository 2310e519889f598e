-- The models behind an item's list. Under auto, a clip gets realtime's.
CREATE OR REPLACE FUNCTION reel_core.similar_sources(
    asked text, seed integer, caller reel_core.caller, gate reel_core.gate
) RETURNS reel_core.fitted_model[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    arm constant reel_core.arms := CASE asked WHEN 'auto' THEN gate.arm END;
    model constant text := CASE WHEN arm.arm_id IS NULL THEN asked ELSE arm.model END;
    sources constant reel_core.fitted_model[] := reel_core.sources_of(caller, model, NULL);
    is_live boolean := reel_core.is_realtime(model);
    live reel_core.fitted_model[];
BEGIN
    IF model = 'auto' AND caller.has_clips THEN
        is_live := (SELECT kind = ANY (kinds) FROM reel_core.items, reel_core.realtime_state
                    WHERE item_key = seed AND only_row);
    END IF;
    IF is_live THEN
        live := reel_core.realtime_models();
        RETURN live[1] || reel_core.content_models() || live[2] || sources;
    END IF;
    RETURN reel_core.sources_for_arm(sources, arm);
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
    wanted constant text COLLATE "C" := reel_core.check_id('item_id', item_id);
    -- No item has the key 0, so one that is not known yet gets the fallbacks.
    seed constant integer :=
        coalesce((SELECT i.title_key FROM reel_core.items i WHERE i.item_id = wanted), 0);
    viewer constant text COLLATE "C" := reel_core.text_in(
        reel_core.check_request(n, at, context, reel_core.context_keys() || 'user_id'::text),
        'user_id');
    request constant record := reel_core.open_request(
        CASE WHEN viewer IS NOT NULL THEN reel_core.check_id('user_id', viewer) END,
        at, context, false);
    caller constant reel_core.caller := request.caller;
    gate reel_core.gate := request.gate;
BEGIN
    gate.hidden := gate.hidden || (caller.profile).item_keys || seed;
    RETURN QUERY SELECT * FROM unnest(reel_core.list_rows(NULL,
        reel_core.similar_sources(model, seed, caller, gate) || NULL::reel_core.fitted_model,
        caller, seed, gate, n, false));
END
$$;
COMMENT ON FUNCTION reel.similar_items IS
    'The n titles most like this one; an episode stands for its series. The context is that of '
    'reel.recommend, and may add a user_id, whose history and limits then apply.';
