-- Writing a source's changes, and noting in source_rows what has been taken from each row.

CREATE OR REPLACE FUNCTION reel_core.taken_rows(this_load integer, id text, key bigint)
RETURNS TABLE (place tid, fingerprint bigint) LANGUAGE sql STABLE AS $$
    SELECT ctid, fingerprint FROM reel_core.source_rows
    WHERE load_id = this_load AND subject IN (id, '') AND row_key = key
$$;

-- The changes have all rows of each of their keys, and replace those that were taken before.
CREATE OR REPLACE FUNCTION reel_core.apply_changes(
    source reel_core.sources, changes reel_core.source_change[], how text
) RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off
SET work_mem = '64MB' AS $$
DECLARE
    zone constant text := reel_core.zone_of(source);
    old reel_core.source_rows[];
    events reel_core.parsed_event[];
    new_records bigint;
BEGIN
    changes := reel_core.without_vain_retries(source, changes);
    IF source.held IS NOT NULL THEN
        changes := ARRAY(SELECT c FROM unnest(changes) c WHERE sort <> 'changed'
            OR row_key NOT IN (SELECT unnest(reel_core.unreadable_keys(source, changes))));
    END IF;
    IF changes = '{}' THEN
        RETURN;
    ELSIF source.records = 'guide' THEN
        changes := reel_core.with_later_airings(source, changes);
    END IF;
    old := ARRAY(SELECT r FROM reel_core.source_rows r
        WHERE ctid = ANY (reel_core.places_of(source, changes)));

    CASE source.records
    WHEN 'events' THEN
        events := reel_core.events_in(source, changes);
        PERFORM reel_core.release_replaced(source, old, events,
            CASE how WHEN 'tick' THEN '0.5 seconds' ELSE '10 minutes' END::interval);
        new_records := (reel_core.store_events(events, source.load_id)).stored;
    WHEN 'items' THEN
        new_records := (reel_core.store_items(
            reel_core.records_in(changes), zone, source.load_id)).stored;
    WHEN 'households' THEN
        new_records := (reel_core.store_households(
            reel_core.changed_settings(old, changes), source.load_id)).stored;
    WHEN 'channels' THEN
        new_records := (reel_core.store_channels(
            reel_core.records_in(changes), source.load_id)).stored;
    WHEN 'guide' THEN
        new_records := reel_core.replace_airings(source, old, changes);
    END CASE;
    -- Only now, under the users' locks, so that an erasure comes wholly before or after.
    PERFORM reel_core.note_taken(source, changes, events, new_records);
    PERFORM reel_core.remove_gone(source, old) WHERE source.records NOT IN ('events', 'guide');
END
$$;

CREATE OR REPLACE FUNCTION reel_core.places_of(
    source reel_core.sources, changes reel_core.source_change[]
) RETURNS tid[] LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
BEGIN
    RETURN ARRAY(
        SELECT place
        FROM (SELECT DISTINCT subject, row_key FROM unnest(changes) WHERE sort <> 'new') keys,
            LATERAL (SELECT * FROM reel_core.taken_rows(source.load_id, subject, row_key)
                     OFFSET 0) taken);
END
$$;

-- An item, household or channel is one row. Two that differ would overwrite each other by chance.
CREATE OR REPLACE FUNCTION reel_core.records_in(changes reel_core.source_change[])
RETURNS reel_core.raw_item[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT (line, record, CASE WHEN subject <> ''
                AND min(fingerprint) OVER same_id <> max(fingerprint) OVER same_id
            THEN format('its id is in %s rows that differ; gather them in one, with array_agg',
                count(*) OVER same_id) END)::reel_core.raw_item
        FROM unnest(changes) WHERE sort <> 'gone' WINDOW same_id AS (PARTITION BY row_key))
$$;

-- A source writes only those of a household's settings that it has changed, so that it never lifts
-- a limit which the viewer has set.
CREATE OR REPLACE FUNCTION reel_core.changed_settings(
    old reel_core.source_rows[], changes reel_core.source_change[]
) RETURNS reel_core.raw_item[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY(
        SELECT (line, (
            SELECT jsonb_object_agg(key, value) FROM jsonb_each(r.record)
            WHERE key = 'user_id' OR value <> coalesce(was -> key, 'null') OR was_refused),
            fault)::reel_core.raw_item
        FROM unnest(reel_core.records_in(changes)) r JOIN unnest(changes) c USING (line)
        LEFT JOIN (
            SELECT DISTINCT ON (row_key) row_key, record AS was, is_refused AS was_refused
            FROM unnest(old) WHERE record IS NOT NULL) o USING (row_key))
$$;

-- Leaves out the refused rows that would only be refused again.
CREATE OR REPLACE FUNCTION reel_core.without_vain_retries(
    source reel_core.sources, changes reel_core.source_change[]
) RETURNS reel_core.source_change[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    retried constant reel_core.source_change[] :=
        ARRAY(SELECT c FROM unnest(changes) c WHERE sort = 'retried');
    passing bigint[];
BEGIN
    IF retried = '{}' THEN
        RETURN changes;
    ELSIF source.records = 'events' THEN
        SELECT array_agg(line) INTO passing FROM unnest(
            reel_core.screen_events(reel_core.events_in(source, retried), source.load_id))
        WHERE cause IS NULL;
    ELSE
        SELECT array_agg(line) INTO passing
        FROM reel_core.parse_households(reel_core.records_in(retried)) WHERE cause IS NULL;
    END IF;
    RETURN ARRAY(
        SELECT c FROM unnest(changes) c WHERE sort <> 'retried' OR row_key IN (
            SELECT row_key FROM unnest(retried) WHERE line IN (SELECT unnest(passing))));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.note_taken(
    source reel_core.sources, changes reel_core.source_change[], events reel_core.parsed_event[],
    new_records bigint
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    zone constant text := reel_core.zone_of(source);
    is_guide constant boolean := source.records = 'guide';
    places constant tid[] := reel_core.places_of(source, changes);
    dropped bigint;
    dropped_refusals bigint[];
    added record;
    total bigint;
BEGIN
    WITH deleted AS (DELETE FROM reel_core.source_rows WHERE ctid = ANY (places) RETURNING *)
    SELECT count(*), coalesce(array_agg(row_key) FILTER (WHERE is_refused), '{}')
    INTO dropped, dropped_refusals FROM deleted;
    DELETE FROM reel_core.refusals
    WHERE load_id = source.load_id AND row_key = ANY (dropped_refusals);

    WITH refused AS (
        UPDATE reel_core.refusals r SET row_key = c.row_key FROM unnest(changes) c
        WHERE r.load_id = source.load_id AND r.row_key IS NULL AND r.line = c.line
        RETURNING r.line, r.record IS NULL AS is_nameless
    ), taken AS (
        INSERT INTO reel_core.source_rows
        SELECT row_key, fingerprint,
            CASE WHEN is_guide THEN reel_core.to_time(c.record ->> 'starts_at', zone)
                WHEN is_nameless IS NULL THEN e.at END,
            source.load_id, CASE WHEN is_nameless IS NULL AND e.line IS NOT NULL
                THEN coalesce(i.item_key, 0) END,
            is_nameless IS NOT NULL, CASE WHEN is_nameless THEN '' ELSE subject END,
            CASE WHEN is_nameless IS NULL THEN digest END,
            CASE WHEN source.records <> 'events' AND is_nameless IS NOT TRUE THEN c.record END
        FROM unnest(changes) c LEFT JOIN refused USING (line)
        LEFT JOIN unnest(events) e ON e.line = c.line
        LEFT JOIN reel_core.items i ON i.item_id = e.item_id
        WHERE sort <> 'gone' ORDER BY subject, row_key
        RETURNING is_refused
    )
    SELECT count(*) AS taken, count(*) FILTER (WHERE is_refused) AS refused INTO added FROM taken;

    UPDATE reel_core.sources SET row_count = row_count + added.taken - dropped
    WHERE load_id = source.load_id RETURNING row_count INTO total;
    added.refused := added.refused - cardinality(dropped_refusals);
    UPDATE reel_core.loads
    SET stored = stored + new_records, refused = refused + added.refused,
        unchanged = greatest(0, total - stored - new_records - refused - added.refused)
    WHERE load_id = source.load_id;
END
$$;

-- A household loses the settings that this source gave it. An item or a channel leaves the lists,
-- unless another source has it. So does an item whose row is now refused: its limits are unknown.
CREATE OR REPLACE FUNCTION reel_core.remove_gone(
    source reel_core.sources, old reel_core.source_rows[]
) RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    is_item constant boolean := source.records = 'items';
    holders constant integer[] := ARRAY(
        SELECT load_id FROM reel_core.sources
        WHERE records = source.records AND (records <> 'households' OR load_id = source.load_id));
    gone constant text[] := ARRAY(
        SELECT DISTINCT subject FROM unnest(old) o
        WHERE NOT (is_item AND is_refused) AND (
            SELECT true FROM reel_core.source_rows r
            WHERE load_id = ANY (holders) AND r.subject = o.subject
                AND NOT (is_item AND r.is_refused) LIMIT 1) IS NULL);
BEGIN
    IF gone = '{}' THEN
        RETURN;
    ELSIF is_item THEN
        PERFORM reel_core.remove_items(gone);
    ELSIF source.records = 'channels' THEN
        UPDATE reel_core.channels SET removed_at = now() WHERE channel_id = ANY (gone);
    ELSE
        PERFORM reel_core.clear_households(array_agg(subject), given)
        FROM unnest(old), LATERAL (
            SELECT ARRAY(SELECT jsonb_object_keys(jsonb_strip_nulls(record))) AS given) settings
        WHERE subject IN (SELECT unnest(gone)) GROUP BY given;
    END IF;
END
$$;
