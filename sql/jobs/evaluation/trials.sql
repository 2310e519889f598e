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
    SELECT string_agg(concat(nullif(weight #>> '{}', '1') || ' x ', model, (
            SELECT string_agg(format(' %s=%s', name, given #>> '{}'), '' ORDER BY name)
            FROM jsonb_each(reel_core.params(model, tuned)) AS in_force (name, given)
            JOIN reel_core.parameters p USING (name)
            WHERE p.scope = model AND given <> p.default_value)),
        ' + ' ORDER BY weight DESC, model)
    FROM jsonb_each(tuned #> '{auto, weights}') AS blend (model, weight) WHERE weight > '0'
$$;

CREATE OR REPLACE FUNCTION reel_core.add_trial(
    study reel_core.studies, name text, recipe jsonb, version_ids integer[]
) RETURNS reel_core.trials LANGUAGE sql AS $$
    INSERT INTO reel_core.trials (study_id, stage, model, tuned, label, params, versions)
    VALUES (study.study_id, study.stage, name, recipe, reel_core.describe(recipe),
        (SELECT jsonb_object_agg(model, reel_core.params(model, recipe))
         FROM jsonb_object_keys(recipe #> '{auto, weights}') model),
        version_ids)
    RETURNING *
$$;

-- The study's version of a model with these parameters. It is built unless one has its weights.
CREATE OR REPLACE FUNCTION reel_core.study_version(study reel_core.studies, name text, wanted jsonb)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    twin reel_core.versions;
    found_version integer;
BEGIN
    SELECT * INTO twin FROM reel_core.versions
    WHERE study_id = study.study_id AND model = name
        AND params - 'recency_half_life' = wanted - 'recency_half_life'
    ORDER BY params <> wanted, version LIMIT 1;
    IF twin.params = wanted THEN
        RETURN twin.version;
    ELSIF FOUND THEN
        INSERT INTO reel_core.versions
            (model, params, run_id, as_of, study_id, list_length, weights_of)
        VALUES (name, wanted, twin.run_id, twin.as_of, twin.study_id, twin.list_length,
            twin.version) RETURNING version INTO found_version;
    ELSE
        found_version := reel_core.add_build(
            study.run_id, name, wanted, coalesce(study.cut, study.as_of), study.study_id, NULL);
    END IF;
    IF (reel_core.version(found_version)).list_length IS NOT NULL THEN
        PERFORM reel_core.add_step(study.run_id, NULL, 'fill_lists', found_version);
    END IF;
    RETURN found_version;
END
$$;
