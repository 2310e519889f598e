-- A file can be valid and still mean something else. These show how reel_staged is understood, and
-- say where that is implausible. They read a sample, so their cost does not grow with the file.

-- The percentage of the stage that makes about 30 pages, which is some thousands of events.
CREATE OR REPLACE FUNCTION reel_core.sample_percent() RETURNS float8
LANGUAGE plpgsql AS $$
BEGIN
    RETURN 100 * 30 / greatest(30,
        pg_relation_size('pg_temp.reel_staged') / current_setting('block_size')::float8);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.sample_events(options jsonb)
RETURNS SETOF reel_core.parsed_event LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    percent constant float8 := reel_core.sample_percent();
    stage refcursor;
BEGIN
    OPEN stage FOR SELECT * FROM pg_temp.reel_staged TABLESAMPLE SYSTEM (percent) REPEATABLE (0);
    RETURN QUERY SELECT * FROM unnest(reel_core.parse_next_events(stage, options));
    CLOSE stage;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.doubts_on_events(events reel_core.parsed_event[])
RETURNS text[] LANGUAGE sql STABLE AS $$
    WITH sittings AS (
        SELECT max(seconds) AS seconds, min(i.runtime_minutes) AS runtime, min(i.kind) AS kind
        FROM unnest(events) e LEFT JOIN reel_core.items i USING (item_id)
        WHERE seconds > 0 AND type IN ('play', 'live')
        GROUP BY user_id, item_id, coalesce(playback_id, line::text)
    ), lengths AS (
        SELECT count(*) AS timed, count(*) FILTER (WHERE seconds > 6 * 3600) AS endless,
            count(*) - count(reel_core.watch_rating(seconds / 60::float8, runtime, kind)) AS zaps
        FROM sittings
    ), named AS (
        SELECT count(*) AS named, count(*) FILTER (WHERE catalogued) AS known
        FROM unnest(events) e LEFT JOIN reel_core.items i USING (item_id) WHERE item_id IS NOT NULL
    )
    SELECT array_remove(ARRAY[
        CASE WHEN timed > 1 AND zaps >= 0.9 * timed
            THEN 'Nearly every play is a zap, too short to give a rating. If the file has minutes '
                'in place of seconds, load it again with --map COLUMN=minutes.' END,
        CASE WHEN endless * 2 > timed
            THEN 'Most plays last over six hours. Are those milliseconds in place of seconds?' END,
        CASE WHEN known * 10 < named AND EXISTS (SELECT FROM reel_core.items WHERE catalogued)
            THEN 'Hardly any of these items are in the catalogue, and no list shows the others. '
                'Is item_id the right column, and are its ids written as in the catalogue?' END
    ], NULL)
    FROM lengths, named
$$;

CREATE OR REPLACE FUNCTION reel_core.doubts_on_items(items reel_core.parsed_item[]) RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT array_remove(ARRAY[
        CASE WHEN count(*) FILTER (WHERE minutes > 600) * 2 > count(minutes)
            THEN 'Most runtimes are over ten hours. Are those seconds in place of minutes?' END,
        CASE WHEN count(DISTINCT item_id) * 2 < count(*)
            THEN 'Most records repeat an item_id, and of each field only the last value is kept. '
                'Is item_id the right column?' END,
        CASE WHEN count(genre) >= 20
            AND count(*) FILTER (WHERE length(genre) > 25) * 4 > count(genre)
            THEN 'Many genres are so long that each may be a whole list. If so, load the file '
                'again with --list-separator.' END
    ], NULL)
    FROM unnest(items), LATERAL (
        SELECT (fields ->> 'runtime_minutes')::float8 AS minutes, fields -> 'genres' ->> 0 AS genre
    ) shown
$$;

CREATE OR REPLACE FUNCTION reel_core.review_stage(
    kind text, options jsonb, OUT samples jsonb, OUT warnings text[]
) LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    zone constant text := coalesce(options ->> 'timezone', reel_core.setting('timezone'));
    percent constant float8 := reel_core.sample_percent();
    events reel_core.parsed_event[];
    records reel_core.raw_item[];
    items reel_core.parsed_item[];
    understood jsonb[];
BEGIN
    IF kind = 'events' THEN
        events := ARRAY(SELECT e FROM reel_core.sample_events(options) e WHERE cause IS NULL);
        understood := ARRAY(SELECT to_jsonb(e) - 'digest' FROM unnest(events[:3]) e);
        warnings := reel_core.doubts_on_events(events);
    ELSE
        records := ARRAY(SELECT ROW(s.*)::reel_core.raw_item
            FROM pg_temp.reel_staged s TABLESAMPLE SYSTEM (percent) REPEATABLE (0));
    END IF;
    IF kind = 'items' THEN
        items := ARRAY(SELECT i FROM reel_core.parse_items(records, zone) i WHERE cause IS NULL);
        understood := ARRAY(
            SELECT fields || jsonb_build_object('line', line, 'item_id', item_id, 'min_age',
                coalesce(reel_core.age_of_labels(reel_core.labels_in(fields)),
                    (fields ->> 'min_age')::integer))
            FROM unnest(items[:3]));
        warnings := reel_core.doubts_on_items(items);
    ELSIF kind = 'households' THEN
        understood := ARRAY(
            SELECT fields || jsonb_build_object('line', line, 'user_id', user_id)
            FROM reel_core.parse_households(records) WHERE cause IS NULL LIMIT 3);
        warnings := '{}';
    ELSIF kind = 'guide' THEN
        understood := ARRAY(
            SELECT to_jsonb(a) || jsonb_build_object('min_age', reel_core.age_of_labels(age_labels))
            FROM unnest(records) raw, reel_core.parse_airing(raw, NULL, zone) a
            WHERE a.cause IS NULL LIMIT 3);
        warnings := '{}';
    END IF;
    samples := jsonb_strip_nulls(to_jsonb(understood));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.unknown_labels_of_load(this_load integer) RETURNS text[]
LANGUAGE sql STABLE AS $$
    SELECT reel_core.unknown_among(ARRAY(
        SELECT DISTINCT unnest(age_labels)
        FROM reel_core.item_namings, reel_core.keys_in(item_keys) item_key
        JOIN reel_core.items USING (item_key)
        WHERE load_id = this_load AND 'age_labels' = ANY (named)))
$$;
