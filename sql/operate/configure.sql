CREATE OR REPLACE FUNCTION reel.configure(model text, params jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    scopes constant text[] :=
        ARRAY(SELECT m.model FROM reel_core.models m ORDER BY 1) || 'operator'::text;
    clock constant reel_core.slot_clock := reel_core.slot_clock();
    language constant text := reel_core.setting('language');
    required_opt_in constant boolean := reel_core.requires_opt_in();
BEGIN
    PERFORM reel_core.check_choice('model', model, scopes, 'reel.settings lists what can be set.');
    PERFORM reel_core.check_params(model, params);
    UPDATE reel_core.parameters p SET value = nullif(params -> name, reel_core.restorer(p))
    WHERE scope = model AND params ? name;

    IF reel_core.setting('language') <> language THEN
        PERFORM reel_core.index_content(ARRAY(
            SELECT item_key FROM reel_core.items i
            WHERE (catalogued OR guide_only) AND i.language IS NULL));
        PERFORM reel_core.announce('items', NULL::integer[]);
    END IF;
    IF reel_core.requires_opt_in() <> required_opt_in THEN
        PERFORM reel_core.queue_all_ratings();
    ELSIF reel_core.slot_clock() IS DISTINCT FROM clock THEN
        PERFORM reel_core.queue_dated_ratings();
    END IF;
    RETURN reel_core.params(model, (reel_core.serving_recipe()).tuned);
END
$$;
COMMENT ON FUNCTION reel.configure IS
    'Set parameters of a model, which count from its next refresh or tick, or of "operator". A '
    'null restores the default; for realtime''s intervals it means none, and "default" restores. '
    'Returns the values now in force; reel.settings explains them.';
