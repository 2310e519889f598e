CREATE OR REPLACE FUNCTION reel.attach(
    source regclass, columns jsonb, rating_max numeric DEFAULT NULL, timezone text DEFAULT NULL
) RETURNS reel.receipt LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
    -- Kept by name, so a table that a nightly job drops and creates again stays attached.
    name constant text := reel_core.qualified_name(source);
    this_load integer;
    reached text;
BEGIN
    IF (SELECT relpersistence <> 't' AND relkind IN ('r', 'p', 'v', 'm', 'f')
        FROM pg_class WHERE oid = attach.source) IS NOT TRUE
    THEN
        PERFORM reel_core.reject(
            format('%s is not a lasting table or view', coalesce(name, 'null')),
            'Every refresh reads it again, from any session.');
    END IF;
    PERFORM reel_core.check_keys(columns, reel_core.event_fields(), 'field');
    IF NOT (columns ? 'user_id' AND columns ?| ARRAY['item_id', 'channel_id']) THEN
        PERFORM reel_core.reject('columns must name user_id and item_id',
            'For example: {"user_id": "customer", "item_id": "film", "rating": "stars"}');
    END IF;
    PERFORM reel_core.check_load_options(timezone, rating_max);

    INSERT INTO reel_core.loads (kind, source, options)
    VALUES ('attached', name,
        jsonb_build_object('columns', columns, 'timezone', timezone, 'rating_max', rating_max))
    ON CONFLICT (source) WHERE kind = 'attached' AND undone_at IS NULL
    DO UPDATE SET options = excluded.options
    RETURNING load_id INTO this_load;
    LOOP
        reached := reel_core.sync_attached(this_load, reached);
        EXIT WHEN reached IS NULL;
    END LOOP;

    RETURN (
        SELECT (stored, unchanged, refused, (
            SELECT coalesce(jsonb_agg(to_jsonb(first_ones)), '[]')
            FROM (SELECT line, cause FROM reel_core.refusals
                  WHERE load_id = this_load ORDER BY line LIMIT 100) first_ones))::reel.receipt
        FROM reel_core.loads WHERE load_id = this_load);
END
$$;
COMMENT ON FUNCTION reel.attach IS
    'Use an existing table or view of ratings or views; columns maps event fields to its columns. '
    'It is read now, and each refresh follows its inserts, updates and deletes.';

CREATE OR REPLACE FUNCTION reel.detach(source regclass) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    name constant text := reel_core.qualified_name(source);
    attachment constant integer := (
        SELECT l.load_id FROM reel_core.loads l
        WHERE l.kind = 'attached' AND l.undone_at IS NULL AND l.source = name);
BEGIN
    IF attachment IS NULL THEN
        PERFORM reel_core.reject(format('%s is not attached', name), 'reel.loads lists what is.');
    END IF;
    RETURN reel.undo_load(attachment);
END
$$;
COMMENT ON FUNCTION reel.detach IS
    'Stop using an attached table, and remove the events that came only from it. Returns their '
    'count.';
