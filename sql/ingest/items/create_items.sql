-- Gives a key to each id that has none. The caller holds the events lock.
CREATE OR REPLACE FUNCTION reel_core.create_items(item_ids text[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    INSERT INTO reel_core.items (item_id)
    SELECT DISTINCT id COLLATE "C" FROM unnest(item_ids) id
    -- A conflict alone would use up a key for each known id.
    WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM reel_core.items WHERE item_id = id)
    ORDER BY 1
    ON CONFLICT DO NOTHING;
END
$$;

-- The items that nothing names any more.
CREATE OR REPLACE FUNCTION reel_core.unused_items() RETURNS SETOF reel_core.items
LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.items i
    WHERE NOT i.catalogued AND i.withdrawn_at IS NULL
        AND NOT EXISTS (SELECT FROM reel_core.airings a WHERE a.item_key = i.item_key)
        AND NOT EXISTS (
            SELECT FROM reel_core.events e WHERE e.item_key = i.item_key AND e.item_key <> 0)
        AND NOT EXISTS (SELECT FROM reel_core.live_views v WHERE v.item_key = i.item_key)
        AND NOT EXISTS (
            SELECT FROM reel_core.summaries s WHERE s.item_key = i.item_key AND s.item_key <> 0)
        AND NOT EXISTS (SELECT FROM reel_core.items episode WHERE episode.series_key = i.item_key)
        AND NOT EXISTS (
            SELECT FROM reel_core.item_edits edit
            WHERE edit.replaced -> 'series_key' = to_jsonb(i.item_key))
$$;

-- The caller holds the events lock alone.
CREATE OR REPLACE FUNCTION reel_core.drop_items(keys integer[]) RETURNS void
LANGUAGE sql AS $$
    DELETE FROM reel_core.items WHERE item_key = ANY (keys);
    DELETE FROM reel_core.item_terms WHERE item_key = ANY (keys);
    DELETE FROM reel_core.births WHERE item_key = ANY (keys);
$$;

CREATE OR REPLACE FUNCTION reel_core.drop_unused_items() RETURNS void
LANGUAGE sql AS $$
    SELECT reel_core.drop_items(ARRAY(SELECT item_key FROM reel_core.unused_items()))
$$;
