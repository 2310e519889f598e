-- Takes the lease, and writes down the versions to build and the steps to take. Returns the
-- refresh's id, or null if it is skipped.
CREATE OR REPLACE FUNCTION reel_core.plan_refresh(wanted text[], cut timestamptz, force boolean)
RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    needed constant text[] := ARRAY(
        SELECT DISTINCT link.model FROM unnest(wanted) name, unnest(reel_core.model_chain(name)) link);
    newer reel_core.versions;
    this_refresh integer;
BEGIN
    IF isfinite(cut) IS NOT TRUE THEN
        PERFORM reel_core.reject('at must be a finite time', 'Leave it out to build as of now.');
    END IF;
    IF NOT reel_core.take_refresh_lease() THEN
        RAISE WARNING 'skipped: another refresh is running' USING ERRCODE = 'object_in_use';
        RETURN NULL;
    END IF;
    SELECT v.* INTO newer
    FROM reel_core.models m JOIN reel_core.versions v ON v.version = m.serving_version
    -- An event within the allowed clock skew is no reason to skip a refresh as of now.
    WHERE m.model = ANY (needed) AND least(v.newest_event_at, now()) > cut
    ORDER BY m.model LIMIT 1;
    IF FOUND AND force IS NOT TRUE THEN
        RAISE WARNING 'skipped: the serving % has learned from events up to %, which is after %',
            newer.model, newer.newest_event_at, cut
        USING ERRCODE = 'object_not_in_prerequisite_state',
            HINT = 'To replace it all the same, give --force, or force => true.';
        RETURN NULL;
    END IF;

    INSERT INTO reel_core.refreshes (as_of) VALUES (cut) RETURNING refresh_id INTO this_refresh;
    WITH builds AS (
        INSERT INTO reel_core.versions (model, params, refresh_id, as_of, list_length)
        SELECT model, reel_core.params(model), this_refresh, cut,
            CASE WHEN personal THEN reel_core.setting('list_length')::integer END
        FROM reel_core.models WHERE model = ANY (needed) ORDER BY model
        RETURNING version, model, list_length
    ), steps (stage, label, routine, subject) AS (
        SELECT 1, 'read ' || source, 'sync_attached', load_id
        FROM reel_core.loads WHERE kind = 'attached' AND undone_at IS NULL
        UNION ALL SELECT 2, 'fold new events into ratings', 'fold_step', NULL
        UNION ALL SELECT 3, 'build ' || model, model || '_build', version FROM builds
        UNION ALL SELECT 4, 'fill the top-N table of ' || model, model || '_fill_lists', version
        FROM builds WHERE list_length IS NOT NULL
        UNION ALL SELECT 5, 'publish', 'publish', this_refresh
        UNION ALL SELECT 6, 'drop old versions', 'drop_old_versions', this_refresh
    )
    INSERT INTO reel_core.refresh_steps (refresh_id, position, label, routine, subject)
    SELECT this_refresh, row_number() OVER (ORDER BY stage, subject), label, routine, subject
    FROM steps;
    RETURN this_refresh;
END
$$;
