CREATE OR REPLACE FUNCTION reel.undo_load(load_id integer) RETURNS bigint
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    attached text;
    undone reel_core.loads;
    taken_back bigint;
BEGIN
    PERFORM reel_core.lock_source(load_id, true);
    DELETE FROM reel_core.sources s WHERE s.load_id = undo_load.load_id
    RETURNING records INTO attached;
    UPDATE reel_core.loads l SET undone_at = now()
    WHERE l.load_id = undo_load.load_id AND l.undone_at IS NULL
    RETURNING l.* INTO undone;
    IF NOT FOUND THEN
        PERFORM reel_core.reject(
            format('there is no load %s, or it is undone already', load_id),
            'reel.loads and `pgreel loads` list them.');
    END IF;

    PERFORM reel_core.lock('deletion');
    IF undone.kind = 'guide' THEN
        PERFORM reel_core.reject(
            'a guide cannot be undone, since it has replaced the one before it',
            'Load the earlier file again.');
    ELSIF undone.kind = 'households' THEN
        PERFORM reel_core.reject('households cannot be undone, since their old limits are not kept',
            'Load the right ones.');
    ELSIF attached <> 'events' THEN
        taken_back := 0;
    ELSIF undone.kind = 'items' THEN
        taken_back := reel_core.revert_item_edits(load_id);
    ELSE
        PERFORM reel_core.list_events_to_release(load_id);
        taken_back := reel_core.release_events(load_id, NULL, '10 minutes');
        DROP TABLE pg_temp.reel_released;
    END IF;
    DELETE FROM reel_core.source_rows r WHERE r.load_id = undo_load.load_id;
    DELETE FROM reel_core.refusals r WHERE r.load_id = undo_load.load_id;
    PERFORM reel_core.drop_unused_items();
    RETURN taken_back;
END
$$;
COMMENT ON FUNCTION reel.undo_load IS
    'Take back a load of reel.loads. What another load or call also sent stays. Ratings follow at '
    'once, models at the next refresh. Returns the number of events removed or items changed.';
