-- The variants of some models, each as a recipe of that model alone. A model with nothing to learn
-- from is left out, as are variants that configured parameters have made equal.
CREATE OR REPLACE FUNCTION reel_core.variants(study reel_core.studies, names text[], quick boolean)
RETURNS TABLE (model text, tuned jsonb) LANGUAGE sql STABLE AS $$
    SELECT model, tuned
    FROM (
        SELECT DISTINCT ON (m.model, reel_core.params(m.model, v.tuned)) m.model, v.tuned, place
        FROM reel_core.models m, unnest(m.variants) WITH ORDINALITY AS listed (variant, place),
            LATERAL (SELECT jsonb_build_object(m.model, variant,
                'auto', jsonb_build_object('weights', jsonb_build_object(m.model, 1))) AS tuned) v
        WHERE m.model = ANY (names) AND (NOT quick OR place <= m.quick_variants)
            AND (learns_from <> 'content' OR reel_core.has_content())
            AND (learns_from <> 'dated ratings'
                OR reel_core.newest_event_at(study.as_of, study.study_id) IS NOT NULL)
        ORDER BY m.model, reel_core.params(m.model, v.tuned), place) distinct_ones
    ORDER BY model, place
$$;

-- A recipe in words, less what is as by default: "ease lambda=600 + 4 x trending".
CREATE OR REPLACE FUNCTION reel_core.describe(tuned jsonb) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN is_ranker THEN 'ranker of ' ELSE '' END || coalesce(string_agg(concat(
        CASE WHEN NOT is_ranker THEN nullif(weight #>> '{}', '1') || ' x ' END, model, (
            SELECT string_agg(format(' %s=%s', name, given #>> '{}'), '' ORDER BY name)
            FROM jsonb_each(reel_core.params(model, tuned)) AS in_force (name, given)
            JOIN reel_core.parameters p USING (name)
            WHERE p.scope = model AND given <> p.default_value)),
        ' + ' ORDER BY weight DESC, model) FILTER (WHERE steps IS NOT NULL), 'charts')
    FROM reel_core.is_ranker(tuned #> '{auto, weights}'),
        jsonb_each(tuned #> '{auto, weights}') AS blend (model, weight)
    LEFT JOIN reel_core.models USING (model)
    WHERE weight > '0' GROUP BY is_ranker
$$;

CREATE OR REPLACE FUNCTION reel_core.add_trial(
    study reel_core.studies, name text, recipe jsonb, version_ids integer[]
) RETURNS reel_core.trials LANGUAGE sql AS $$
    INSERT INTO reel_core.trials (study_id, stage, model, tuned, label, params, versions)
    VALUES (study.study_id, study.stage, name, recipe, reel_core.describe(recipe),
        (SELECT jsonb_object_agg(model, CASE model WHEN 'auto' THEN recipe -> 'auto'
            ELSE reel_core.params(model, recipe) END)
         FROM reel_core.models WHERE recipe #> '{auto, weights}' ? model OR model = name),
        version_ids)
    RETURNING *
$$;

-- The study's version of a model with these parameters, which is built unless it has one.
CREATE OR REPLACE FUNCTION reel_core.study_version(
    study reel_core.studies, name text, wanted jsonb, OUT its_version integer
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT version INTO its_version FROM reel_core.versions
    WHERE study_id = study.study_id AND model = name AND params = wanted;
    IF NOT FOUND THEN
        its_version := reel_core.add_build(
            study.run_id, name, wanted, coalesce(study.cut, study.as_of), study.study_id, NULL);
        PERFORM reel_core.add_step(study.run_id, NULL, 'fill_lists', its_version)
        WHERE (reel_core.version(its_version)).list_length IS NOT NULL;
    END IF;
END
$$;

-- Those of all the models that a recipe weighs, and for a ranker, auto's own.
CREATE OR REPLACE FUNCTION reel_core.recipe_versions(study reel_core.studies, recipe jsonb)
RETURNS integer[] LANGUAGE sql AS $$
    SELECT array_agg(reel_core.study_version(study, model,
        CASE model WHEN 'auto' THEN '{}' ELSE reel_core.params(model, recipe) END))
    FROM (SELECT model FROM reel_core.models
          WHERE recipe #> ARRAY['auto', 'weights', model] > '0'
              OR (model = 'auto' AND reel_core.is_ranker(recipe #> '{auto, weights}'))
          ORDER BY model) weighed
$$;
