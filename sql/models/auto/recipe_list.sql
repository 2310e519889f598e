-- The `length` best of some titles, in order.
CREATE OR REPLACE FUNCTION reel_core.in_order(INOUT list reel_core.ranked_list, length integer)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT coalesce(array_agg(key), '{}'), coalesce(array_agg(score), '{}'), array_agg(source)
    INTO list.item_keys, list.scores, list.sources
    FROM (
        SELECT * FROM (
            SELECT * FROM (SELECT unnest(list.item_keys) AS key, unnest(list.scores) AS score,
                unnest(list.sources) AS source) entries
            ORDER BY score DESC FETCH FIRST (length) ROWS WITH TIES) leaders
        ORDER BY score DESC, (SELECT item_id FROM reel_core.items WHERE item_key = key)
        LIMIT length) best;
END
$$;

-- A blend as a list. One model alone keeps its own scores.
CREATE OR REPLACE FUNCTION reel_core.blended_list(components reel_core.component[])
RETURNS reel_core.ranked_list LANGUAGE plpgsql STABLE AS $$
DECLARE
    list reel_core.ranked_list;
BEGIN
    IF cardinality(components) = 1 THEN
        list.item_keys := components[1].item_keys;
        list.scores := components[1].scores;
        list.sources := array_fill(components[1].source, ARRAY[cardinality(list.item_keys)]);
        RETURN list;
    END IF;
    SELECT item_keys, scores, ARRAY(SELECT reel_core.main_source(components, unnest(item_keys)))
    INTO list.item_keys, list.scores, list.sources FROM reel_core.blend(components);
    RETURN reel_core.in_order(list, 1000);
END
$$;

-- What a version of auto makes of a profile with these weights, whatever the time of day.
CREATE OR REPLACE FUNCTION reel_core.recipe_list(
    this_version integer, sources reel_core.fitted_model[], weights jsonb,
    profile reel_core.profiles
) RETURNS reel_core.ranked_list LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF reel_core.is_ranker(weights) THEN
        IF (profile.item_keys <> '{}') IS NOT TRUE THEN
            weights := (SELECT jsonb_object_agg(feature, for_newcomers) FROM reel_core.features);
        END IF;
        RETURN reel_core.rank_titles(this_version, sources, weights, profile);
    END IF;
    RETURN reel_core.blended_list(reel_core.model_components(sources, weights, profile));
END
$$;

-- For a user to whom the recipe offers nothing: what is trending, with the most popular title
-- counted as two fresh views. So the all-time chart leads only where recent viewing is thin.
CREATE OR REPLACE FUNCTION reel_core.chart_list(sources reel_core.fitted_model[])
RETURNS reel_core.ranked_list LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN reel_core.blended_list(ARRAY(
        SELECT (source, CASE source WHEN 'trending' THEN 1 ELSE weight END, item_keys, scores)
            ::reel_core.component
        FROM unnest(reel_core.model_components(sources, '{"trending": 1, "popular": 2}', NULL))));
END
$$;
