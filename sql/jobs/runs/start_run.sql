CREATE OR REPLACE FUNCTION reel_core.run(wanted integer) RETURNS reel_core.runs
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.runs WHERE run_id = wanted $$;

-- Takes the lease, and writes down the first steps. Returns the run's id, or null if it is skipped.
CREATE OR REPLACE FUNCTION reel_core.start_run(
    request reel_core.request, with_worker boolean, job integer
) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    lane constant text := reel_core.lane_of(request);
    is_remainder constant boolean := reel_core.is_remainder(request, job);
    this_run integer;
BEGIN
    PERFORM reel_core.check_models(request.models);
    PERFORM reel_core.check_time(request.as_of);
    PERFORM reel_core.check_evaluation(request) WHERE lane = 'evaluation';
    IF NOT reel_core.take_lease(lane) THEN
        RAISE WARNING 'skipped: another % is running', lane USING ERRCODE = 'object_in_use';
        RETURN NULL;
    ELSIF lane = 'refresh' AND reel_core.would_replace_newer(request, is_remainder) THEN
        DELETE FROM reel_core.jobs WHERE job_id = job;
        RETURN NULL;
    END IF;

    INSERT INTO reel_core.runs (lane, request, with_worker, job_id)
    VALUES (lane, request, with_worker, job) RETURNING run_id INTO this_run;
    PERFORM reel_core.add_step(this_run, 'read ' || name, 'sync_attached', load_id)
    FROM reel_core.sources_in_order() WHERE lane = 'refresh' AND NOT is_remainder;
    PERFORM reel_core.add_step(this_run, 'turn new events into ratings', 'tick_step', this_run);
    PERFORM reel_core.add_step(this_run, NULL, 'plan_' || lane, this_run);
    RETURN this_run;
END
$$;

-- Whether a run only does what an SQL call has left for the worker.
CREATE OR REPLACE FUNCTION reel_core.is_remainder(request reel_core.request, job integer)
RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT job IS NOT NULL AND NOT request.options ? 'whole' $$;

CREATE OR REPLACE FUNCTION reel_core.lane_of(request reel_core.request) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE request.kind WHEN 'evaluate' THEN 'evaluation' ELSE 'refresh' END
$$;

CREATE OR REPLACE FUNCTION reel_core.would_replace_newer(request reel_core.request, is_job boolean)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
DECLARE
    needed constant text[] :=
        reel_core.needed_models(request.models, (reel_core.serving_recipe()).tuned);
    newer reel_core.versions;
BEGIN
    SELECT v.* INTO newer
    FROM reel_core.models m JOIN reel_core.versions v ON v.version = m.serving_version
    -- A model built as of a future time is no reason to skip a refresh as of now.
    WHERE m.model = ANY (needed) AND v.newest_event_at > request.as_of AND request.as_of < now()
        AND (NOT is_job OR reel_core.needs_worker(m.model))
        AND (request.options ->> 'force')::boolean IS NOT TRUE
    ORDER BY m.model LIMIT 1;
    IF FOUND THEN
        RAISE WARNING 'skipped: the serving % has learned from events up to %, which is after %',
            newer.model, newer.newest_event_at, request.as_of
        USING ERRCODE = 'object_not_in_prerequisite_state',
            HINT = 'To replace it all the same, give --force, or force => true.';
    END IF;
    RETURN FOUND;
END
$$;

-- A run holds its lane's lock during each step, and its row in reel_core.runs bridges the commits
-- between them. So neither an error nor a crash can leave the lease taken.
CREATE OR REPLACE FUNCTION reel_core.take_lease(this_lane text) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT reel_core.try_lock(this_lane) THEN
        RETURN false;
    END IF;
    PERFORM pg_stat_clear_snapshot();
    IF EXISTS (
        SELECT FROM reel_core.runs r JOIN pg_stat_activity a ON a.pid = r.backend_pid
        WHERE r.lane = this_lane AND r.state = 'running' AND a.pid <> pg_backend_pid()
            AND r.stepped_at > clock_timestamp() - interval '30 seconds')
    THEN
        RETURN false;
    END IF;
    UPDATE reel_core.runs SET state = 'failed', error = 'interrupted'
    WHERE lane = this_lane AND state = 'running';
    RETURN true;
END
$$;
