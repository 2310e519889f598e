CREATE OR REPLACE PROCEDURE reel.refresh(
    model text DEFAULT NULL, at timestamptz DEFAULT now(), force boolean DEFAULT false
) LANGUAGE plpgsql AS $$
BEGIN
    CALL reel_core.carry_out(
        ('refresh', ARRAY[coalesce(model, 'auto')], at, jsonb_build_object('force', force)));
END
$$;
COMMENT ON PROCEDURE reel.refresh IS
    'Build a model and its fallbacks from the events up to `at`, fill the top-N tables, and '
    'publish the models at once. svd, lsa and ease are queued for pgreel worker. It commits, so '
    'call it outside a transaction. It skips while another refresh runs, and where a model of '
    'newer data is serving, unless forced.';

-- A step that decides whether this refresh tunes first.
CREATE OR REPLACE FUNCTION reel_core.plan_refresh(this_run integer, resume_after text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    run constant reel_core.runs := reel_core.run(this_run);
    serving constant reel_core.recipes := reel_core.serving_recipe();
    -- Without the worker, a search could not be compared with such a recipe.
    is_beyond_us constant boolean := NOT run.with_worker AND reel_core.setting('worker')::boolean
        AND reel_core.recipe_needs_worker(serving.tuned);
BEGIN
    IF reel_core.wants_tuning(run.request, serving, run.with_worker) AND NOT is_beyond_us THEN
        PERFORM reel_core.add_step(this_run, 'hold out data for tuning', 'begin_tuning', this_run);
    ELSE
        PERFORM reel_core.add_step(this_run, NULL, 'plan_builds', this_run);
    END IF;
    RETURN NULL;
END
$$;

-- auto is tuned when asked, at first, when the worker comes or goes, and when the data has doubled
-- or moved on by most of a week.
CREATE OR REPLACE FUNCTION reel_core.wants_tuning(
    request reel_core.request, recipe reel_core.recipes, with_worker boolean
) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT 'auto' = ANY (request.models) AND (
        request.kind = 'tune' OR recipe.study_id IS NULL
        OR CASE WHEN reel_core.setting('worker')::boolean
            THEN with_worker AND NOT recipe.with_worker
            ELSE reel_core.recipe_needs_worker(recipe.tuned) END
        OR reel_core.count_ratings() >= 2 * recipe.ratings OR recipe.newest_event_at IS NULL
        OR (reel_core.newest_event_at(request.as_of, NULL)
            >= recipe.newest_event_at + interval '6 days') IS TRUE)
$$;

-- A step that adds the builds that this run can do, and queues the rest.
CREATE OR REPLACE FUNCTION reel_core.plan_builds(this_run integer, resume_after text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    run constant reel_core.runs := reel_core.run(this_run);
    recipe constant reel_core.recipes := coalesce(
        (SELECT r FROM reel_core.recipes r WHERE recipe_id = run.recipe_id),
        reel_core.serving_recipe());
    -- The call that queued a job has built the other models already. auto's lists are made again
    -- where they draw on the job's.
    only_queued constant boolean := reel_core.is_remainder(run.request, run.job_id)
        AND (run.recipe_id IS NULL OR recipe.study_id IS NULL);
    fills_later constant boolean := reel_core.publishes_first();
    model text;
    arm reel_core.arms;
    new_version integer;
    left_out text[] := ARRAY[]::text[];
BEGIN
    FOR model, arm.arm_id, arm.params IN
        SELECT unnest(reel_core.needed_models((run.request).models, recipe.tuned)),
            NULL, '{}'::jsonb
        UNION ALL
        SELECT a.model, a.arm_id, a.params FROM reel_core.open_arms() a
        WHERE reel_core.needs_own_build(a) AND 'auto' = ANY ((run.request).models)
    LOOP
        IF reel_core.needs_worker(model) AND NOT run.with_worker THEN
            left_out := left_out || model;
        ELSIF reel_core.needs_worker(model) OR NOT only_queued OR (model = 'auto'
            AND reel_core.recipe_needs_worker(jsonb_build_object(
                'auto', reel_core.params('auto', recipe.tuned))))
        THEN
            new_version := reel_core.add_build(this_run, model,
                reel_core.build_params(model, recipe.tuned) || arm.params,
                (run.request).as_of, NULL, NULL);
            UPDATE reel_core.versions SET recipe_id = recipe.recipe_id, arm_id = arm.arm_id
            WHERE version = new_version;
            PERFORM reel_core.add_step(this_run, 'fill the top-N table of ' || model,
                reel_core.step_routine('fill_lists', new_version), new_version)
            WHERE (reel_core.version(new_version)).list_length IS NOT NULL AND NOT fills_later;
        END IF;
    END LOOP;
    PERFORM reel_core.add_step(this_run, NULL, 'begin_auto_lists', version),
        CASE WHEN NOT fills_later THEN reel_core.add_step(
            this_run, 'fill the top-N table of auto', 'fill_auto_lists', version) END
    FROM reel_core.versions v WHERE run_id = this_run AND study_id IS NULL AND v.model = 'auto';
    PERFORM reel_core.add_step(this_run, 'publish', 'publish', this_run);
    PERFORM reel_core.add_step(this_run, 'fill the top-N tables', 'fill_published', this_run)
    WHERE fills_later;

    IF NOT run.with_worker AND recipe.study_id IS NOT NULL AND reel_core.setting('worker')::boolean
        AND reel_core.wants_tuning(run.request, recipe, true)
    THEN
        left_out := left_out || 'tuning with svd and ease'::text;
    END IF;
    IF cardinality(left_out) > 0 THEN
        PERFORM reel_core.queue_job(run, array_to_string(left_out, ', '));
    END IF;
    RETURN NULL;
END
$$;
