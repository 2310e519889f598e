CREATE OR REPLACE FUNCTION reel_core.check_batch(records jsonb, kind text) RETURNS void
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF jsonb_typeof(records) IS DISTINCT FROM 'array' THEN
        PERFORM reel_core.reject(
            format('%s must be a JSON array, not %s', kind,
                coalesce(jsonb_typeof(records), 'null')),
            'Put a single record in [ ] too.');
    ELSIF jsonb_array_length(records) > 10000 THEN
        RAISE EXCEPTION 'a batch holds at most 10000 %, not %', kind, jsonb_array_length(records)
        USING ERRCODE = 'program_limit_exceeded', HINT = 'Split it, or use pgreel load.';
    END IF;
END
$$;

-- `faults` maps the position of each record that a client could not pass on to the cause.
CREATE OR REPLACE FUNCTION reel_core.raw_records(records jsonb, faults jsonb, kind text)
RETURNS reel_core.raw_item[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM reel_core.check_batch(records, kind);
    RETURN ARRAY(
        SELECT (line, record, faults ->> line::text)::reel_core.raw_item
        FROM jsonb_array_elements(records) WITH ORDINALITY AS sent (record, line));
END
$$;

-- Why a JSON value is no record with these fields.
CREATE OR REPLACE FUNCTION reel_core.record_fault(record jsonb, fields text[]) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF jsonb_typeof(record) <> 'object' THEN
        RETURN 'the record is not a JSON object';
    ELSIF octet_length(record::text) > 65536 THEN
        RETURN 'the record is larger than 64 KiB';
    ELSIF record - fields <> '{}' THEN
        RETURN format('unknown field %s; known: %s',
            reel_core.quoted((SELECT min(key) FROM jsonb_object_keys(record - fields) AS key)),
            array_to_string(fields, ', '));
    END IF;
    RETURN NULL;
END
$$;

-- A record's fields, read by their `shapes`, or its first fault. Empty text is no value.
CREATE OR REPLACE FUNCTION reel_core.parse_record(raw reel_core.raw_item, shapes jsonb, zone text)
RETURNS TABLE (fields jsonb, fault text) LANGUAGE sql STABLE AS $$
    SELECT typed.fields, coalesce(shaped.fault, typed.fault)
    FROM (SELECT coalesce(raw.fault, reel_core.record_fault(
            raw.record, ARRAY(SELECT jsonb_object_keys(shapes) ORDER BY 1))) AS fault
          OFFSET 0) shaped,
        LATERAL (
            SELECT jsonb_object_agg(given.key, parsed.value) AS fields, min(parsed.fault) AS fault
            FROM jsonb_each(CASE WHEN shaped.fault IS NULL THEN raw.record END) given,
                reel_core.parse_field(given.key, shapes ->> given.key, given.value, zone) parsed
            WHERE given.value <> '""') typed
$$;

-- One field's value as it will be stored (a JSON null clears), or why it cannot be.
CREATE OR REPLACE FUNCTION reel_core.parse_field(
    field text, shape text, given jsonb, zone text, OUT value jsonb, OUT fault text
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    plain constant text := given #>> '{}';
    number numeric;
    demand text;
BEGIN
    IF given = 'null' THEN
        value := CASE WHEN shape = 'kind' THEN '"movie"' ELSE given END;
    ELSIF shape = 'age' THEN
        -- A number, or a list of labels. "-12" is a French label.
        SELECT * INTO value, fault FROM reel_core.parse_field(field, CASE
            WHEN jsonb_typeof(given) = 'number' OR reel_core.to_number(plain) IS NOT NULL
            THEN 'integer' ELSE 'list' END, given, zone);
    ELSIF shape = 'object' THEN
        value := given;
        demand := CASE WHEN jsonb_typeof(given) <> 'object' THEN 'a JSON object' END;
    ELSIF shape = 'boolean' THEN
        value := to_jsonb(CASE WHEN lower(plain) IN ('true', 't', 'yes', 'y', '1') THEN true
            WHEN lower(plain) IN ('false', 'f', 'no', 'n', '0') THEN false END);
        demand := CASE WHEN value IS NULL THEN 'true or false' END;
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
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_agg(entry ORDER BY first_place), 'null')
        FROM (
            SELECT btrim(entry) AS entry, min(place) AS first_place
            FROM unnest(entries) WITH ORDINALITY AS listed (entry, place)
            WHERE btrim(entry) <> '' GROUP BY 1) kept);
END
$$;
