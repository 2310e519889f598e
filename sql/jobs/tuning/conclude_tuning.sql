-- Turns a finished search into the run's recipe. The quality gate: a recipe that is clearly worse
-- than the serving one, refitted on the same split, is not taken.
CREATE OR REPLACE FUNCTION reel_core.conclude_tuning(study reel_core.studies) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    run constant reel_core.runs := reel_core.run(study.run_id);
    best constant reel_core.trials :=
        (SELECT t FROM reel_core.trials t WHERE trial_id = study.best_trial);
    holder constant reel_core.trials :=
        (SELECT t FROM reel_core.trials t WHERE study_id = study.study_id AND stage = 5);
    recipe reel_core.recipes := reel_core.serving_recipe();
    new_recipe integer;
BEGIN
    IF best.trial_id IS NULL AND recipe.study_id IS NOT NULL AND run.lane = 'refresh'
        AND (reel_core.setting('worker')::boolean
            OR NOT reel_core.recipe_needs_worker(recipe.tuned))
    THEN
        recipe.rejected := format('not tuned again: only %s users have held-out viewing',
            study.test_users);
    ELSIF best.trial_id IS NULL THEN
        recipe.tuned := '{}';
        recipe.study_id := NULL;
        recipe.rejected := NULL;
        recipe.why := format(
            'the defaults: tuning needs 100 users with held-out viewing, and has %s',
            study.test_users);
    ELSIF (SELECT gain < -2 * error FROM reel_core.paired_gain(best.trial_id, holder.trial_id)
           WHERE holder.trial_id IS NOT NULL)
    THEN
        recipe.rejected :=
            format('not published: %s has NDCG@10 %s, clearly below the %s of the serving %s',
            best.label, round(best.ndcg::numeric, 4), round(holder.ndcg::numeric, 4), holder.label);
    ELSE
        IF holder.trial_id IS NULL AND run.lane = 'refresh'
            AND reel_core.recipe_needs_worker(recipe.tuned)
        THEN
            RAISE WARNING 'the serving recipe needs the worker, which is turned off, so it is '
                'replaced without a comparison' USING ERRCODE = 'feature_not_supported';
        END IF;
        -- The fallbacks take their best variants too.
        recipe.tuned := (SELECT jsonb_object_agg(model, tuned -> model)
                         FROM reel_core.best_variants(study.study_id)) || best.tuned;
        recipe.study_id := study.study_id;
        recipe.rejected := NULL;
        recipe.why := format('%s has NDCG@10 %s on %s of %s users; alone, %s',
            best.label, round(best.ndcg::numeric, 4),
            coalesce('the viewing after '
                || to_char(study.cut AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI "UTC"'),
                'a random fifth of the ratings'),
            study.test_users,
            (SELECT string_agg(format('%s has %s', model, round(ndcg::numeric, 4)), ', '
                ORDER BY ndcg DESC)
             FROM reel_core.best_variants(study.study_id)));
    END IF;

    INSERT INTO reel_core.recipes (tuned, why, study_id, with_worker, ratings, rejected)
    VALUES (recipe.tuned, recipe.why, recipe.study_id,
        run.with_worker AND reel_core.setting('worker')::boolean, reel_core.count_ratings(),
        recipe.rejected)
    RETURNING recipe_id INTO new_recipe;
    UPDATE reel_core.runs SET recipe_id = new_recipe WHERE run_id = run.run_id;
    RAISE NOTICE 'auto: %', coalesce(recipe.rejected, recipe.why);
    PERFORM reel_core.add_step(run.run_id, NULL,
        CASE run.lane WHEN 'refresh' THEN 'plan_builds' ELSE 'plan_trials' END, run.run_id);
END
$$;
