-- Each field of an airing, and the shape of its value.
CREATE OR REPLACE FUNCTION reel_core.airing_fields() RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT '{
        "channel_id": "id", "starts_at": "time", "ends_at": "time", "item_id": "id",
        "programme_id": "id", "title": "text", "subtitle": "text", "synopsis": "text",
        "language": "text", "country": "text", "genres": "list", "actors": "list",
        "directors": "list", "producers": "list", "languages": "list", "year": "integer",
        "season": "integer", "episode": "integer", "part": "integer", "runtime_minutes": "minutes",
        "min_age": "list", "show_id": "id", "clump": "integer"}'::jsonb
$$;

-- A refused record keeps its channel and start, where those can be read.
CREATE OR REPLACE FUNCTION reel_core.parse_airing(raw reel_core.raw_item, place bigint, zone text)
RETURNS SETOF reel_core.parsed_airing LANGUAGE sql STABLE AS $$
    SELECT a.*
    FROM reel_core.parse_record(raw, reel_core.airing_fields(), zone) p,
        LATERAL (SELECT coalesce(p.fault, CASE
            WHEN fields ->> 'channel_id' IS NULL THEN 'channel_id is missing'
            WHEN fields ->> 'starts_at' IS NULL THEN 'starts_at is missing'
            WHEN coalesce(nullif(btrim(fields ->> 'title'), ''), fields ->> 'item_id') IS NULL
            THEN 'title is missing' END) AS cause) judged,
        jsonb_populate_record(NULL::reel_core.parsed_airing,
            jsonb_build_object('place', place, 'line', raw.line) || CASE WHEN cause IS NULL
                THEN fields || jsonb_build_object('age_labels', fields -> 'min_age')
                ELSE jsonb_build_object('cause', cause, 'record', raw.record,
                    'channel_id', fields -> 'channel_id', 'starts_at', fields -> 'starts_at') END) a
$$;

-- Makes the temporary table reel_given from reel_staged. A statement holds on to some memory for
-- each row that it has parsed, so each takes only a range of pages.
CREATE OR REPLACE FUNCTION reel_core.parse_staged_airings(zone text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    pages constant integer :=
        pg_relation_size('pg_temp.reel_staged') / current_setting('block_size')::integer;
    done bigint := 0;
    parsed bigint;
BEGIN
    CREATE TEMP TABLE reel_given OF reel_core.parsed_airing;
    FOR page IN 0..pages BY 100 LOOP
        INSERT INTO pg_temp.reel_given
        SELECT a.*
        FROM (SELECT ROW(s.*)::reel_core.raw_item AS raw, done + row_number() OVER () AS place
              FROM pg_temp.reel_staged s
              WHERE ctid >= format('(%s,0)', page)::tid AND ctid < format('(%s,0)', page + 100)::tid
        ) staged, reel_core.parse_airing(raw, staged.place, zone) a;
        GET DIAGNOSTICS parsed = ROW_COUNT;
        done := done + parsed;
    END LOOP;
    ANALYZE pg_temp.reel_given (place, cause, channel_id, starts_at);
END
$$;
