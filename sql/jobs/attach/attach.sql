CREATE OR REPLACE FUNCTION reel.attach(
    source regclass, columns jsonb DEFAULT NULL, rating_max numeric DEFAULT NULL,
    timezone text DEFAULT NULL, records text DEFAULT 'events', changed text DEFAULT NULL
) RETURNS reel.receipt LANGUAGE plpgsql AS $$
DECLARE
    earlier constant reel_core.sources := (
        SELECT s FROM reel_core.sources s
        WHERE (s.name, s.records) = (reel_core.qualified_name(source), attach.records));
    this_load integer;
    resume_after text;
BEGIN
    IF (SELECT relpersistence <> 't' AND relkind IN ('r', 'p', 'v', 'm', 'f')
        FROM pg_class WHERE oid = source) IS NOT TRUE
    THEN
        PERFORM reel_core.reject(
            format('%s is not a lasting table or view', coalesce(source::text, 'null')),
            'Ticks and refreshes read it again, from any session.');
    END IF;
    PERFORM reel_core.check_choice('kind of records', records,
        ARRAY(SELECT k.records FROM reel_core.record_kinds() k), 'Say what the table holds.');
    PERFORM reel_core.check_load_options(timezone, rating_max);
    IF columns IS NULL AND earlier.load_id IS NOT NULL THEN
        columns := earlier.columns;
        changed := coalesce(changed, earlier.changed);
        timezone := coalesce(timezone, earlier.timezone);
        rating_max := coalesce(rating_max, earlier.rating_max);
    ELSE
        columns := reel_core.map_columns(source, records, coalesce(columns, '{}'));
    END IF;
    this_load := reel_core.note_source(source, records, columns, changed, timezone, rating_max);
    LOOP
        resume_after := reel_core.compare_step(this_load, resume_after, 'sync');
        EXIT WHEN resume_after IS NULL;
    END LOOP;
    IF (reel_core.source(this_load)).lacks_index THEN
        RAISE WARNING 'without an index on %, each tick reads all of %', changed, source
        USING ERRCODE = 'object_not_in_prerequisite_state',
            HINT = reel_core.index_advice(reel_core.source(this_load));
    END IF;

    RETURN (
        SELECT (stored, unchanged, refused, (
            SELECT coalesce(jsonb_agg(to_jsonb(first_ones)), '[]')
            FROM (SELECT line, cause FROM reel_core.refusals
                  WHERE load_id = this_load ORDER BY line LIMIT 100) first_ones))::reel.receipt
        FROM reel_core.loads WHERE load_id = this_load);
END
$$;
COMMENT ON FUNCTION reel.attach IS
    'Use a table or view of your own as events, items, households, channels or the guide. columns '
    'maps the fields to those columns that have another name. changed names a column of times or '
    'rising numbers, by which each tick finds new and updated rows.';

CREATE OR REPLACE FUNCTION reel_core.source(wanted integer) RETURNS reel_core.sources
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.sources WHERE load_id = wanted $$;

-- One writer of a source's rows and state at a time. It comes before all locks of base/locks.sql
-- but a run's lane.
CREATE OR REPLACE FUNCTION reel_core.lock_source(this_load integer, waits boolean) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(1919247725, this_load) WHERE waits;
    RETURN pg_try_advisory_xact_lock(1919247725, this_load);
END
$$;

-- Adds a source, or changes how it is read. Returns its load's id.
CREATE OR REPLACE FUNCTION reel_core.note_source(
    relation regclass, kind text, mapping jsonb, changed_column text, zone text, top numeric,
    OUT this_load integer
) LANGUAGE plpgsql AS $$
DECLARE
    qualified constant text := reel_core.qualified_name(relation);
    primary_key constant text[] := (
        SELECT array_agg(attname::text ORDER BY attnum)
        FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
        WHERE conrelid = relation AND contype = 'p' AND kind IN ('events', 'guide')
        HAVING bool_and(has_column_privilege(relation, attnum, 'SELECT')));
BEGIN
    SELECT load_id INTO this_load FROM reel_core.sources WHERE (name, records) = (qualified, kind);
    IF NOT FOUND THEN
        INSERT INTO reel_core.loads (kind, source) VALUES ('attached', qualified)
        RETURNING load_id INTO this_load;
    END IF;
    PERFORM reel_core.lock_source(this_load, true);
    INSERT INTO reel_core.sources AS s
        (load_id, name, records, columns, key_columns, changed, timezone, rating_max)
    VALUES (this_load, qualified, kind, mapping, primary_key, changed_column, zone, top)
    ON CONFLICT (load_id) DO UPDATE
    SET (columns, key_columns, changed, timezone, rating_max, reached, awaited)
        = (mapping, primary_key, changed_column, zone, top, NULL, '{}');
END
$$;

CREATE OR REPLACE FUNCTION reel_core.loads_of(source regclass) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    attached constant integer[] := ARRAY(
        SELECT load_id FROM reel_core.sources WHERE name = reel_core.qualified_name(source)
        ORDER BY load_id);
BEGIN
    IF attached = '{}' THEN
        PERFORM reel_core.reject(
            format('%s is not attached', reel_core.qualified_name(source)),
            'reel.sources lists what is.');
    END IF;
    RETURN attached;
END
$$;

CREATE OR REPLACE FUNCTION reel.detach(source regclass) RETURNS bigint
LANGUAGE sql AS $$
    SELECT sum(reel.undo_load(load_id))::bigint FROM unnest(reel_core.loads_of(source)) load_id
$$;
COMMENT ON FUNCTION reel.detach IS
    'Stop following a table. The events that came only from it are removed, and counted. Items, '
    'households, channels and airings stay as they are.';
