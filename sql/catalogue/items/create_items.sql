CREATE OR REPLACE FUNCTION reel_core.known_item(id text, OUT item reel_core.items)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT * INTO item FROM reel_core.items WHERE item_id = id;
    PERFORM reel_core.reject(format('unknown item %s', reel_core.quoted(id)),
        'reel.items lists the known ones.') WHERE NOT FOUND;
END
$$;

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
