CREATE OR REPLACE FUNCTION reel_core.upsert_json_items(items jsonb, faults jsonb)
RETURNS reel.receipt
LANGUAGE sql AS $$
    SELECT reel_core.store_items(
        reel_core.raw_records(items, faults, 'items'), reel_core.setting('timezone'), 0)
$$;

CREATE OR REPLACE FUNCTION reel.upsert_items(items jsonb) RETURNS reel.receipt
LANGUAGE sql AS $$ SELECT reel_core.upsert_json_items(items, '{}') $$;
COMMENT ON FUNCTION reel.upsert_items IS
    'Add or update a JSON array of up to 10000 items. Only the named fields change, and a null '
    'clears one. Bad records are reported and kept in reel.refusals; the rest are stored.';
