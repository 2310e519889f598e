-- Tuning climbs in stages. Each proposes a few trials, and the best of them replaces the recipe so
-- far only if it wins by more than its own noise:
--   1 each model's variants   2 recency   3 a second personal model   4 a chart
--   5 the serving recipe

CREATE OR REPLACE PROCEDURE reel.tune(at timestamptz DEFAULT now(), force boolean DEFAULT false)
LANGUAGE plpgsql AS $$
BEGIN
    CALL reel_core.carry_out(('tune', '{auto}', at, jsonb_build_object('force', force)));
END
$$;
COMMENT ON PROCEDURE reel.tune IS
    'Search models, parameters and blends on held-out data, then refresh auto with the best. The '
    'search over svd, lsa and ease is queued for pgreel worker. reel.auto shows the choice. It '
    'commits, so call it outside a transaction.';

CREATE OR REPLACE FUNCTION reel_core.begin_tuning(this_run integer, resume_after text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    run constant reel_core.runs := reel_core.run(this_run);
    -- Inside an evaluation, tuning knows only that one's training data.
    study constant integer := reel_core.open_study(this_run, 'tuning',
        coalesce(((run.request).options ->> 'cut')::timestamptz, (run.request).as_of),
        NULL, 10, 5000, ((run.request).options ->> 'study')::integer);
BEGIN
    PERFORM reel_core.add_step(this_run, NULL, 'next_tuning_stage', study);
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.next_tuning_stage(this_study integer, resume_after text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    study reel_core.studies := reel_core.study(this_study);
    run constant reel_core.runs := reel_core.run(study.run_id);
    proposal record;
BEGIN
    IF study.test_users < 100 OR study.stage = 5 THEN
        PERFORM reel_core.conclude_tuning(study);
        RETURN NULL;
    END IF;
    IF study.stage = 1 THEN
        study.best_trial := (SELECT trial_id FROM reel_core.best_variants(this_study)
                             WHERE is_personal ORDER BY ndcg DESC, trial_id LIMIT 1);
    ELSIF study.stage > 1 THEN
        study.best_trial := reel_core.winner(study.best_trial, ARRAY(
            SELECT trial_id FROM reel_core.trials
            WHERE study_id = this_study AND stage = study.stage));
    END IF;
    study.stage := study.stage + 1;
    UPDATE reel_core.studies SET stage = study.stage, best_trial = study.best_trial
    WHERE study_id = this_study;

    FOR proposal IN SELECT * FROM reel_core.proposals(study, run) LOOP
        PERFORM reel_core.add_split_trial(study, proposal.model, proposal.tuned);
    END LOOP;
    PERFORM reel_core.add_step(run.run_id, NULL, 'next_tuning_stage', this_study);
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.proposals(study reel_core.studies, run reel_core.runs)
RETURNS TABLE (model text, tuned jsonb) LANGUAGE plpgsql STABLE AS $$
DECLARE
    quick constant boolean := (run.request).kind <> 'tune';
    best constant jsonb :=
        (SELECT t.tuned FROM reel_core.trials t WHERE trial_id = study.best_trial);
    weights constant jsonb := best #> '{auto, weights}';
    serving constant jsonb := (reel_core.serving_recipe()).tuned;
BEGIN
    IF study.stage = 1 THEN
        RETURN QUERY SELECT v.model, v.tuned
        FROM reel_core.variants(study, ARRAY(SELECT m.model FROM reel_core.models m), quick) v;
    ELSIF study.stage = 2 AND study.cut IS NOT NULL THEN
        RETURN QUERY SELECT lead,
            jsonb_set(best, ARRAY[lead, 'recency_half_life'], to_jsonb(half_life))
        FROM jsonb_object_keys(weights) lead,
            unnest('{3 days, 21 days, 150 days}'::text[]) half_life;
    ELSIF study.stage IN (3, 4) THEN
        RETURN QUERY
        SELECT 'auto', jsonb_set(other.tuned || best, ARRAY['auto', 'weights', other.model],
            to_jsonb(weight))
        FROM (
            SELECT * FROM reel_core.best_variants(study.study_id) b
            WHERE is_personal = (study.stage = 3) AND NOT weights ? b.model
            ORDER BY ndcg DESC, trial_id LIMIT CASE WHEN quick THEN 1 END) other,
            unnest(CASE study.stage WHEN 3 THEN '{0.25, 1}'
                ELSE '{0.25, 1, 4, 16, 64}' END::numeric[]) weight;
    ELSIF study.stage = 5 AND run.lane = 'refresh' AND serving IS NOT NULL THEN
        RETURN QUERY SELECT 'auto', jsonb_set(serving, '{auto}', coalesce(serving -> 'auto', '{}')
            || jsonb_build_object('weights', reel_core.params('auto', serving) -> 'weights'));
    END IF;
END
$$;

-- The mean gain in NDCG of one trial over another, user by user, and its standard error.
CREATE OR REPLACE FUNCTION reel_core.paired_gain(
    challenger integer, holder integer, OUT gain float8, OUT error float8
) LANGUAGE sql STABLE AS $$
    SELECT avg(difference), coalesce(stddev(difference) / sqrt(count(*)), 0)
    FROM (
        SELECT sum(CASE trial_id WHEN challenger THEN ndcg ELSE 0 END
            - CASE trial_id WHEN holder THEN ndcg ELSE 0 END) AS difference
        FROM reel_core.trial_scores WHERE trial_id IN (challenger, holder) GROUP BY user_id) users
$$;

CREATE OR REPLACE FUNCTION reel_core.winner(holder integer, challengers integer[]) RETURNS integer
LANGUAGE sql STABLE AS $$
    SELECT coalesce((
        SELECT challenger FROM unnest(challengers) challenger,
            reel_core.paired_gain(challenger, holder)
        WHERE gain > error ORDER BY gain DESC, challenger LIMIT 1), holder)
$$;

-- Each model's first variant, unless another beats it.
CREATE OR REPLACE FUNCTION reel_core.best_variants(this_study integer)
RETURNS TABLE (trial_id integer, model text, is_personal boolean, tuned jsonb, ndcg float8)
LANGUAGE sql STABLE AS $$
    SELECT t.trial_id, t.model, m.is_personal, t.tuned, t.ndcg
    FROM (
        SELECT reel_core.winner(min(trial_id), array_agg(trial_id)) AS trial_id
        FROM reel_core.trials WHERE study_id = this_study AND stage = 1 GROUP BY model) best
    JOIN reel_core.trials t USING (trial_id) JOIN reel_core.models m USING (model)
$$;
