-- Each field of an airing, and the shape of its value.
CREATE OR REPLACE FUNCTION reel_core.airing_fields() RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT '{
        "channel_id": "id", "starts_at": "time", "ends_at": "time", "item_id": "id",
        "programme_id": "id", "title": "text", "subtitle": "text", "synopsis": "text",
        "language": "text", "country": "text", "genres": "list", "actors": "list",
        "directors": "list", "producers": "list", "languages": "list", "year": "integer",
        "season": "integer", "episode": "integer", "part": "integer", "runtime_minutes": "minutes",
        "min_age": "list"}'::jsonb
$$;

-- The age of a label such as TV-14, FSK 12, -10 or PG; null for one that is not known.
CREATE OR REPLACE FUNCTION reel_core.age_of_label(label text) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(
        substring(label FROM '^[^0-9]*0?(1?[0-9]|2[01])(?:[^0-9]*)$')::integer,
        ('{"G": 0, "U": 0, "UC": 0, "T": 0, "AL": 0, "TP": 0, "ALL": 0, "TOUSPUBLICS": 0, "TVY": 0,
           "TVG": 0, "PG": 10, "TVPG": 10, "M": 15, "R": 17, "TVMA": 17, "X": 18}'::jsonb
            ->> regexp_replace(upper(label), '[^A-Z0-9]', '', 'g'))::integer)
$$;

CREATE OR REPLACE FUNCTION reel_core.parse_airing(raw reel_core.raw_item, zone text)
RETURNS SETOF reel_core.parsed_airing
LANGUAGE sql STABLE AS $$
    SELECT a.*
    FROM reel_core.parse_record(raw, reel_core.airing_fields(), zone) p,
        LATERAL (SELECT coalesce(p.fault, CASE
            WHEN fields ->> 'channel_id' IS NULL THEN 'channel_id is missing'
            WHEN fields ->> 'starts_at' IS NULL THEN 'starts_at is missing'
            WHEN coalesce(nullif(btrim(fields ->> 'title'), ''), fields ->> 'item_id') IS NULL
            THEN 'title is missing' END) AS cause OFFSET 0) judged,
        jsonb_populate_record(NULL::reel_core.parsed_airing,
            jsonb_build_object('line', raw.line) || CASE WHEN cause IS NULL
                THEN fields || (
                    SELECT jsonb_build_object(
                        'min_age', max(age), 'has_unknown_label', count(*) > 0 AND max(age) IS NULL)
                    FROM jsonb_array_elements_text(nullif(fields -> 'min_age', 'null')) label,
                        reel_core.age_of_label(label) age)
                ELSE jsonb_build_object('cause', cause, 'record', raw.record) END) a
$$;
