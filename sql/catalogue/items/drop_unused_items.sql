-- Those of these items that nothing names any more.
CREATE OR REPLACE FUNCTION reel_core.unused_among(keys integer[]) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    keys := ARRAY(
        SELECT item_key FROM reel_core.items i
        WHERE item_key = ANY (keys) AND NOT i.catalogued AND i.withdrawn_at IS NULL
            AND NOT EXISTS (SELECT FROM reel_core.airings a WHERE a.item_key = i.item_key)
            AND NOT EXISTS (SELECT FROM reel_core.items member WHERE member.parent_key = i.item_key)
            AND NOT EXISTS (
                SELECT FROM reel_core.item_edits edit
                WHERE edit.replaced -> 'parent_key' = to_jsonb(i.item_key)));
    RETURN ARRAY(SELECT unnest(keys) EXCEPT SELECT reel_core.watched_among(keys));
END
$$;

-- A writer may be about to name one of them, so writers wait while they go. If writers are too busy
-- for that, the next upkeep tries again.
CREATE OR REPLACE FUNCTION reel_core.drop_unused_items() RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    unused integer[] := reel_core.unused_among(
        ARRAY(SELECT item_key FROM reel_core.items WHERE NOT catalogued));
    parents integer[];
BEGIN
    IF unused = '{}' OR NOT reel_core.hold_writers('1 second') THEN
        RETURN;
    END IF;
    unused := reel_core.unused_among(unused);
    DELETE FROM reel_core.item_terms WHERE item_key = ANY (unused);
    DELETE FROM reel_core.births WHERE item_key = ANY (unused);
    WITH dropped AS (DELETE FROM reel_core.items WHERE item_key = ANY (unused) RETURNING parent_key)
    SELECT array_agg(DISTINCT parent_key) INTO parents FROM dropped;
    PERFORM reel_core.settle_many(parents);
END
$$;
