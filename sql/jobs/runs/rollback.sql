CREATE OR REPLACE FUNCTION reel.rollback(model text DEFAULT NULL) RETURNS text[]
LANGUAGE plpgsql AS $$
DECLARE
    last_call integer;
    turned text[];
BEGIN
    PERFORM reel_core.check_models(ARRAY[coalesce(model, 'auto')]);
    PERFORM reel_core.lock('catalogue');
    SELECT v.first_run INTO last_call
    FROM reel_core.models m JOIN reel_core.versions v ON v.version = m.serving_version
    ORDER BY v.published_at DESC LIMIT 1;

    WITH swapped AS (
        UPDATE reel_core.models m SET serving_version = previous_version, previous_version = NULL
        FROM reel_core.versions v
        WHERE v.version = m.serving_version AND m.previous_version IS NOT NULL
            AND coalesce(m.model = rollback.model, v.first_run = last_call)
        RETURNING m.model
    )
    SELECT array_agg(swapped.model ORDER BY swapped.model) INTO turned FROM swapped;
    IF turned IS NULL THEN
        RAISE EXCEPTION 'there is no earlier version to go back to'
        USING ERRCODE = 'object_not_in_prerequisite_state',
            HINT = 'Only the version before the last refresh is kept.';
    END IF;

    -- The worker must not publish its share of a refresh that has been taken back.
    IF model IS NULL THEN
        DELETE FROM reel_core.jobs WHERE queued_by = last_call;
    END IF;
    PERFORM reel_core.announce('items', NULL::integer[]);
    RETURN turned;
END
$$;
COMMENT ON FUNCTION reel.rollback IS
    'Serve the previous version again: of one model, or of all that the last refresh published, '
    'the worker''s share included. Returns their names.';
