-- The steps of `pgreel load`, once it has filled reel_staged. Each is its own transaction, so a
-- long load never keeps other writers waiting.

-- Checks the stage, opens the cursor reel_stage over it, and returns the new load's id.
CREATE OR REPLACE FUNCTION reel_core.begin_load(kind text, source text, options jsonb)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    zone constant text := coalesce(options ->> 'timezone', reel_core.setting('timezone'));
    reading constant jsonb := jsonb_strip_nulls(options || jsonb_build_object('timezone', zone));
    misread integer[] := ARRAY[]::integer[];
    new_load integer;
BEGIN
    IF kind = 'events' THEN
        PERFORM reel_core.check_staged_events(zone, (options ->> 'rating_max')::numeric);
        misread := reel_core.undo_other_readings(reading);
    END IF;
    -- In order of user, each user's events lie together on disk.
    EXECUTE 'DECLARE reel_stage NO SCROLL CURSOR WITH HOLD FOR SELECT * FROM pg_temp.reel_staged '
        || CASE kind WHEN 'events' THEN 'ORDER BY user_id, line' ELSE 'ORDER BY line' END;
    INSERT INTO reel_core.loads (kind, source, options)
    VALUES (kind, source, reading - 'starts' || jsonb_build_object('replaced', misread))
    RETURNING load_id INTO new_load;
    RETURN new_load;
END
$$;

-- The same file of events, read in another way, is a correction: beside the first reading, its
-- events would count twice. So is a file that has grown since, but there --set and --translate
-- are not compared: they may tell one person's diary from the next. Returns the loads undone.
CREATE OR REPLACE FUNCTION reel_core.undo_other_readings(reading jsonb) RETURNS integer[]
LANGUAGE plpgsql AS $$
DECLARE
    misread constant integer[] := ARRAY(
        SELECT load_id FROM reel_core.loads l,
            array_cat('{replaced, sha256, bytes, starts}'::text[],
                CASE WHEN l.options -> 'sha256' <> reading -> 'sha256'
                    THEN '{constants, translations, choices}'::text[] END) uncompared
        WHERE l.kind = 'events' AND l.undone_at IS NULL
            AND reading -> 'starts' ? (l.options ->> 'sha256')
            AND l.options ->> 'reading' IS NOT DISTINCT FROM reading ->> 'reading'
            AND jsonb_strip_nulls(l.options) - uncompared <> reading - uncompared
        ORDER BY load_id);
    at_stake constant integer := (
        SELECT max(load_id) FROM reel_core.loads
        WHERE load_id = ANY (misread) AND stored + unchanged > 0);
BEGIN
    IF at_stake IS NOT NULL THEN
        PERFORM reel_core.reject(
            format('with these options all records seem to be refused, such as line %s: %s',
                min(line), (array_agg(cause ORDER BY line))[1]),
            format('Nothing was stored, and load %s of the same file stays.', at_stake))
        FROM reel_core.sample_events(reading) HAVING count(cause) = count(*) AND count(*) > 0;
    END IF;
    PERFORM reel.undo_load(load_id) FROM unnest(misread) load_id;
    RETURN misread;
END
$$;

-- Stores the next batch, and returns its size. Zero means that the load is complete.
CREATE OR REPLACE FUNCTION reel_core.continue_load(this_load integer) RETURNS bigint
LANGUAGE plpgsql SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    load reel_core.loads;
    records reel_core.raw_item[];
    receipt reel.receipt;
BEGIN
    SELECT * INTO STRICT load FROM reel_core.loads WHERE load_id = this_load;
    IF load.kind = 'events' THEN
        receipt := reel_core.store_events(
            reel_core.parse_next_events('reel_stage', load.options), this_load);
    ELSE
        records := ARRAY(
            SELECT r FROM reel_core.fetch_rows('reel_stage', 1000, NULL::reel_core.raw_item) r);
        receipt := CASE load.kind WHEN 'households'
            THEN reel_core.store_households(records, this_load)
            ELSE reel_core.store_items(records, load.options ->> 'timezone', this_load) END;
    END IF;

    IF reel_core.count_for_load(this_load, receipt) = 0 THEN
        EXECUTE 'CLOSE reel_stage; DROP TABLE pg_temp.reel_staged';
        UPDATE reel_core.loads SET finished_at = now() WHERE load_id = this_load;
    END IF;
    RETURN receipt.stored + receipt.unchanged + receipt.refused;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.parse_next_events(stage refcursor, options jsonb)
RETURNS reel_core.parsed_event[] LANGUAGE plpgsql SET work_mem = '64MB' AS $$
DECLARE
    records constant reel_core.raw_event[] :=
        ARRAY(SELECT r FROM reel_core.fetch_rows(stage, 20000, NULL::reel_core.raw_event) r);
    zone constant text := coalesce(options ->> 'timezone', reel_core.setting('timezone'));
    rating_max constant numeric := coalesce((options ->> 'rating_max')::numeric, 5);
BEGIN
    RETURN ARRAY(SELECT p FROM reel_core.parse_events(records, zone, rating_max, true) p);
END
$$;

-- Adds a batch to its load's totals, and returns the batch's size.
CREATE OR REPLACE FUNCTION reel_core.count_for_load(this_load integer, receipt reel.receipt)
RETURNS bigint LANGUAGE sql AS $$
    UPDATE reel_core.loads
    SET stored = stored + receipt.stored, unchanged = unchanged + receipt.unchanged,
        refused = refused + receipt.refused
    WHERE load_id = this_load
    RETURNING receipt.stored + receipt.unchanged + receipt.refused
$$;
