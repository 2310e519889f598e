CREATE OR REPLACE FUNCTION reel_core.add_step(
    this_run integer, label text, routine text, subject integer
) RETURNS void LANGUAGE sql AS $$
    INSERT INTO reel_core.steps (run_id, label, routine, subject)
    VALUES (this_run, label, routine, subject)
$$;

-- Adds a version, and the steps that build it.
CREATE OR REPLACE FUNCTION reel_core.add_build(
    this_run integer, name text, params jsonb, cut timestamptz, study integer, held_out_fold integer
) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    model constant reel_core.models := reel_core.model(name);
    -- One step stands for the build in its report.
    named constant text := CASE WHEN reel_core.needs_worker(name) THEN 'factorise'
        ELSE model.steps[1] END;
    new_version integer;
    step text;
BEGIN
    INSERT INTO reel_core.versions
        (model, params, run_id, as_of, study_id, fold, list_length, ages_end_at)
    VALUES (name, params, this_run, cut, study, held_out_fold, CASE WHEN model.is_personal
        THEN greatest(reel_core.setting('list_length')::integer, (reel_core.study(study)).n) END,
        CASE WHEN model.learns_from IN ('dated ratings', 'models')
            AND model.is_personal IS NOT FALSE THEN reel_core.end_of_viewing(cut, study) END)
    RETURNING version INTO new_version;
    FOREACH step IN ARRAY model.steps LOOP
        PERFORM reel_core.add_step(this_run,
            CASE WHEN study IS NULL AND step = named THEN 'build ' || name END,
            reel_core.step_routine(step, new_version), new_version);
    END LOOP;
    RETURN new_version;
END
$$;

-- A thin loop that commits each step. It returns at the end, or before a step that is the worker's.
-- A failure is recorded, committed, then raised.
CREATE OR REPLACE PROCEDURE reel_core.take_steps(this_run integer)
LANGUAGE plpgsql AS $$
DECLARE
    more boolean := this_run IS NOT NULL;
    code text;
    message text;
    hint text;
    context text;
    timeout_at timestamptz;
BEGIN
    CALL reel_core.check_may_commit();
    WHILE more LOOP
        COMMIT;
        SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
        timeout_at := reel_core.coming_timeout();
        BEGIN
            PERFORM reel_core.lift_timeouts();
            more := reel_core.take_step(this_run);
            PERFORM reel_core.wait_out_timeout();
        EXCEPTION WHEN OTHERS OR query_canceled THEN
            GET STACKED DIAGNOSTICS code = RETURNED_SQLSTATE, message = MESSAGE_TEXT,
                hint = PG_EXCEPTION_HINT, context = PG_EXCEPTION_CONTEXT;
            more := reel_core.is_timeout(code, timeout_at);
            code := CASE WHEN NOT more THEN code END;
        END;
    END LOOP;
    IF code IS NOT NULL THEN
        PERFORM reel_core.fail_run(this_run, concat_ws('. ', message, nullif(hint, '')));
        COMMIT;
        RAISE EXCEPTION USING ERRCODE = code, MESSAGE = message,
            DETAIL = CASE code WHEN '57014' THEN 'The run has stopped.' ELSE context END,
            HINT = coalesce(nullif(hint, ''), CASE WHEN EXISTS (
                SELECT FROM reel_core.versions WHERE run_id = this_run AND published_at IS NOT NULL)
                THEN 'The new models are serving. Lists that are not stored are made on the spot.'
                ELSE 'The models that were serving still are.' END);
    END IF;
END
$$;

CREATE OR REPLACE PROCEDURE reel_core.carry_out(request reel_core.request)
LANGUAGE plpgsql AS $$
DECLARE
    this_run integer;
BEGIN
    PERFORM reel_core.wait_out_timeout();
    this_run := reel_core.start_run(request, false, NULL);
    CALL reel_core.take_steps(this_run);
END
$$;

-- Takes the lane's lock for this transaction, and returns the next step, if any.
CREATE OR REPLACE FUNCTION reel_core.next_step(this_run integer) RETURNS reel_core.steps
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.lock((reel_core.run(this_run)).lane);
    IF (reel_core.run(this_run)).state = 'cancelled' THEN
        RAISE EXCEPTION 'run % was cancelled', this_run USING ERRCODE = 'query_canceled';
    ELSIF NOT EXISTS (SELECT FROM reel_core.runs WHERE run_id = this_run AND state <> 'failed') THEN
        RAISE EXCEPTION 'run % stalled, and another took over', this_run
            USING ERRCODE = 'object_in_use';
    END IF;
    RETURN (SELECT s FROM reel_core.steps s WHERE run_id = this_run AND NOT done
        ORDER BY position LIMIT 1);
END
$$;

-- Takes the next step, or the next batch of it. Returns false once none is left for the database.
CREATE OR REPLACE FUNCTION reel_core.take_step(this_run integer) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    step constant reel_core.steps := reel_core.next_step(this_run);
    resume_after text;
BEGIN
    IF step.routine IS NULL THEN
        PERFORM reel_core.finish_run(this_run);
    ELSIF step.routine <> 'factorise' THEN
        EXECUTE format('SELECT reel_core.%I($1, $2)', step.routine)
        INTO resume_after USING step.subject, step.resume_after;
        PERFORM reel_core.end_step(this_run, step.position, resume_after);
        RETURN true;
    END IF;
    RETURN false;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.end_step(this_run integer, this_position bigint, resume text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    step reel_core.steps;
BEGIN
    UPDATE reel_core.steps
    SET resume_after = resume, done = resume IS NULL, took = took + (clock_timestamp() - now())
    WHERE (run_id, position) = (this_run, this_position) RETURNING * INTO step;
    UPDATE reel_core.runs SET stepped_at = clock_timestamp() WHERE run_id = this_run;
    IF step.done AND step.label IS NOT NULL THEN
        RAISE NOTICE '%: % s', step.label, round(extract(epoch FROM step.took), 1);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.fail_run(this_run integer, message text) RETURNS void
LANGUAGE sql AS $$
    UPDATE reel_core.runs SET state = 'failed', error = message
    WHERE run_id = this_run AND state = 'running'
$$;
