CREATE OR REPLACE FUNCTION reel_core.upsert_json_items(items jsonb, faults jsonb)
RETURNS reel.receipt LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT reel_core.store_items(
        reel_core.raw_records(items, faults, 'items'), reel_core.setting('timezone'), 0)
$$;

CREATE OR REPLACE FUNCTION reel.upsert_items(items jsonb) RETURNS reel.receipt
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT reel_core.upsert_json_items(items, '{}')
$$;
COMMENT ON FUNCTION reel.upsert_items IS
    'Add or update a JSON array of up to 10000 items. Only the named fields change, and a null '
    'clears one. Bad records are reported and kept in reel.refusals; the rest are stored.';

CREATE OR REPLACE FUNCTION reel_core.store_items(
    records reel_core.raw_item[], zone text, this_load integer
) RETURNS reel.receipt LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    batch constant reel_core.parsed_item[] :=
        ARRAY(SELECT p FROM reel_core.parse_items(records, zone) p);
    patches reel_core.item_patch[];
    replaced reel_core.item_patch[];
    unknown text[];
BEGIN
    PERFORM reel_core.hold_load(this_load);
    PERFORM reel_core.lock_shared('events');
    PERFORM reel_core.lock('catalogue');
    PERFORM reel_core.create_items(ARRAY(
        SELECT unnest(ARRAY[item_id, fields ->> 'series_id']) FROM unnest(batch)
        WHERE cause IS NULL));

    -- Where a batch names an item twice, the later line wins, field by field.
    WITH keyed AS (
        SELECT item.item_key, b.line, b.fields - 'series_id'
            || '{"catalogued": true, "removed": false}' || CASE
            WHEN b.fields ? 'series_id'
            THEN jsonb_build_object('parent_key', nullif(series.item_key, item.item_key))
            ELSE '{}' END AS fields
        FROM unnest(batch) b
        JOIN reel_core.items item ON item.item_id = b.item_id
        LEFT JOIN reel_core.items series ON series.item_id = b.fields ->> 'series_id'
        WHERE b.cause IS NULL
    )
    SELECT ARRAY(
        SELECT (item_key, jsonb_object_agg(key, value ORDER BY line))::reel_core.item_patch
        FROM keyed, jsonb_each(fields) GROUP BY item_key)
    INTO patches;

    replaced := ARRAY(SELECT old FROM reel_core.patch_items(patches) old);
    PERFORM reel_core.note_item_edits(patches, replaced, this_load);

    -- A file's report names those of all its batches at once.
    unknown := reel_core.unknown_among(ARRAY(
        SELECT unnest(reel_core.labels_in(fields)) FROM unnest(patches) WHERE this_load = 0));
    IF unknown <> '{}' THEN
        RAISE WARNING 'unknown age labels count as 18: %', array_to_string(unknown[:20], ', ')
        USING ERRCODE = 'invalid_parameter_value', HINT = 'reel.set_age_label says what one means.';
    END IF;

    RETURN reel_core.issue_receipt(
        this_load, 'item', cardinality(batch),
        (SELECT count(*) FROM unnest(replaced) WHERE fields <> '{}'),
        ARRAY(SELECT (line, cause, record)::reel_core.refusal
              FROM unnest(batch) WHERE cause IS NOT NULL));
END
$$;
