-- One transaction turns every model of the run, so readers see all of them or none.
CREATE OR REPLACE FUNCTION reel_core.publish(this_run integer, resume_after text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    built constant integer[] :=
        ARRAY(SELECT version FROM reel_core.versions WHERE run_id = this_run AND study_id IS NULL);
    run constant reel_core.runs := reel_core.run(this_run);
    newest constant timestamptz := reel_core.newest_event_at((run.request).as_of, NULL);
    this_call integer := this_run;
BEGIN
    PERFORM reel_core.check_integrity(version) FROM unnest(built) version;
    PERFORM reel_core.drop_lists_of_forgotten(built, run.started_at);
    PERFORM reel_core.queue_stale_lists(version) FROM reel_core.auto_states
    WHERE version = ANY (built) AND NOT EXISTS (
        SELECT FROM reel_core.steps WHERE run_id = this_run AND routine = 'fill_published');
    PERFORM reel_core.lock('catalogue');
    -- The row's lock makes a cancellation come wholly before this, or after.
    PERFORM FROM reel_core.runs WHERE run_id = this_run AND state = 'running' FOR UPDATE;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    IF reel_core.is_remainder(run.request, run.job_id) THEN
        SELECT queued_by INTO this_call FROM reel_core.jobs WHERE job_id = run.job_id;
        IF NOT FOUND THEN
            RAISE NOTICE 'not published: the refresh that queued this job was rolled back';
            RETURN NULL;
        END IF;
    END IF;

    WITH published AS (
        UPDATE reel_core.versions
        SET published_at = now(), newest_event_at = newest, first_run = this_call
        WHERE version = ANY (built) RETURNING model, version, arm_id
    ), for_arms AS (
        UPDATE reel_core.arms a SET version = p.version FROM published p WHERE p.arm_id = a.arm_id
    )
    UPDATE reel_core.models m
    SET serving_version = p.version,
        -- A call and its job are one step to roll back.
        previous_version = CASE WHEN (reel_core.version(m.serving_version)).first_run = this_call
            THEN m.previous_version ELSE m.serving_version END
    FROM published p WHERE p.model = m.model AND p.arm_id IS NULL;
    PERFORM reel_core.begin_experiment_if_ready();
    PERFORM reel_core.announce('items', NULL::integer[]);
    PERFORM reel_core.announce('airings', NULL::integer[]);
    RETURN NULL;
END
$$;

-- NaN sorts above every number, so one of them would lead every list.
CREATE OR REPLACE FUNCTION reel_core.check_integrity(this_version integer) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    broken constant real[] := '{NaN, Infinity, -Infinity}'::real[];
BEGIN
    IF EXISTS (SELECT FROM reel_core.votes WHERE version = this_version AND scores && broken)
        OR EXISTS (SELECT FROM reel_core.similar_lists
            WHERE version = this_version AND scores && broken)
        OR EXISTS (SELECT FROM reel_core.item_vectors
            WHERE version = this_version AND norm >= 'Infinity')
        OR EXISTS (SELECT FROM reel_core.charts
            WHERE version = this_version AND score = ANY (broken))
    THEN
        RAISE EXCEPTION 'the new % has numbers that are not finite, so nothing was published',
            (reel_core.version(this_version)).model
        USING ERRCODE = 'data_exception', HINT = 'Check its parameters in reel.settings.';
    END IF;
END
$$;
