-- Remembers what undoing a load of items would restore. A direct call (load 0) is final, so no
-- earlier load may restore the fields that it names.
CREATE OR REPLACE FUNCTION reel_core.note_item_edits(
    patches reel_core.item_patch[], old_values reel_core.item_patch[], this_load integer
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF this_load = 0 THEN
        UPDATE reel_core.item_edits edit SET replaced = edit.replaced - sent.named
        FROM (SELECT item_key, ARRAY(SELECT jsonb_object_keys(fields)) AS named
              FROM unnest(patches)) sent
        WHERE edit.item_key = sent.item_key AND edit.replaced ?| sent.named;
    ELSE
        INSERT INTO reel_core.item_edits AS edit (item_key, load_id, named, replaced)
        SELECT item_key, this_load, ARRAY(SELECT jsonb_object_keys(patch.fields)), old.fields
        FROM unnest(patches) patch JOIN unnest(old_values) old USING (item_key)
        ON CONFLICT (item_key, load_id) DO UPDATE
        SET named = edit.named || excluded.named, replaced = excluded.replaced || edit.replaced;
    END IF;
END
$$;

-- Restores the fields that a load changed. Where a later load named the field too, its value
-- stays, and that load inherits the old value to restore.
CREATE OR REPLACE FUNCTION reel_core.revert_item_edits(this_load integer) RETURNS bigint
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    patches reel_core.item_patch[];
BEGIN
    PERFORM reel_core.lock('catalogue');
    WITH undone AS (
        DELETE FROM reel_core.item_edits WHERE load_id = this_load RETURNING item_key, replaced
    ), shares AS (
        SELECT item_key, heir, jsonb_object_agg(key, value) AS fields
        FROM undone, jsonb_each(replaced), LATERAL (
            SELECT min(later.load_id) AS heir FROM reel_core.item_edits later
            WHERE later.item_key = undone.item_key AND later.load_id > this_load
                AND key = ANY (later.named)) next_load
        GROUP BY item_key, heir
    ), inherited AS (
        UPDATE reel_core.item_edits edit SET replaced = edit.replaced || s.fields
        FROM shares s WHERE (edit.item_key, edit.load_id) = (s.item_key, s.heir)
    )
    SELECT ARRAY(SELECT (item_key, fields)::reel_core.item_patch FROM shares WHERE heir IS NULL)
    INTO patches;
    RETURN (SELECT count(*) FROM reel_core.patch_items(patches) WHERE fields <> '{}');
END
$$;
