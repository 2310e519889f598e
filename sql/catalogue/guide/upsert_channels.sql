-- Each field of a channel, and the shape of its value.
CREATE OR REPLACE FUNCTION reel_core.channel_fields() RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT '{"channel_id": "id", "name": "text", "packages": "list", "min_age": "integer",
        "simulcast_of": "id"}'::jsonb
$$;

CREATE OR REPLACE FUNCTION reel_core.store_channels(records reel_core.raw_item[], this_load integer)
RETURNS reel.receipt LANGUAGE plpgsql AS $$
DECLARE
    given record;
    refused reel_core.refusal[] := ARRAY[]::reel_core.refusal[];
    stored bigint := 0;
BEGIN
    PERFORM reel_core.lock('catalogue');
    FOR given IN
        SELECT raw.line, raw.record, fields,
            coalesce(p.fault, CASE WHEN fields ->> 'channel_id' IS NULL
                THEN 'channel_id is missing' END) AS cause
        FROM unnest(records) raw, reel_core.parse_record(raw, reel_core.channel_fields(), NULL) p
        ORDER BY raw.line
    LOOP
        IF given.cause IS NOT NULL THEN
            refused := refused || (given.line, given.cause, given.record)::reel_core.refusal;
            CONTINUE;
        END IF;
        INSERT INTO reel_core.channels AS c
        SELECT * FROM jsonb_populate_record(
            (SELECT c FROM reel_core.channels c WHERE channel_id = given.fields ->> 'channel_id'),
            given.fields || '{"removed_at": null}')
        ON CONFLICT (channel_id) DO UPDATE
        SET name = excluded.name, packages = excluded.packages, min_age = excluded.min_age,
            simulcast_of = excluded.simulcast_of, removed_at = NULL
        WHERE c IS DISTINCT FROM excluded;
        stored := stored + FOUND::integer;
    END LOOP;
    RETURN reel_core.issue_receipt(this_load, 'channel', cardinality(records), stored, refused);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.upsert_json_channels(channels jsonb, faults jsonb)
RETURNS reel.receipt LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT reel_core.store_channels(reel_core.raw_records(channels, faults, 'channels'), 0)
$$;

CREATE OR REPLACE FUNCTION reel.upsert_channels(channels jsonb) RETURNS reel.receipt
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT reel_core.upsert_json_channels(channels, '{}')
$$;
COMMENT ON FUNCTION reel.upsert_channels IS
    'Add or update a JSON array of channels: channel_id, name, packages, min_age (for airings '
    'that have none) and simulcast_of. Only the named fields change, and a null clears one.';

-- The same text for a channel and its simulcasts: the name, less a final HD, +1 or the like.
CREATE OR REPLACE FUNCTION reel_core.channel_family(channel reel_core.channels) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT regexp_replace(
        lower(coalesce(
            (SELECT name FROM reel_core.channels WHERE channel_id = channel.simulcast_of),
            channel.simulcast_of, channel.name, channel.channel_id)),
        '(?<=.)(?:[ ._(-]*(?:[fu]?hd|sd|4k|(?:[+]|plus) ?(?:1|2|24) ?h?)[)]?)+$| ', '', 'g')
$$;
