-- Each field of an item, and the shape of its value.
CREATE OR REPLACE FUNCTION reel_core.item_fields() RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT '{
        "item_id": "id", "series_id": "id", "kind": "kind", "title": "text", "synopsis": "text",
        "language": "text", "studio": "text", "country": "text", "catalog": "text",
        "genres": "list", "actors": "list", "directors": "list", "producers": "list",
        "languages": "list", "packages": "list",
        "year": "integer", "season": "integer", "episode": "integer", "min_age": "integer",
        "runtime_minutes": "minutes", "available_from": "time", "available_until": "time",
        "attributes": "object"}'::jsonb
$$;

CREATE OR REPLACE FUNCTION reel_core.item_kinds() RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$ SELECT ARRAY['movie', 'series', 'episode', 'programme', 'clip'] $$;

-- The kinds that are rated and listed. An episode counts for its series.
CREATE OR REPLACE FUNCTION reel_core.title_kinds() RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$ SELECT array_remove(reel_core.item_kinds(), 'episode') $$;

-- One field's value as it will be stored (a JSON null clears), or why it cannot be.
CREATE OR REPLACE FUNCTION reel_core.parse_item_field(
    field text, given jsonb, zone text, OUT value jsonb, OUT fault text
)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    shape constant text := reel_core.item_fields() ->> field;
    plain constant text := given #>> '{}';
    number numeric;
    demand text;
BEGIN
    IF given = 'null' THEN
        value := CASE WHEN shape = 'kind' THEN '"movie"' ELSE given END;
    ELSIF shape = 'object' THEN
        value := given;
        demand := CASE WHEN jsonb_typeof(given) <> 'object' THEN 'a JSON object' END;
    ELSIF shape = 'list' AND jsonb_typeof(given) = 'array' THEN
        value := reel_core.tidy_list(ARRAY(SELECT jsonb_array_elements_text(given)));
        IF given @? 'strict $[*] ? (@.type() != "string" && @.type() != "number")' THEN
            demand := 'a list of text';
        END IF;
    ELSIF jsonb_typeof(given) NOT IN ('string', 'number') THEN
        demand := 'text or a number';
    ELSIF shape = 'list' THEN
        value := reel_core.tidy_list(string_to_array(plain, '|'));
    ELSIF shape = 'kind' THEN
        value := to_jsonb(lower(plain));
        IF lower(plain) <> ALL (reel_core.item_kinds()) THEN
            demand := 'one of ' || array_to_string(reel_core.item_kinds(), ', ');
        END IF;
    ELSIF shape = 'integer' THEN
        number := reel_core.to_number(plain);
        value := to_jsonb(trunc(number));
        IF (number = trunc(number) AND number < 1e9) IS NOT TRUE THEN
            demand := 'a whole number from 0 to 999999999';
        END IF;
    ELSIF shape = 'minutes' THEN
        number := reel_core.to_number(plain);
        -- Catalogues write 0 for a runtime that they do not know.
        value := coalesce(to_jsonb(trim_scale(nullif(round(number, 6), 0))), 'null');
        demand := CASE WHEN (number <= 100000) IS NOT TRUE THEN 'a number from 0 to 100000' END;
    ELSIF shape = 'time' THEN
        value := to_jsonb(reel_core.to_time(plain, zone));
        fault := CASE WHEN value IS NULL THEN reel_core.time_fault(field, plain, zone) END;
    ELSE
        value := to_jsonb(plain);
        fault := CASE WHEN shape = 'id' THEN reel_core.id_fault(field, plain) END;
    END IF;
    IF demand IS NOT NULL THEN
        fault := format('%s %s is not %s', field, reel_core.quoted(plain), demand);
    END IF;
END
$$;

-- Trimmed, without blanks or repeats, in the given order; a JSON null if nothing is left.
CREATE OR REPLACE FUNCTION reel_core.tidy_list(entries text[]) RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT coalesce(jsonb_agg(entry ORDER BY first_place), 'null')
    FROM (
        SELECT btrim(entry) AS entry, min(place) AS first_place
        FROM unnest(entries) WITH ORDINALITY AS listed (entry, place)
        WHERE btrim(entry) <> '' GROUP BY 1) kept
$$;

CREATE OR REPLACE FUNCTION reel_core.parse_items(records reel_core.raw_item[], zone text)
RETURNS SETOF reel_core.parsed_item
LANGUAGE sql STABLE AS $$
    WITH shaped AS (
        SELECT line, record, coalesce(fault, reel_core.record_fault(
            record, ARRAY(SELECT jsonb_object_keys(reel_core.item_fields()) ORDER BY 1))) AS fault
        FROM unnest(records)
        OFFSET 0
    )
    SELECT line,
        coalesce(s.fault, typed.fault, CASE
            WHEN fields ->> 'item_id' IS NULL THEN 'item_id is missing'
            WHEN fields ->> 'kind' = 'series' AND fields ->> 'series_id' <> fields ->> 'item_id'
            THEN 'a series cannot belong to another series'
            WHEN (fields ->> 'available_from')::timestamptz
                > (fields ->> 'available_until')::timestamptz
            THEN 'available_from is after available_until'
        END),
        record, fields ->> 'item_id', fields - 'item_id'
    FROM shaped s, LATERAL (
        SELECT jsonb_object_agg(given.key, parsed.value) AS fields, min(parsed.fault) AS fault
        FROM jsonb_each(CASE WHEN s.fault IS NULL THEN record END) given,
            reel_core.parse_item_field(given.key, given.value, zone) parsed
        WHERE given.value <> '""') typed
$$;
