-- One component for each model of a blend that has something to offer: its precomputed candidates,
-- or the same made on the spot, scaled so that the best of them has the model's weight.
CREATE OR REPLACE FUNCTION reel_core.model_components(
    sources reel_core.fitted_model[], weights jsonb, profile reel_core.profiles
) RETURNS reel_core.component[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    fitted reel_core.fitted_model;
    weight float8;
    list reel_core.candidates;
    components reel_core.component[] := ARRAY[]::reel_core.component[];
BEGIN
    FOREACH fitted IN ARRAY sources LOOP
        weight := (weights ->> fitted.model)::float8;
        CONTINUE WHEN (weight > 0) IS NOT TRUE;
        IF NOT fitted.is_personal THEN
            SELECT array_agg(item_key), array_agg(score) INTO list
            FROM (SELECT item_key, score FROM reel_core.charts
                  WHERE version = fitted.version ORDER BY rank LIMIT 100) head;
        ELSE
            list := reel_core.current_list(fitted, profile);
        END IF;
        IF list.scores[1] > 0 THEN
            components := components || (fitted.model, weight / list.scores[1],
                list.item_keys, list.scores)::reel_core.component;
        END IF;
    END LOOP;
    RETURN components;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.blend(components reel_core.component[])
RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT (array_agg(key), array_agg(total::real))::reel_core.candidates
        FROM (
            SELECT key, sum(weight * score) AS total
            FROM (SELECT unnest(item_keys) AS key, unnest(scores) AS score, weight
                FROM unnest(components)) p
            GROUP BY key) totals
        WHERE total > 1e-30);
END
$$;

-- The component that adds most to an item.
CREATE OR REPLACE FUNCTION reel_core.main_source(
    components reel_core.component[], item_key integer, OUT source text
) LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    component reel_core.component;
    share float8;
    largest float8 := 0;
BEGIN
    FOREACH component IN ARRAY components LOOP
        share := component.weight * component.scores[array_position(component.item_keys, item_key)];
        IF share > largest THEN
            largest := share;
            source := component.source;
        END IF;
    END LOOP;
END
$$;

-- Two blends as one, in which the second's best has `share` of the say.
CREATE OR REPLACE FUNCTION reel_core.mix_blends(
    first reel_core.component[], second reel_core.component[], share float8
) RETURNS reel_core.component[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    first_best constant float8 :=
        (SELECT max(score) FROM unnest((reel_core.blend(first)).scores) score);
    second_best constant float8 :=
        (SELECT max(score) FROM unnest((reel_core.blend(second)).scores) score);
BEGIN
    RETURN ARRAY(
        SELECT (source, weight * (1 - share) / first_best, item_keys, scores)::reel_core.component
        FROM unnest(first) WHERE first_best > 0
        UNION ALL
        SELECT (source, weight * share / second_best, item_keys, scores)::reel_core.component
        FROM unnest(second) WHERE second_best > 0);
END
$$;
