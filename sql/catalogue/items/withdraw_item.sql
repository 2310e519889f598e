CREATE OR REPLACE FUNCTION reel.withdraw_item(item_id text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM reel_core.check_id('item_id', item_id);
    PERFORM reel_core.lock_shared('events');
    PERFORM reel_core.lock('catalogue');
    -- A takedown holds even if it arrives before the item does.
    IF NOT EXISTS (SELECT FROM reel_core.items i WHERE i.item_id = withdraw_item.item_id) THEN
        RAISE WARNING 'item % is not known yet; it stays withdrawn if it arrives',
            reel_core.quoted(item_id) USING ERRCODE = 'no_data_found';
        PERFORM reel_core.create_items(ARRAY[item_id]);
    END IF;
    UPDATE reel_core.items i SET withdrawn_at = now()
    WHERE i.item_id = withdraw_item.item_id AND i.withdrawn_at IS NULL;
    PERFORM reel_core.settle_limits(ARRAY[(reel_core.known_item(item_id)).item_key]);
END
$$;
COMMENT ON FUNCTION reel.withdraw_item IS
    'Keep an item out of every list from now on. Later events and loads do not bring it back.';

CREATE OR REPLACE FUNCTION reel.restore_item(item_id text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM reel_core.lock('catalogue');
    UPDATE reel_core.items i SET withdrawn_at = NULL WHERE i.item_id = restore_item.item_id;
    PERFORM reel_core.settle_limits(ARRAY[(reel_core.known_item(item_id)).item_key]);
END
$$;
COMMENT ON FUNCTION reel.restore_item IS 'Take back reel.withdraw_item.';

-- Takes items out of the catalogue until they are sent again. Their fields stay, and so do the
-- ratings that depend on those.
CREATE OR REPLACE FUNCTION reel_core.remove_items(ids text[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    patches reel_core.item_patch[];
BEGIN
    PERFORM reel_core.lock('catalogue');
    patches := ARRAY(
        SELECT (item_key, '{"catalogued": false, "removed": true}')::reel_core.item_patch
        FROM reel_core.items WHERE item_id = ANY (ids));
    PERFORM reel_core.note_item_edits(
        patches, ARRAY(SELECT old FROM reel_core.patch_items(patches) old), 0);
END
$$;
