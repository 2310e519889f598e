CREATE OR REPLACE PROCEDURE reel.tune(at timestamptz DEFAULT now(), force boolean DEFAULT false)
LANGUAGE plpgsql AS $$
BEGIN
    CALL reel_core.carry_out(('tune', '{auto}', at, jsonb_build_object('force', force)));
END
$$;
COMMENT ON PROCEDURE reel.tune IS
    'Search the models'' parameters and fit the ranker on held-out data, then refresh auto. What '
    'needs svd, lsa or ease is queued for pgreel worker. reel.auto shows the result. It commits, '
    'so call it outside a transaction.';

-- Tuning is these steps. The first study holds out the newest viewing, and has all the trials:
--   begin_tuning      tries each model's variants (stage 1)
--   plan_examples     builds the best of those for a study, and collect_examples reads their lists;
--                     the same again for up to three earlier studies, one period before another
--   try_ranker        fits the ranker, and tries it (stage 2) beside the serving recipe (stage 3)
--   conclude_tuning

CREATE OR REPLACE FUNCTION reel_core.begin_tuning(this_run integer, resume_after text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    request constant reel_core.request := (reel_core.run(this_run)).request;
    -- Inside an evaluation, tuning knows only that one's training data.
    new_study constant integer := reel_core.open_study(this_run, 'tuning',
        coalesce((request.options ->> 'cut')::timestamptz, request.as_of), NULL, 10, 5000,
        (request.options ->> 'study')::integer);
    study reel_core.studies := reel_core.study(new_study);
BEGIN
    IF study.test_users < 100 THEN
        PERFORM reel_core.add_step(this_run, NULL, 'conclude_tuning', new_study);
        RETURN NULL;
    END IF;
    UPDATE reel_core.studies SET stage = 1 WHERE study_id = new_study RETURNING * INTO study;
    PERFORM reel_core.add_split_trial(study, model, tuned) FROM reel_core.variants(
        study, ARRAY(SELECT model FROM reel_core.models), request.kind <> 'tune');
    PERFORM reel_core.add_step(this_run, NULL, 'plan_examples', new_study);
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.tuning_studies(this_run integer) RETURNS integer[]
LANGUAGE sql STABLE AS $$
    SELECT array_agg(study_id ORDER BY study_id) FROM reel_core.studies
    WHERE run_id = this_run AND protocol = 'tuning'
$$;

-- Each model's best variant, and a ranker with the prior weights. Its models are the registered
-- features, and the best of the other personal ones.
CREATE OR REPLACE FUNCTION reel_core.draft_recipe(this_run integer) RETURNS jsonb
LANGUAGE sql STABLE AS $$
    WITH best AS MATERIALIZED (
        SELECT * FROM reel_core.best_variants((reel_core.tuning_studies(this_run))[1])
    ), weights AS (
        SELECT feature, prior FROM reel_core.features
        WHERE feature NOT IN (SELECT model FROM reel_core.models EXCEPT SELECT model FROM best)
        UNION ALL
        (SELECT model, 0.3 FROM best
         WHERE is_personal AND model NOT IN (SELECT feature FROM reel_core.features)
         ORDER BY ndcg DESC, trial_id LIMIT 1)
    )
    SELECT jsonb_object_agg(model, tuned -> model) || jsonb_build_object('auto',
        jsonb_build_object('weights', (SELECT jsonb_object_agg(feature, prior) FROM weights)))
    FROM best
$$;

CREATE OR REPLACE FUNCTION reel_core.try_ranker(this_study integer, resume_after text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    study reel_core.studies := reel_core.study(this_study);
    draft constant jsonb := reel_core.draft_recipe(study.run_id);
    fitted constant record :=
        reel_core.fit_ranker(reel_core.tuning_studies(study.run_id), draft #> '{auto, weights}');
    serving constant jsonb := (reel_core.serving_recipe()).tuned;
BEGIN
    UPDATE reel_core.studies SET stage = 2, lesson = fitted.lesson WHERE study_id = this_study
    RETURNING * INTO study;
    PERFORM reel_core.add_split_trial(
        study, 'auto', jsonb_set(draft, '{auto, weights}', fitted.weights));
    IF serving IS NOT NULL AND (reel_core.run(study.run_id)).lane = 'refresh' THEN
        study.stage := 3;
        PERFORM reel_core.add_split_trial(study, 'auto', serving || jsonb_build_object(
            'auto', jsonb_build_object('weights', reel_core.params('auto', serving) -> 'weights')));
    END IF;
    PERFORM reel_core.add_step(study.run_id, NULL, 'conclude_tuning', this_study);
    RETURN NULL;
END
$$;
