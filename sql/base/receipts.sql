-- Keeps a batch's refused records, and sums the batch up.
CREATE OR REPLACE FUNCTION reel_core.issue_receipt(
    this_load integer, record_kind text, received bigint, stored bigint, refused reel_core.refusal[]
) RETURNS reel.receipt LANGUAGE sql AS $$
    INSERT INTO reel_core.refusals (load_id, kind, line, cause, record, user_ids)
    SELECT this_load, record_kind, r.line, r.cause, r.record,
        CASE WHEN record_kind IN ('event', 'household') THEN reel_core.user_ids_in(r.record) END
    FROM unnest(refused) r;

    SELECT stored, received - stored - count(*), count(*), coalesce(
        jsonb_agg(jsonb_build_object('line', r.line, 'cause', r.cause) ORDER BY r.line), '[]')
    FROM unnest(refused) r;
$$;

-- The users that a refused event may name. Where none of its keys says, that is any of its values,
-- or of a line that could not be read, any cell or JSON string.
CREATE OR REPLACE FUNCTION reel_core.users_in(record jsonb) RETURNS SETOF text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    line constant text := record #>> '{}';
    quoted text;
BEGIN
    IF jsonb_typeof(record) = 'object' THEN
        RETURN QUERY SELECT value FROM jsonb_each_text(record)
        WHERE key ~* '^user.?id$' AND jsonb_typeof(record -> key) IN ('string', 'number');
        IF FOUND THEN
            RETURN;
        END IF;
    END IF;
    RETURN QUERY SELECT btrim(cell, E' "\'\r\n')
    FROM regexp_split_to_table(line, '[],;|\t{}[]|::|": *') cell;
    FOR quoted IN SELECT (regexp_matches(line, '"(?:[^"\\]|\\.)*"', 'g'))[1] LOOP
        BEGIN
            RETURN NEXT quoted::jsonb #>> '{}';
        EXCEPTION WHEN data_exception THEN
            RETURN NEXT btrim(quoted, '"');
        END;
    END LOOP;
END
$$;

-- The same as an array of possible ids; null for none.
CREATE OR REPLACE FUNCTION reel_core.user_ids_in(record jsonb) RETURNS text[]
LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT array_agg(DISTINCT id) FROM reel_core.users_in(record) id
    WHERE octet_length(id) BETWEEN 1 AND 256
$$;
