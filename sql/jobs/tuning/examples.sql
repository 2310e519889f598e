CREATE OR REPLACE FUNCTION reel_core.plan_examples(this_study integer, resume_after text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    study constant reel_core.studies := reel_core.study(this_study);
BEGIN
    PERFORM reel_core.recipe_versions(study, reel_core.draft_recipe(study.run_id));
    PERFORM reel_core.study_version(study, 'popular', reel_core.params('popular'))
    WHERE EXISTS (SELECT 1 FROM reel_core.preferences WHERE stated_at <= study.cut);
    PERFORM reel_core.add_step(study.run_id, NULL, 'collect_examples', this_study);
    PERFORM reel_core.add_step(study.run_id, NULL, 'open_earlier_study', this_study);
    RETURN NULL;
END
$$;

-- A step that writes, for some test users, the candidates at the study's cut with their features,
-- in order of name. A case has the titles that the user began in one time slot. Each of a user's n
-- titles weighs min(1, 10 / n) over the best DCG@10 of n, so that every user counts as in NDCG.
CREATE OR REPLACE FUNCTION reel_core.collect_examples(this_study integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET jit = off AS $$
DECLARE
    study constant reel_core.studies := reel_core.study(this_study);
    draft constant jsonb := reel_core.draft_recipe(study.run_id);
    params constant jsonb := reel_core.params('auto') || (draft -> 'auto');
    versions constant integer[] := reel_core.recipe_versions(study, draft);
    sources constant reel_core.fitted_model[] := reel_core.fitted_models(versions);
    ranker constant reel_core.rankers :=
        (SELECT r FROM reel_core.rankers r WHERE version = ANY (versions));
    names constant text[] :=
        ARRAY(SELECT jsonb_object_keys(params -> 'weights') COLLATE "C" ORDER BY 1);
    clock constant reel_core.slot_clock := reel_core.slot_clock();
    neighbours constant reel_core.fitted_model :=
        (SELECT s FROM unnest(sources) s WHERE model = 'item_knn');
    popular constant integer := (
        SELECT min(version) FROM reel_core.versions
        WHERE study_id = this_study AND model = 'popular');
    test record;
    stated text[];
    lead reel_core.component;
    lists reel_core.component[];
    household record;
    places integer[];
BEGIN
    FOR test IN
        SELECT row_number() OVER (ORDER BY user_id, slot) AS number, profile, watched, slot,
            least(1, 10.0 / n) / (SELECT sum(ln(2) / ln(rank + 1))
                FROM generate_series(1, least(n, 10)) rank) AS each
        FROM (SELECT user_id, reel_core.as_profile(s) AS profile, held_out, held_out_at,
                  cardinality(held_out) AS n
              FROM reel_core.study_profiles s WHERE study_id = this_study AND held_out IS NOT NULL
              ORDER BY reel_core.hash_fraction(user_id)
              LIMIT CASE WHEN study.cut IS NULL THEN 4000 ELSE 1000 END) tested,
            LATERAL (SELECT reel_core.slot_bit(at, clock) AS slot, array_agg(key) AS watched
                     FROM unnest(held_out, held_out_at) AS h (key, at) GROUP BY 1) by_slot
    LOOP
        lists := reel_core.ranker_lists(sources, params -> 'weights', test.profile);
        stated := ARRAY(
            SELECT term FROM reel_core.preferences_of((test.profile).user_id)
            WHERE popular IS NOT NULL AND stated_at <= study.cut);
        FOREACH lead IN ARRAY ARRAY[
            reel_core.slot_component(
                neighbours, test.profile, test.slot, (params ->> 'slot_weight')::float8),
            CASE WHEN stated <> '{}' THEN reel_core.preferred_items(
                stated, popular, (params ->> 'preference_weight')::float8) END]
        LOOP
            CONTINUE WHEN (lead.weight > 0) IS NOT TRUE;
            lists := lists || reel_core.as_feature(lead.source, params -> 'weights',
                (lead.item_keys, lead.scores), reel_core.lead_scale() * lead.weight);
        END LOOP;
        household := reel_core.household_signals(ranker, test.profile);
        places := ARRAY(
            SELECT array_position(ranker.features || 'genre'::text
                || ARRAY(SELECT source FROM unnest(lists)), name) FROM unnest(names) name);
        WITH candidates AS MATERIALIZED (
            SELECT *, item_key = ANY (test.watched) AS is_watched
            FROM reel_core.ranker_candidates(ranker, lists, household.favourite, test.profile)
        )
        INSERT INTO reel_core.ranker_examples
        SELECT is_watched::integer * test.each, this_study, test.number, row_number() OVER (),
            reel_core.example_features(
                places, item_key, own, reel_core.taste_sum(0::real || household.affinities, '{}',
                    genres), household.factors, lists)
        FROM candidates WHERE EXISTS (SELECT FROM candidates WHERE is_watched);
    END LOOP;
    RETURN NULL;
END
$$;

-- A candidate's own features, its genre's, and its lists', taken in this order.
CREATE OR REPLACE FUNCTION reel_core.example_features(
    places integer[], key integer, own real[], affinity float8, factors float8[],
    lists reel_core.component[], OUT features real[]
) LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    last_own constant integer := cardinality(own);
    place integer;
BEGIN
    FOREACH place IN ARRAY places LOOP
        features := features || coalesce(CASE
            WHEN place <= last_own THEN own[place] * factors[place]
            WHEN place = last_own + 1 THEN affinity
            ELSE lists[place - last_own - 1].scores[
                array_position(lists[place - last_own - 1].item_keys, key)] END, 0)::real;
    END LOOP;
END
$$;

-- A step that goes one period further back, or else on to the fit.
CREATE OR REPLACE FUNCTION reel_core.open_earlier_study(this_study integer, resume_after text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    study constant reel_core.studies := reel_core.study(this_study);
    so_far constant integer[] := reel_core.tuning_studies(study.run_id);
    earlier integer;
BEGIN
    IF study.cut IS NOT NULL AND cardinality(so_far) < 4 THEN
        earlier := reel_core.open_study(study.run_id, 'tuning', study.cut,
            study.cut - (SELECT period FROM reel_core.study(so_far[1])), 10, 1000, this_study);
    END IF;
    IF (reel_core.study(earlier)).test_users > 0 THEN
        PERFORM reel_core.add_step(study.run_id, NULL, 'plan_examples', earlier);
    ELSE
        PERFORM reel_core.add_step(study.run_id, 'fit the ranker', 'try_ranker', so_far[1]);
    END IF;
    RETURN NULL;
END
$$;
