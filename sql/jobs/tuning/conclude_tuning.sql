-- A step that turns a finished search into the run's recipe. The quality gate: the ranker is not
-- taken if it is clearly worse than its best model alone, nor either of them if it is clearly worse
-- than the serving recipe, built again on the same split.
CREATE OR REPLACE FUNCTION reel_core.conclude_tuning(this_study integer, resume_after text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    study constant reel_core.studies := reel_core.study(this_study);
    run constant reel_core.runs := reel_core.run(study.run_id);
    alone constant integer := (SELECT trial_id FROM reel_core.best_variants(this_study)
        WHERE is_personal ORDER BY ndcg DESC, trial_id LIMIT 1);
    best constant reel_core.trials := (
        SELECT t FROM reel_core.trials t WHERE study_id = this_study AND (trial_id = alone
            OR (stage = 2 AND NOT reel_core.is_clearly_worse(trial_id, alone)))
        ORDER BY stage DESC LIMIT 1);
    holder constant reel_core.trials :=
        (SELECT t FROM reel_core.trials t WHERE study_id = this_study AND stage = 3);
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
        -- A dated log of some size has a trend, which the ranker's usual weights follow.
        recipe.tuned := CASE WHEN reel_core.count_ratings() >= 200
            AND reel_core.newest_event_at(study.as_of, NULL) IS NOT NULL
            THEN jsonb_build_object('auto', jsonb_build_object('weights', (
                SELECT jsonb_object_agg(feature, prior) FROM reel_core.features WHERE prior <> 0)))
            ELSE '{}' END;
        recipe.study_id := NULL;
        recipe.rejected := NULL;
        recipe.why := format(
            'the defaults: tuning needs 100 users with held-out viewing, and has %s',
            study.test_users);
    ELSIF holder.trial_id IS NOT NULL
        AND reel_core.is_clearly_worse(best.trial_id, holder.trial_id)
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
        recipe.why := format('%s%s has NDCG@10 %s on %s of %s users%s; alone, %s',
            CASE WHEN best.stage = 2 THEN 'it favours, in this order, titles ' || study.lesson
                || CASE WHEN best.tuned #> '{auto, weights}' ? 'slot' THEN ''
                    ELSE '. The time of day made no difference' END || '. This ' END,
            best.label, round(best.ndcg::numeric, 4),
            coalesce('the viewing after '
                || to_char(study.cut AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI "UTC"'),
                'a random fifth of the ratings'),
            study.test_users, CASE WHEN best.stage = 2 THEN ', to which it was also fitted' END,
            (SELECT string_agg(format('%s has %s', model, round(ndcg::numeric, 4)), ', '
                ORDER BY ndcg DESC)
             FROM reel_core.best_variants(study.study_id)));
    END IF;

    INSERT INTO reel_core.recipes (tuned, why, study_id, with_worker, ratings, rejected,
        newest_event_at)
    VALUES (recipe.tuned, recipe.why, recipe.study_id,
        run.with_worker AND reel_core.setting('worker')::boolean, reel_core.count_ratings(),
        recipe.rejected, coalesce(reel_core.newest_event_at(study.as_of, NULL), '-infinity'))
    RETURNING recipe_id INTO new_recipe;
    UPDATE reel_core.runs SET recipe_id = new_recipe WHERE run_id = run.run_id;
    RAISE NOTICE 'auto: %', coalesce(recipe.rejected, recipe.why);
    PERFORM reel_core.add_step(run.run_id, NULL,
        CASE run.lane WHEN 'refresh' THEN 'plan_builds' ELSE 'plan_trials' END, run.run_id);
    RETURN NULL;
END
$$;
