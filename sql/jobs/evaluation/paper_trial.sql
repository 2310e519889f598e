-- Adds a build and a test for each fold. A content model learns from no user, and needs no folds.
CREATE OR REPLACE FUNCTION reel_core.add_paper_trial(
    study reel_core.studies, name text, recipe jsonb
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    trial constant reel_core.trials := reel_core.add_trial(study, name, recipe, '{}');
    fold integer;
    new_version integer;
BEGIN
    FOREACH fold IN ARRAY CASE (reel_core.model(name)).learns_from
        WHEN 'content' THEN '{NULL}' ELSE '{0,1,2,3,4,5,6,7,8,9}' END::integer[]
    LOOP
        new_version := reel_core.add_build(study.run_id, name,
            reel_core.params(name, recipe) - 'recency_half_life',
            study.as_of, study.study_id, fold);
        UPDATE reel_core.trials SET versions = versions || new_version
        WHERE trial_id = trial.trial_id;
        PERFORM reel_core.add_step(study.run_id, NULL, 'score_paper_fold', trial.trial_id);
    END LOOP;
END
$$;

-- A step that tests the trial's next fold, then drops its version.
CREATE OR REPLACE FUNCTION reel_core.score_paper_fold(this_trial integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    trial reel_core.trials := (SELECT t FROM reel_core.trials t WHERE trial_id = this_trial);
    build constant reel_core.versions := reel_core.version(trial.versions[1]);
    fitted constant reel_core.fitted_model := (reel_core.fitted_models(ARRAY[build.version]))[1];
    n constant integer := (reel_core.study(trial.study_id)).n;
    tested bigint[];
    returned bigint[];
BEGIN
    CREATE TEMP TABLE reel_hits (item_key integer);
    IF NOT fitted.is_personal THEN
        PERFORM reel_core.find_chart_hits(build, n);
    ELSIF NOT (reel_core.has_kernels(build.version, 'plpython')
        AND reel_core.try_fast_path('python_hits', build.version, n::text))
    THEN
        PERFORM reel_core.find_hits(build, fitted, n);
    END IF;
    tested := reel_core.count_by_segment(trial.study_id,
        ARRAY(SELECT unnest(held_out) FROM reel_core.fold_users(build.study_id, build.fold)));
    returned := reel_core.count_by_segment(trial.study_id,
        ARRAY(SELECT item_key FROM pg_temp.reel_hits));
    DROP TABLE pg_temp.reel_hits;

    UPDATE reel_core.trials
    SET tests = ARRAY(SELECT unnest(tests) + unnest(tested)),
        hits = ARRAY(SELECT unnest(hits) + unnest(returned)),
        versions = versions[2:], done = cardinality(versions) = 1
    WHERE trial_id = this_trial RETURNING * INTO trial;
    PERFORM reel_core.drop_rows_of('version', ARRAY[build.version]);
    IF trial.done THEN
        RAISE NOTICE 'tried %: % hits in % tests', trial.label, trial.hits[1], trial.tests[1];
    END IF;
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.fold_users(study integer, this_fold integer)
RETURNS SETOF reel_core.study_profiles LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.study_profiles
    WHERE study_id = study AND held_out IS NOT NULL AND (fold = this_fold) IS NOT FALSE
$$;

CREATE OR REPLACE FUNCTION reel_core.count_by_segment(study integer, keys integer[])
RETURNS bigint[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY[count(*), count(*) FILTER (WHERE NOT in_top_10),
        count(*) FILTER (WHERE NOT in_head)]
    FROM unnest(keys) key, LATERAL (
        SELECT * FROM reel_core.study_items WHERE study_id = study AND item_key = key OFFSET 0) i
$$;

-- Hides each test in turn. It is a hit if the rest of the profile brings it back in the top n.
CREATE OR REPLACE FUNCTION reel_core.find_hits(
    build reel_core.versions, fitted reel_core.fitted_model, n integer
) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    INSERT INTO pg_temp.reel_hits
    SELECT hidden
    FROM reel_core.fold_users(build.study_id, build.fold) s, unnest(s.held_out) hidden,
        array_position(s.item_keys, hidden) place,
        LATERAL (SELECT array_remove(s.item_keys, hidden) AS item_keys,
            s.ratings[:place - 1] || s.ratings[place + 1:] AS ratings OFFSET 0) rest,
        reel_core.shortlist(
            reel_core.score(fitted, (s.user_id, NULL, NULL, rest.item_keys, rest.ratings,
                NULL, NULL, NULL, NULL, NULL, NULL, NULL)),
            rest.item_keys, n) list
    WHERE hidden = ANY (list.item_keys);
END
$$;

-- In a chart, a hidden title returns if it stands before the n-th title that the user has not rated
CREATE OR REPLACE FUNCTION reel_core.find_chart_hits(build reel_core.versions, n integer)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    chart constant integer[] :=
        ARRAY(SELECT item_key FROM reel_core.charts WHERE version = build.version ORDER BY rank);
BEGIN
    INSERT INTO pg_temp.reel_hits
    SELECT key
    FROM reel_core.fold_users(build.study_id, build.fold) s, LATERAL (
        SELECT key, count(*) FILTER (WHERE key NOT IN (SELECT unnest(s.item_keys)))
            OVER (ORDER BY rank) AS unrated_before
        FROM unnest(chart[:n + cardinality(s.item_keys)]) WITH ORDINALITY
            AS head (key, rank)) ranked
    WHERE unrated_before < n AND key = ANY (s.held_out);
END
$$;
