-- Each field of an item, and the shape of its value.
CREATE OR REPLACE FUNCTION reel_core.item_fields() RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT '{
        "item_id": "id", "series_id": "id", "kind": "kind", "title": "text", "synopsis": "text",
        "language": "text", "studio": "text", "country": "text", "catalog": "text",
        "genres": "list", "actors": "list", "directors": "list", "producers": "list",
        "languages": "list", "packages": "list",
        "year": "integer", "season": "integer", "episode": "integer", "min_age": "age",
        "runtime_minutes": "minutes", "available_from": "time", "available_until": "time",
        "attributes": "object"}'::jsonb
$$;

-- The age labels among an item's parsed fields. Storing it turns them into its min_age.
CREATE OR REPLACE FUNCTION reel_core.labels_in(fields jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT array_agg(label)
    FROM jsonb_array_elements_text(nullif(fields -> 'age_labels', 'null')) label
$$;

CREATE OR REPLACE FUNCTION reel_core.parse_items(records reel_core.raw_item[], zone text)
RETURNS SETOF reel_core.parsed_item LANGUAGE sql STABLE AS $$
    SELECT line,
        coalesce(typed.fault, CASE
            WHEN fields ->> 'item_id' IS NULL THEN 'item_id is missing'
            WHEN (fields ->> 'available_from')::timestamptz
                > (fields ->> 'available_until')::timestamptz
            THEN 'available_from is after available_until'
        END),
        record, fields ->> 'item_id', fields - 'item_id' || CASE
            WHEN jsonb_typeof(fields -> 'min_age') = 'array'
            THEN jsonb_build_object('age_labels', fields -> 'min_age', 'min_age', NULL)
            WHEN fields ? 'min_age' THEN '{"age_labels": null}' ELSE '{}' END
    FROM unnest(records) raw, reel_core.parse_record(raw, reel_core.item_fields(), zone) typed
$$;
