-- Gives a key to each id that has none. The caller holds the events lock.
CREATE OR REPLACE FUNCTION reel_core.create_items(item_ids text[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    INSERT INTO reel_core.items (item_id)
    SELECT id FROM (SELECT DISTINCT unnest(item_ids) COLLATE "C" AS id) named
    -- A conflict alone would use up a key for each known id.
    WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM reel_core.items WHERE item_id = id)
    ORDER BY 1
    ON CONFLICT DO NOTHING;
END
$$;
