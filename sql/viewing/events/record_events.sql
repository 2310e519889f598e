-- `faults` maps the position of each record that a client could not pass on to the cause.
CREATE OR REPLACE FUNCTION reel_core.record_json_events(events jsonb, faults jsonb)
RETURNS reel.receipt
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    zone constant text := reel_core.setting('timezone');
    records reel_core.raw_event[];
BEGIN
    PERFORM reel_core.check_batch(events, 'events');
    records := ARRAY(
        SELECT (
            line, nullif(e ->> 'user_id', ''), nullif(e ->> 'item_id', ''),
            nullif(e ->> 'channel_id', ''), nullif(e ->> 'type', ''), nullif(e ->> 'at', ''),
            nullif(e ->> 'seconds', ''), nullif(e ->> 'position', ''), nullif(e ->> 'rating', ''),
            nullif(e ->> 'playback_id', ''), nullif(e ->> 'event_id', ''),
            nullif(e ->> 'request_id', ''), nullif(e ->> 'origin', ''),
            coalesce(
                faults ->> line::text,
                reel_core.record_fault(e, reel_core.event_fields()),
                (SELECT min(key) || ' must be text or a number' FROM jsonb_each(e)
                 WHERE jsonb_typeof(value) IN ('object', 'array', 'boolean'))),
            e, nullif(e ->> 'minutes', ''), nullif(e ->> 'ended_at', '')
        )::reel_core.raw_event
        FROM jsonb_array_elements(events) WITH ORDINALITY AS sent (e, line));
    RETURN reel_core.store_events(
        ARRAY(SELECT p FROM reel_core.parse_events(records, zone, 5, false) p), 0);
END
$$;

CREATE OR REPLACE FUNCTION reel.record_events(events jsonb) RETURNS reel.receipt
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT reel_core.record_json_events(events, '{}')
$$;
COMMENT ON FUNCTION reel.record_events IS
    'Record a JSON array of up to 10000 events; they count from the next list on. Sending one '
    'again changes nothing. Bad ones are reported and kept in reel.refusals; the rest are stored.';

-- The way of every event into the database. Items come before events, in every batch alike.
CREATE OR REPLACE FUNCTION reel_core.store_events(batch reel_core.parsed_event[], this_load integer)
RETURNS reel.receipt
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET work_mem = '64MB' AS $$
DECLARE
    refused reel_core.refusal[];
    item_ids text[];
    likely_new boolean;
    stored bigint;
BEGIN
    PERFORM reel_core.hold_load(this_load);
    PERFORM reel_core.lock_shared('events');
    PERFORM reel_core.lock_users(ARRAY(
        SELECT unnest(coalesce(nullif(ARRAY[user_id], '{NULL}'), reel_core.user_ids_in(unread)))
        FROM (SELECT DISTINCT user_id, CASE WHEN user_id IS NULL THEN record END AS unread
              FROM unnest(batch)) senders));
    batch := reel_core.screen_events(batch, this_load);
    SELECT coalesce(array_agg((line, cause, record)::reel_core.refusal)
            FILTER (WHERE cause IS NOT NULL), '{}'),
        array_agg(item_id) FILTER (WHERE cause IS NULL)
    INTO refused, item_ids FROM unnest(batch);
    PERFORM reel_core.create_items(item_ids);
    IF cardinality(batch) > 10000 THEN
        likely_new := (SELECT unchanged = 0 FROM reel_core.loads WHERE load_id = this_load);
    END IF;
    stored := reel_core.append_events(batch, this_load, likely_new);
    IF stored + cardinality(refused) < cardinality(batch) THEN
        refused := refused || reel_core.settle_repeats(batch, this_load);
    END IF;
    RETURN reel_core.issue_receipt(this_load, 'event', cardinality(batch), stored, refused);
END
$$;
