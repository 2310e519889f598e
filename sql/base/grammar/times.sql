-- Casts alone would take "yesterday" and "01/02/2025". What parses a time is one expression, so
-- that it is inlined.

CREATE OR REPLACE FUNCTION reel_core.is_iso_time(value text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN value ~ ('^[12][0-9]{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])'
            '(?:[Tt ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]{1,9})?)?'
            '(?: ?(?:[Zz]|UTC|GMT|[+-](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?))?)?$')
        -- The day exists if counting up to it stays in the month.
        THEN substr(value, 9, 2) <= '28' OR date_part('day',
            make_date(left(value, 4)::integer, substr(value, 6, 2)::integer, 1)
            + (substr(value, 9, 2)::integer - 1)) > 28
        ELSE false
    END
$$;

CREATE OR REPLACE FUNCTION reel_core.has_offset(iso_time text) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT translate(substr(iso_time, 17), '0123456789:.', '') <> '' $$;

-- Null unless the text names one instant. Unix time starts at 9 digits (1973), so that 20250131
-- and a spreadsheet's day number are not read as 1970.
CREATE OR REPLACE FUNCTION reel_core.to_time(value text, zone text) RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN value ~ '^[0-9]{9,10}(?:[.][0-9]{1,20})?$' THEN to_timestamp(value::float8)
        WHEN reel_core.is_iso_time(value) THEN CASE
            WHEN reel_core.has_offset(value) THEN value::timestamptz
            ELSE value::timestamp AT TIME ZONE zone
        END
        WHEN value ~ '^[0-9]{13}$' THEN to_timestamp(value::float8 / 1000)
    END
$$;

-- The question that an option would settle; null if the text is not a time that raises one.
CREATE OR REPLACE FUNCTION reel_core.time_doubt(value text, zone text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN zone IS NULL AND reel_core.is_iso_time(value) AND NOT reel_core.has_offset(value)
        THEN 'has no UTC offset: give --timezone (timezone in reel.attach), or set the '
            'operator''s timezone'
        WHEN value ~ '^[0-9]{1,2}[./-] ?[0-9]{1,2}[./-] ?[0-9]{2}'
        THEN 'may have the day or the month first: write ISO 8601, or give --date-order'
    END
$$;

CREATE OR REPLACE FUNCTION reel_core.time_fault(field text, value text, zone text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT format('%s %s %s', field, reel_core.quoted(value), coalesce(
        reel_core.time_doubt(value, zone),
        CASE WHEN value ~ ':[0-9]{2} [A-Z]{3,5}$' AND value !~ '(UTC|GMT)$'
            THEN 'has a zone name with no one meaning: write an offset, or give a --timezone '
                'that uses this name'
            WHEN value ~ '^[2-5][0-9]{4}(?:[.,][0-9]+)?$'
            THEN 'seems to be a spreadsheet''s day number: format its column as dates' END,
        'is neither a time in ISO 8601, such as 2025-01-31T20:15:00Z, nor Unix time'))
$$;

-- What a zone calls its winter and summer time, with their offsets: {"CET": "+01", "CEST": "+02"}.
CREATE OR REPLACE FUNCTION reel_core.zone_names(zone text) RETURNS jsonb
LANGUAGE plpgsql SET timezone = 'UTC' AS $$
BEGIN
    PERFORM set_config('timezone', coalesce(zone, 'UTC'), true);
    RETURN (SELECT jsonb_object_agg(to_char(day, 'TZ'), to_char(day, 'OF'))
        FROM generate_series(now() - interval '9 months', now(), interval '3 months') day);
END
$$;

-- Only regions and UTC: PostgreSQL reads +02 as west of Greenwich, and CET without summer time.
CREATE OR REPLACE FUNCTION reel_core.is_zone(zone text) RETURNS boolean
LANGUAGE sql STABLE AS $$
    SELECT upper(zone) = 'UTC' OR (
        zone LIKE '%/%' AND EXISTS (SELECT FROM pg_timezone_names WHERE lower(name) = lower(zone)))
$$;

CREATE OR REPLACE FUNCTION reel_core.is_duration(given text) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    -- A bare number would pass as seconds.
    RETURN given ~ '[[:alpha:]:]' AND given::interval BETWEEN '1 second' AND '1000 years';
EXCEPTION WHEN data_exception THEN
    RETURN false;
END
$$;
