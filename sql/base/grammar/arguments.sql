-- Checked readers of a call's arguments. A missing key and a JSON null both give null.

CREATE OR REPLACE FUNCTION reel_core.text_in(given jsonb, key text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF jsonb_typeof(given -> key) NOT IN ('string', 'number', 'null') THEN
        PERFORM reel_core.reject(
            format('%s must be text, not %s', key, reel_core.quoted(given ->> key)),
            'Give one value.');
    END IF;
    RETURN given ->> key;
END
$$;

-- One value alone counts as a list of one.
CREATE OR REPLACE FUNCTION reel_core.list_in(given jsonb, key text) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    list constant jsonb := '[]'::jsonb || nullif(given -> key, 'null');
BEGIN
    IF list IS NULL THEN
        RETURN NULL;
    ELSIF jsonb_array_length(list) > 10000
        OR list @? 'strict $[*] ? (@.type() != "string" && @.type() != "number")'
    THEN
        PERFORM reel_core.reject(
            format('%s must be a list of up to 10000 texts, not %s', key,
                reel_core.quoted(given ->> key)),
            'For example: ["a", "b"]');
    END IF;
    RETURN ARRAY(SELECT jsonb_array_elements_text(list));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.age_in(given jsonb) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF given ->> 'max_age' !~ '^[0-9]{1,3}$' THEN
        PERFORM reel_core.reject(
            format('max_age must be a whole number of years, not %s',
                reel_core.quoted(given ->> 'max_age')),
            'For example: 12');
    END IF;
    RETURN (given ->> 'max_age')::integer;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.time_in(given jsonb, key text) RETURNS timestamptz
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    written constant text := reel_core.text_in(given, key);
    parsed timestamptz;
BEGIN
    IF written IS NULL THEN
        RETURN NULL;
    END IF;
    parsed := reel_core.to_time(written, reel_core.setting('timezone'));
    IF parsed IS NULL THEN
        PERFORM reel_core.reject(
            format('%s %s is not a valid time, such as 2025-01-31T20:15:00Z', key,
                reel_core.quoted(written)),
            'The date must exist, in the years 1000 to 2999. A time without an offset needs the '
            'operator''s timezone setting. In a URL, write + as %2B.');
    END IF;
    RETURN parsed;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.check_time(at timestamptz) RETURNS void
LANGUAGE sql STABLE AS $$
    SELECT reel_core.reject('at must be a finite time', 'Leave it out to mean now.')
    WHERE isfinite(at) IS NOT TRUE
$$;
