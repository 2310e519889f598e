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
            CASE WHEN key IN ('at', 'ended_at')
                THEN 'nullif(left(to_jsonb(%I) #>> ''{}'', 300), '''')'
                WHEN (SELECT atttypid FROM pg_attribute WHERE attrelid = source AND attname = value)
                    = 'interval'::regtype
                THEN CASE key WHEN 'minutes' THEN '(extract(epoch FROM %I) / 60)::text'
                    ELSE 'extract(epoch FROM %I)::text' END
                ELSE 'nullif(left(%I::text, 300), '''')' END, value), ', ')
    INTO fields, cells FROM jsonb_each_text(columns);
    PERFORM reel_core.open_stage('events');
    EXECUTE format(
        'INSERT INTO pg_temp.reel_staged (line, %s) SELECT row_number() OVER (), %s FROM %s',
        fields, cells, source);
END
$$;

-- Reads an attached table, and leaves what is new in reel_parsed, and what has vanished in
-- reel_released. Returns the time of this reading.
CREATE OR REPLACE FUNCTION reel_core.compare_attached(attachment reel_core.loads)
RETURNS timestamptz LANGUAGE plpgsql SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    read_at constant timestamptz := clock_timestamp();
    rows_to_read refcursor;
    batch reel_core.parsed_event[];
    kept bigint;
BEGIN
    PERFORM reel_core.stage_attached(attachment);
    PERFORM reel_core.check_staged_events(
        coalesce(attachment.options ->> 'timezone', reel_core.setting('timezone')),
        (attachment.options ->> 'rating_max')::numeric);

    IF to_regclass('pg_temp.reel_parsed') IS NOT NULL THEN  -- of a run that failed
        DROP TABLE pg_temp.reel_parsed;
    END IF;
    CREATE TEMP TABLE reel_parsed OF reel_core.parsed_event;
    OPEN rows_to_read FOR SELECT * FROM pg_temp.reel_staged;
    LOOP
        batch := reel_core.parse_next_events(rows_to_read, attachment.options);
        EXIT WHEN cardinality(batch) = 0;
        INSERT INTO pg_temp.reel_parsed SELECT * FROM unnest(batch);
    END LOOP;
    CLOSE rows_to_read;
    ANALYZE pg_temp.reel_parsed;

    -- What is on both sides leaves both.
    PERFORM reel_core.list_events_to_release(attachment.load_id);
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
    IF EXISTS (SELECT FROM pg_temp.reel_released) AND NOT EXISTS (SELECT FROM pg_temp.reel_staged)
    THEN
        RAISE WARNING 'the attached table % is empty now, so its events are removed',
            attachment.source
        USING ERRCODE = 'no_data_found',
            HINT = 'If it is being refilled, refresh again afterwards.';
    END IF;
    DROP TABLE pg_temp.reel_staged;
    CREATE INDEX ON pg_temp.reel_parsed (user_id);
    CREATE INDEX ON pg_temp.reel_released (user_id);

    DELETE FROM reel_core.refusals WHERE load_id = attachment.load_id;
    UPDATE reel_core.loads SET stored = 0, unchanged = kept, refused = 0, finished_at = read_at
    WHERE load_id = attachment.load_id;
    -- All items first, as store_events would take them if it were one batch.
    PERFORM reel_core.lock_shared('events');
    PERFORM reel_core.create_items(
        ARRAY(SELECT DISTINCT item_id FROM pg_temp.reel_parsed WHERE cause IS NULL));
    PERFORM reel_core.count_for_load(attachment.load_id,
        reel_core.store_events(array_agg(p::reel_core.parsed_event), attachment.load_id))
    FROM pg_temp.reel_parsed p WHERE user_id IS NULL GROUP BY line / 20000;
    RETURN read_at;
END
$$;

-- Writes that difference for the next users, and returns the last of them, or null at the end.
-- Those who lose an event are few at a time, since their writers wait for the commit.
CREATE OR REPLACE FUNCTION reel_core.apply_attached(this_load integer, after_user text) RETURNS text
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    last_user constant text COLLATE "C" := coalesce(
        least(
            (SELECT user_id FROM pg_temp.reel_released WHERE user_id > after_user
             ORDER BY user_id OFFSET 1000 LIMIT 1),
            (SELECT user_id FROM pg_temp.reel_parsed WHERE user_id > after_user
             ORDER BY user_id OFFSET 5000 LIMIT 1)),
        greatest(
            (SELECT max(user_id) FROM pg_temp.reel_released WHERE user_id > after_user),
            (SELECT max(user_id) FROM pg_temp.reel_parsed WHERE user_id > after_user)));
BEGIN
    IF last_user IS NOT NULL THEN
        PERFORM reel_core.release_events(this_load, after_user, last_user);
        PERFORM reel_core.count_for_load(this_load, reel_core.store_events(ARRAY(
            SELECT p::reel_core.parsed_event FROM pg_temp.reel_parsed p
            WHERE user_id > after_user AND user_id <= last_user), this_load));
    END IF;
    RETURN last_user;
END
$$;

-- A refresh step: makes an attachment's events equal to its table's rows. It resumes with the time
-- of its reading, and the last user that is done.
CREATE OR REPLACE FUNCTION reel_core.sync_attached(this_load integer, resume_after text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    attachment reel_core.loads;
    read_at timestamptz := (resume_after::jsonb ->> 'read_at')::timestamptz;
    last_user text := coalesce(resume_after::jsonb ->> 'last_user', '');
BEGIN
    SELECT * INTO attachment FROM reel_core.loads
    WHERE load_id = this_load AND undone_at IS NULL FOR UPDATE;
    IF NOT FOUND OR attachment.finished_at <> read_at THEN
        RETURN NULL;  -- it has been detached, or read again, since
    ELSIF resume_after IS NULL THEN
        read_at := reel_core.compare_attached(attachment);
    ELSE
        last_user := reel_core.apply_attached(this_load, last_user);
    END IF;
    IF last_user IS NOT NULL THEN
        RETURN jsonb_build_object('read_at', read_at, 'last_user', last_user)::text;
    END IF;
    PERFORM reel_core.drop_unused_items() WHERE EXISTS (SELECT FROM pg_temp.reel_released);
    DROP TABLE pg_temp.reel_parsed, pg_temp.reel_released;
    RETURN NULL;
END
$$;
