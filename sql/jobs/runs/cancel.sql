CREATE OR REPLACE FUNCTION reel.cancel(run_id integer DEFAULT NULL) RETURNS integer[]
LANGUAGE plpgsql AS $$
DECLARE
    run reel_core.runs;
    cancelled integer[];
BEGIN
    FOR run IN
        UPDATE reel_core.runs r SET state = 'cancelled'
        WHERE r.state = 'running' AND r.run_id = coalesce(cancel.run_id, r.run_id) RETURNING r.*
    LOOP
        cancelled := cancelled || run.run_id;
        DELETE FROM reel_core.jobs WHERE job_id = run.job_id;
        -- Only a backend in the middle of a step holds the lane's lock. Another role's
        -- backend is left to end its step.
        PERFORM pg_cancel_backend(pid) FROM pg_locks JOIN pg_stat_activity a USING (pid)
        WHERE pid = run.backend_pid AND locktype = 'advisory' AND classid = 1919247724
            AND objid = reel_core.lock_key(run.lane) AND pg_has_role(a.usesysid, 'USAGE');
    END LOOP;
    IF cancelled IS NULL THEN
        PERFORM reel_core.reject('no such run is running', 'reel.runs lists them.');
    END IF;
    RETURN cancelled;
END
$$;
COMMENT ON FUNCTION reel.cancel IS
    'Stop a refresh, tuning or evaluation of reel.runs, by default all that are running. It '
    'publishes nothing from then on. Returns their ids.';
