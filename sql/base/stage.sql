-- A source is copied into the temporary table reel_staged, checked as a whole, and only then
-- stored, a batch at a time. So a source that needs an option stores nothing.

CREATE OR REPLACE FUNCTION reel_core.open_stage(kind text) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
    DROP TABLE IF EXISTS pg_temp.reel_staged;
    EXECUTE format('CREATE TEMP TABLE reel_staged OF reel_core.%I',
        CASE kind WHEN 'events' THEN 'raw_event' ELSE 'raw_item' END);
END
$$;

-- The next rows of an open cursor. `shape` is a null of their type.
CREATE OR REPLACE FUNCTION reel_core.fetch_rows(
    source refcursor, row_count integer, shape anyelement
) RETURNS SETOF anyelement LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format('FETCH %s FROM %I', row_count, source);
END
$$;

-- Keeps a load from being undone until this transaction ends.
CREATE OR REPLACE FUNCTION reel_core.hold_load(this_load integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF this_load <> 0 THEN
        PERFORM FROM reel_core.loads WHERE load_id = this_load AND undone_at IS NULL FOR UPDATE;
        IF NOT FOUND THEN
            RAISE EXCEPTION 'load % was undone while it ran', this_load
            USING ERRCODE = 'object_not_in_prerequisite_state';
        END IF;
    END IF;
END
$$;
