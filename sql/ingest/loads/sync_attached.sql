-- Copies an attached table into reel_staged.
CREATE OR REPLACE FUNCTION reel_core.stage_attached(attachment reel_core.loads) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    source constant regclass := to_regclass(attachment.source);
    columns constant jsonb := attachment.options -> 'columns';
    known constant text[] := ARRAY(
        SELECT attname::text FROM pg_attribute
        WHERE attrelid = source AND attnum > 0 AND NOT attisdropped ORDER BY attnum);
    missing constant text := (
        SELECT min(reel_core.quoted(value)) FROM jsonb_each_text(columns)
        WHERE (value = ANY (known)) IS NOT TRUE);
    fields text;
    cells text;
BEGIN
    IF source IS NULL THEN
        RAISE EXCEPTION 'the attached table % is gone', attachment.source
        USING ERRCODE = 'undefined_table', HINT = format(
            'Bring it back, or give up its events: SELECT reel.undo_load(%s).', attachment.load_id);
    ELSIF missing IS NOT NULL THEN
        PERFORM reel_core.reject(
            format('%s has no column %s; it has: %s',
                attachment.source, missing, array_to_string(known, ', ')),
            'Call reel.attach with the right names.');
    END IF;

    -- JSON writes times as ISO 8601 whatever DateStyle is. No valid value is cut by left().
    SELECT string_agg(quote_ident(key), ', '), string_agg(format(
            CASE WHEN key = 'at' THEN 'nullif(left(to_jsonb(%I) #>> ''{}'', 300), '''')'
                WHEN (SELECT atttypid FROM pg_attribute WHERE attrelid = source AND attname = value)
                    = 'interval'::regtype THEN 'extract(epoch FROM %I)::text'
                ELSE 'nullif(left(%I::text, 300), '''')' END, value), ', ')
    INTO fields, cells FROM jsonb_each_text(columns);
    PERFORM reel_core.open_stage('events');
    EXECUTE format('INSERT INTO pg_temp.reel_staged (line, %s) SELECT row_number() OVER (), %s '
    'FROM %s',
    fields, cells, source);
END
$$;

-- A refresh step: makes an attachment's events equal to its table's rows, writing only the
-- difference.
CREATE OR REPLACE FUNCTION reel_core.sync_attached(this_load integer, resume_after text)
RETURNS text
LANGUAGE plpgsql SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    attachment reel_core.loads;
    rows_to_read refcursor;
    batch reel_core.parsed_event[];
    kept bigint;
BEGIN
    SELECT * INTO attachment FROM reel_core.loads
    WHERE load_id = this_load AND undone_at IS NULL FOR UPDATE;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    PERFORM reel_core.stage_attached(attachment);
    PERFORM reel_core.check_staged_events(
        coalesce(attachment.options ->> 'timezone', reel_core.setting('timezone')),
        (attachment.options ->> 'rating_max')::numeric);

    CREATE TEMP TABLE reel_parsed OF reel_core.parsed_event;
    OPEN rows_to_read FOR SELECT * FROM pg_temp.reel_staged;
    LOOP
        batch := reel_core.parse_next_events(rows_to_read, attachment.options);
        EXIT WHEN cardinality(batch) = 0;
        INSERT INTO pg_temp.reel_parsed SELECT * FROM unnest(batch);
    END LOOP;
    CLOSE rows_to_read;
    ANALYZE pg_temp.reel_parsed;

    -- What is on both sides leaves both: reel_released keeps the vanished, reel_parsed the new.
    PERFORM reel_core.list_events_to_release(this_load);
    WITH matched AS (
        DELETE FROM pg_temp.reel_parsed p
        USING pg_temp.reel_released r LEFT JOIN reel_core.items i USING (item_key)
        WHERE p.cause IS NULL AND (p.user_id, p.digest) = (r.user_id, r.digest)
            AND coalesce(p.item_id, '') = coalesce(i.item_id, '')
        RETURNING r.*
    ), still_there AS (
        DELETE FROM pg_temp.reel_released r USING matched m
        WHERE (r.user_id, r.item_key, r.digest) = (m.user_id, m.item_key, m.digest)
    )
    SELECT count(*) INTO kept FROM matched;

    IF EXISTS (SELECT FROM pg_temp.reel_released) THEN
        IF NOT EXISTS (SELECT FROM pg_temp.reel_staged) THEN
            RAISE WARNING 'the attached table % is empty now, so its events are removed',
                attachment.source
            USING ERRCODE = 'no_data_found',
                HINT = 'If it is being refilled, refresh again afterwards.';
        END IF;
        PERFORM reel_core.lock('events');
        PERFORM reel_core.release_events(this_load);
        PERFORM reel_core.drop_unused_items();
    END IF;
    DELETE FROM reel_core.refusals WHERE load_id = this_load;
    UPDATE reel_core.loads SET stored = 0, unchanged = kept, refused = 0, finished_at = now()
    WHERE load_id = this_load;

    -- All items first, and then the batches in the order of store_events, as if they were one.
    PERFORM reel_core.lock_shared('events');
    PERFORM reel_core.create_items(
        ARRAY(SELECT DISTINCT item_id FROM pg_temp.reel_parsed WHERE cause IS NULL));
    OPEN rows_to_read FOR
        SELECT p.* FROM pg_temp.reel_parsed p LEFT JOIN reel_core.items i USING (item_id)
        ORDER BY p.user_id, p.event_id, coalesce(i.item_key, 0), p.digest;
    LOOP
        batch := ARRAY(
            SELECT r FROM reel_core.fetch_rows(rows_to_read, 20000,
                NULL::reel_core.parsed_event) r);
        EXIT WHEN reel_core.count_for_load(this_load, reel_core.store_events(batch, this_load)) = 0;
    END LOOP;
    CLOSE rows_to_read;

    DROP TABLE pg_temp.reel_staged, pg_temp.reel_parsed;
    RETURN NULL;
END
$$;
