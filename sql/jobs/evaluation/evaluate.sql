CREATE OR REPLACE PROCEDURE reel.evaluate(
    protocol text DEFAULT 'split', models text[] DEFAULT NULL, at timestamptz DEFAULT now(),
    cut timestamptz DEFAULT NULL, n integer DEFAULT NULL, max_tests integer DEFAULT NULL
) LANGUAGE plpgsql AS $$
BEGIN
    CALL reel_core.carry_out(reel_core.evaluation_request(protocol, models, at, cut, n, max_tests));
END
$$;
COMMENT ON PROCEDURE reel.evaluate IS
    'Measure models on the ratings as of `at`, without touching what is served. "split" trains up '
    'to `cut` and fills reel.split_results; "paper" hides each rating in turn and fills '
    'reel.paper_results. svd, lsa and ease are queued for pgreel worker. It commits, so call it '
    'outside a transaction.';

CREATE OR REPLACE FUNCTION reel_core.evaluation_request(
    protocol text, models text[], at timestamptz, cut timestamptz, n integer, max_tests integer
) RETURNS reel_core.request LANGUAGE sql STABLE AS $$
    SELECT 'evaluate',
        coalesce(nullif(models, '{}'), ARRAY(
            SELECT model FROM reel_core.models
            WHERE learns_from <> 'ticks'
                AND (protocol = 'split' OR learns_from IN ('ratings', 'content')))),
        at,
        jsonb_build_object('protocol', protocol, 'cut', cut,
            'n', coalesce(n, CASE protocol WHEN 'paper' THEN 5 ELSE 10 END),
            -- In SQL, each of the paper's tests scores a whole profile.
            'max_tests', coalesce(max_tests, CASE WHEN protocol = 'split' THEN 20000
                WHEN reel_core.fast_path_obstacle() IS NULL THEN 200000 ELSE 2000 END))
$$;

CREATE OR REPLACE FUNCTION reel_core.check_evaluation(request reel_core.request) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
    protocol constant text := request.options ->> 'protocol';
    cut constant timestamptz := (request.options ->> 'cut')::timestamptz;
    unversioned constant text := (SELECT min(model) FROM reel_core.models
        WHERE model = ANY (request.models) AND learns_from = 'ticks');
    ordered constant text := (SELECT min(model) FROM reel_core.models
        WHERE model = ANY (request.models) AND learns_from = 'dated ratings' AND is_personal);
BEGIN
    PERFORM reel_core.check_choice('protocol', protocol, '{split, paper}', 'Check the spelling.');
    IF protocol = 'paper' AND (cut IS NOT NULL OR 'auto' = ANY (request.models)) THEN
        PERFORM reel_core.reject('the paper''s protocol has no cut, and cannot test auto',
            'Use the protocol split for those.');
    ELSIF protocol = 'paper' AND ordered IS NOT NULL THEN
        PERFORM reel_core.reject(
            format('the paper''s protocol ignores time, which %s needs', ordered),
            'Use the protocol split.');
    ELSIF unversioned IS NOT NULL THEN
        PERFORM reel_core.reject(
            unversioned || ' changes with every event, so no split can test it',
            'Compare it in an experiment, or by a replay such as that in bench/.');
    ELSIF cut >= request.as_of THEN
        PERFORM reel_core.reject('cut must be before at', 'What lies between the two is the test.');
    ELSIF (request.options ->> 'n')::integer NOT BETWEEN 1 AND 200
        OR (request.options ->> 'max_tests')::integer < 1
    THEN
        PERFORM reel_core.reject('n must be from 1 to 200, and max_tests at least 1',
            'Leave them out for the defaults.');
    END IF;
END
$$;

-- A step that divides the data. To be judged fairly, auto is first tuned on the training data.
CREATE OR REPLACE FUNCTION reel_core.plan_evaluation(this_run integer, resume_after text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    asked reel_core.request := (reel_core.run(this_run)).request;
    new_study constant integer := reel_core.open_study(this_run, asked.options ->> 'protocol',
        asked.as_of, (asked.options ->> 'cut')::timestamptz, (asked.options ->> 'n')::integer,
        (asked.options ->> 'max_tests')::integer);
    study constant reel_core.studies := reel_core.study(new_study);
BEGIN
    IF study.test_users = 0 THEN
        RAISE EXCEPTION 'there is nothing to test: no user has a history, and more to hold out'
        USING ERRCODE = 'no_data_found', HINT = 'Load more events, or choose another cut or at.';
    END IF;
    asked.options := asked.options || jsonb_build_object('cut', study.cut, 'study', new_study);
    UPDATE reel_core.runs SET request = asked WHERE run_id = this_run;
    PERFORM reel_core.add_step(this_run, NULL,
        CASE WHEN 'auto' = ANY (asked.models) THEN 'begin_tuning' ELSE 'plan_trials' END, this_run);
    RETURN NULL;
END
$$;

-- A step that adds the trials that this run can do. If that is not all, the worker repeats the
-- whole evaluation, so that its rows compare with each other.
CREATE OR REPLACE FUNCTION reel_core.plan_trials(this_run integer, resume_after text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    run constant reel_core.runs := reel_core.run(this_run);
    study constant reel_core.studies :=
        reel_core.study(((run.request).options ->> 'study')::integer);
    tuned constant jsonb :=
        (SELECT r.tuned FROM reel_core.recipes r WHERE recipe_id = run.recipe_id);
    variant record;
    left_out text[];
BEGIN
    FOR variant IN SELECT * FROM reel_core.variants(study, (run.request).models, false) LOOP
        IF reel_core.needs_worker(variant.model) AND NOT run.with_worker THEN
            left_out := array_remove(left_out, variant.model) || variant.model;
        ELSIF study.protocol = 'paper' THEN
            PERFORM reel_core.add_paper_trial(study, variant.model, variant.tuned);
        ELSE
            PERFORM reel_core.add_split_trial(study, variant.model, variant.tuned);
        END IF;
    END LOOP;
    IF tuned IS NOT NULL THEN
        PERFORM reel_core.add_split_trial(
            study, 'auto', tuned || jsonb_build_object('auto', reel_core.params('auto', tuned)));
        PERFORM reel_core.add_step(this_run, NULL, 'give_verdict', study.study_id);
    END IF;
    IF left_out IS NOT NULL THEN
        PERFORM reel_core.queue_job(run, 'evaluation of ' || array_to_string(left_out, ', '));
    END IF;
    RETURN NULL;
END
$$;

-- A step that holds auto against the best of the other trials, user by user.
CREATE OR REPLACE FUNCTION reel_core.give_verdict(this_study integer, resume_after text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    verdict text;
BEGIN
    SELECT format('auto %s the best single model, %s: NDCG %s against %s, a difference of %s ± %s',
        CASE WHEN gain > 1.96 * error THEN 'beats' WHEN gain < -1.96 * error THEN 'loses to'
            ELSE 'cannot be told apart from' END,
        best.label, round(auto.ndcg::numeric, 4), round(best.ndcg::numeric, 4),
        round(gain::numeric, 4), round(1.96 * error::numeric, 4))
    INTO verdict
    FROM reel_core.trials auto JOIN reel_core.trials best USING (study_id),
        reel_core.paired_gain(auto.trial_id, best.trial_id)
    WHERE study_id = this_study AND auto.model = 'auto' AND best.model <> 'auto'
    ORDER BY best.ndcg DESC, best.trial_id LIMIT 1;
    IF FOUND THEN
        UPDATE reel_core.studies SET lesson = verdict WHERE study_id = this_study;
        RAISE NOTICE '%', verdict;
    END IF;
    RETURN NULL;
END
$$;
