-- The users that a refused event may name. Where none of its keys says, that is any of its values,
-- or of a line that could not be read, any cell or JSON string.
CREATE OR REPLACE FUNCTION reel_core.users_in(record jsonb) RETURNS SETOF text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    line constant text := record #>> '{}';
    quoted text;
BEGIN
    IF jsonb_typeof(record) = 'object' THEN
        RETURN QUERY SELECT value FROM jsonb_each_text(record)
        WHERE key ~* '^user.?id$' AND jsonb_typeof(record -> key) IN ('string', 'number');
        IF FOUND THEN
            RETURN;
        END IF;
    END IF;
    RETURN QUERY SELECT btrim(cell, E' "\'\r\n') FROM regexp_split_to_table(line, '[],;|\t{}[]|::|": *') cell;
    FOR quoted IN SELECT (regexp_matches(line, '"(?:[^"\\]|\\.)*"', 'g'))[1] LOOP
        BEGIN
            RETURN NEXT quoted::jsonb #>> '{}';
        EXCEPTION WHEN data_exception THEN
            RETURN NEXT btrim(quoted, '"');
        END;
    END LOOP;
END
$$;

-- Refuses, and keeps no trace of, the events that are as old as their user's erasure.
CREATE OR REPLACE FUNCTION reel_core.screen_events(batch reel_core.parsed_event[])
RETURNS reel_core.parsed_event[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM reel_core.forgotten_users) THEN
        RETURN batch;
    END IF;
    RETURN ARRAY(
        SELECT CASE
            WHEN coalesce(e.at, '-infinity') <= (
                SELECT forgotten_at FROM reel_core.forgotten_users
                WHERE user_hash = reel_core.user_hash(e.user_id))
                OR (e.user_id IS NULL AND EXISTS (
                    SELECT FROM reel_core.users_in(e.record) id
                    JOIN reel_core.forgotten_users ON user_hash = reel_core.user_hash(id)))
            THEN jsonb_populate_record(NULL::reel_core.parsed_event,
                jsonb_build_object('line', e.line, 'cause', CASE WHEN e.user_id IS NULL
                    THEN 'it cannot be read, and may name an erased user'
                    ELSE 'the user has been erased since' END))
            ELSE e END
        FROM unnest(batch) e);
END
$$;
