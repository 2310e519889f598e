-- `faults` maps the position of each record that a client could not pass on to the cause.
CREATE OR REPLACE FUNCTION reel_core.upsert_json_items(items jsonb, faults jsonb)
RETURNS reel.receipt
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.check_batch(items, 'items');
    RETURN reel_core.store_items(
        ARRAY(SELECT (line, record, faults ->> line::text)::reel_core.raw_item
              FROM jsonb_array_elements(items) WITH ORDINALITY AS sent (record, line)),
        reel_core.setting('timezone'), 0);
END
$$;

CREATE OR REPLACE FUNCTION reel.upsert_items(items jsonb) RETURNS reel.receipt
LANGUAGE sql AS $$ SELECT reel_core.upsert_json_items(items, '{}') $$;
COMMENT ON FUNCTION reel.upsert_items IS
    'Add or update a JSON array of up to 10000 items. Only the named fields change, and a null '
    'clears one. Bad records are reported and kept in reel.refusals; the rest are stored.';
