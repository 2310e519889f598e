CREATE OR REPLACE FUNCTION reel_core.add_split_trial(
    study reel_core.studies, name text, recipe jsonb
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    trial reel_core.trials;
BEGIN
    IF reel_core.recipe_needs_worker(recipe) AND NOT ((reel_core.run(study.run_id)).with_worker
        AND (study.protocol <> 'tuning' OR reel_core.setting('worker')::boolean))
    THEN
        RETURN;
    END IF;
    trial := reel_core.add_trial(study, name, recipe, reel_core.recipe_versions(study, recipe));
    PERFORM reel_core.add_step(study.run_id, NULL, 'score_split_trial', trial.trial_id);
END
$$;

-- A step that lists n titles for each test user, as serving does but with no gate or context,
-- and measures the lists. Novelty is the mean of -log2 of a title's share of viewers.
CREATE OR REPLACE FUNCTION reel_core.score_split_trial(this_trial integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET jit = off AS $$
DECLARE
    trial reel_core.trials := (SELECT t FROM reel_core.trials t WHERE trial_id = this_trial);
    study constant reel_core.studies := reel_core.study(trial.study_id);
    sources constant reel_core.fitted_model[] := reel_core.fitted_models(trial.versions);
    ranker constant integer := (SELECT version FROM unnest(sources) WHERE model = 'auto');
    users constant float8 :=
        (SELECT count(*) FROM reel_core.study_profiles WHERE study_id = study.study_id);
    titles constant float8 :=
        (SELECT count(*) FROM reel_core.study_items WHERE study_id = study.study_id);
BEGIN
    WITH lists AS MATERIALIZED (
        SELECT s.user_id, s.held_out,
            (reel_core.shortlist((l.item_keys, l.scores), s.item_keys, study.n)).item_keys AS listed
        FROM reel_core.study_profiles s, reel_core.recipe_list(
            ranker, sources, trial.tuned #> '{auto, weights}', reel_core.as_profile(s)) l
        WHERE s.study_id = study.study_id AND s.held_out IS NOT NULL
    ), measured AS (
        SELECT user_id, hits / cardinality(held_out) AS recall, hits / study.n AS precision,
            gain / (SELECT sum(ln(2::float8) / ln(rank + 1::float8))
                    FROM generate_series(1, least(study.n, cardinality(held_out))) rank) AS ndcg,
            novelty
        FROM lists, LATERAL (
            SELECT (count(*) FILTER (WHERE key = ANY (held_out)))::float8 AS hits,
                coalesce(sum(ln(2::float8) / ln(rank + 1::float8))
                    FILTER (WHERE key = ANY (held_out)), 0) AS gain,
                avg(ln(users / coalesce((
                    SELECT viewers FROM reel_core.study_items i
                    WHERE i.study_id = study.study_id AND i.item_key = key), 1)) / ln(2::float8)
                ) AS novelty
            FROM unnest(listed) WITH ORDINALITY AS l (key, rank)) found
    ), kept AS (
        INSERT INTO reel_core.trial_scores SELECT this_trial, user_id, ndcg FROM measured
    )
    UPDATE reel_core.trials
    SET done = true,
        coverage = (SELECT count(*) FILTER (WHERE EXISTS (
                        SELECT FROM reel_core.study_items i
                        WHERE i.study_id = study.study_id AND i.item_key = key OFFSET 0))
                    FROM (SELECT DISTINCT unnest(listed) AS key FROM lists) shown)
                        / nullif(titles, 0),
        (recall, recall_error, precision, precision_error,
            ndcg, ndcg_error, novelty, novelty_error) = (
            SELECT avg(m.recall), stddev(m.recall) / sqrt(count(*)),
                avg(m.precision), stddev(m.precision) / sqrt(count(*)),
                avg(m.ndcg), stddev(m.ndcg) / sqrt(count(*)),
                avg(m.novelty), stddev(m.novelty) / sqrt(count(m.novelty))
            FROM measured m)
    WHERE trial_id = this_trial RETURNING * INTO trial;
    RAISE NOTICE 'tried %: NDCG@% %', trial.label, study.n, round(trial.ndcg::numeric, 4);
    RETURN NULL;
END
$$;
