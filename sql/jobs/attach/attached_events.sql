CREATE OR REPLACE FUNCTION reel_core.events_in(
    source reel_core.sources, changes reel_core.source_change[]
) RETURNS reel_core.parsed_event[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    zone constant text := reel_core.zone_of(source);
    top constant numeric := coalesce(source.rating_max, 5);
    records constant reel_core.raw_event[] := ARRAY(
        SELECT jsonb_populate_record(
            NULL::reel_core.raw_event, record || jsonb_build_object('line', line))
        FROM unnest(changes) WHERE sort <> 'gone');
BEGIN
    RETURN ARRAY(SELECT p FROM reel_core.parse_events(records, zone, top, true) p);
END
$$;

-- Gives up the events of the `old` rows, but for those that a new row, or any other, gives too.
CREATE OR REPLACE FUNCTION reel_core.release_replaced(
    source reel_core.sources, old reel_core.source_rows[], events reel_core.parsed_event[],
    patience interval
) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    released reel_core.event_key[];
BEGIN
    IF old = '{}' THEN
        RETURN;
    END IF;
    WITH lost AS MATERIALIZED (
        SELECT subject, item_key, digest FROM unnest(old) WHERE NOT is_refused
        EXCEPT
        SELECT user_id, coalesce((SELECT item_key FROM reel_core.items WHERE item_id = e.item_id),
            CASE WHEN item_id IS NULL THEN 0 END), digest
        FROM unnest(events) e WHERE cause IS NULL
    ), others AS (
        SELECT subject, r.* FROM (SELECT DISTINCT subject FROM lost) users, LATERAL (
            SELECT item_key, digest FROM reel_core.source_rows
            WHERE load_id = source.load_id AND subject = users.subject OFFSET 0) r
        EXCEPT ALL
        SELECT subject, item_key, digest FROM unnest(old)
    )
    SELECT array_agg(key::reel_core.event_key) INTO released
    FROM (TABLE lost EXCEPT TABLE others) key;
    PERFORM reel_core.release_events(source.load_id, released, patience) WHERE released IS NOT NULL;
END
$$;
