-- Remembers what undoing a load of items would restore. A direct call (load 0) or an attached table
-- is final, so no earlier load may restore the fields that it names.
CREATE OR REPLACE FUNCTION reel_core.note_item_edits(
    patches reel_core.item_patch[], old_values reel_core.item_patch[], this_load integer
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF this_load = 0 OR EXISTS (SELECT FROM reel_core.sources WHERE load_id = this_load) THEN
        UPDATE reel_core.item_edits edit SET replaced = edit.replaced - sent.named
        FROM (SELECT item_key, ARRAY(SELECT jsonb_object_keys(fields)) AS named
              FROM unnest(patches)) sent
        WHERE edit.item_key = sent.item_key AND edit.replaced ?| sent.named;
    ELSE
        INSERT INTO reel_core.item_namings AS known (load_id, named, item_keys)
        SELECT this_load, ARRAY(SELECT jsonb_object_keys(fields) ORDER BY 1),
            range_agg(int4range(item_key, item_key + 1))
        FROM unnest(patches) GROUP BY 2
        ON CONFLICT (load_id, named) DO UPDATE SET item_keys = known.item_keys + excluded.item_keys;
        INSERT INTO reel_core.item_edits AS edit (item_key, load_id, replaced)
        SELECT item_key, this_load, fields FROM unnest(old_values) WHERE fields <> '{}'
        ON CONFLICT (item_key, load_id) DO UPDATE SET replaced = excluded.replaced || edit.replaced;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.keys_in(keys int4multirange) RETURNS SETOF integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT generate_series(lower(run), upper(run) - 1) FROM unnest(keys) run
$$;

-- Restores the fields that a load changed. Where a later load named the field too, its value
-- stays, and that load inherits the old value to restore.
CREATE OR REPLACE FUNCTION reel_core.revert_item_edits(this_load integer) RETURNS bigint
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    patches reel_core.item_patch[];
BEGIN
    PERFORM reel_core.lock('catalogue');
    DELETE FROM reel_core.item_namings WHERE load_id = this_load;
    WITH undone AS (
        DELETE FROM reel_core.item_edits WHERE load_id = this_load RETURNING item_key, replaced
    ), later AS MATERIALIZED (
        SELECT load_id, named, item_keys + '{}' AS item_keys  -- unpacked once
        FROM reel_core.item_namings WHERE load_id > this_load ORDER BY load_id
    ), shares AS (
        SELECT item_key, jsonb_object_agg(key, value) AS fields, (
            SELECT load_id FROM later WHERE key = ANY (named) AND item_keys @> item_key LIMIT 1
        ) AS heir
        FROM undone, jsonb_each(replaced) GROUP BY item_key, heir
    ), inherited AS (
        INSERT INTO reel_core.item_edits AS edit (item_key, load_id, replaced)
        SELECT item_key, heir, fields FROM shares WHERE heir IS NOT NULL
        ON CONFLICT (item_key, load_id) DO UPDATE SET replaced = edit.replaced || excluded.replaced
    )
    SELECT ARRAY(SELECT (item_key, fields)::reel_core.item_patch FROM shares WHERE heir IS NULL)
    INTO patches;
    RETURN (SELECT count(*) FROM reel_core.patch_items(patches) WHERE fields <> '{}');
END
$$;
