-- For a user to whom the models offer nothing: what is trending, with the most popular title
-- counted as two fresh views. So the all-time chart leads only where recent viewing is thin.
CREATE OR REPLACE FUNCTION reel_core.newcomer_components(
    sources reel_core.fitted_model[], profile reel_core.profiles
) RETURNS reel_core.component[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    components constant reel_core.component[] :=
        reel_core.model_components(sources, '{"trending": 1, "popular": 2}', profile);
BEGIN
    RETURN ARRAY(
        SELECT (source, CASE source WHEN 'trending' THEN 1 ELSE weight END, item_keys, scores)
            ::reel_core.component
        FROM unnest(components));
END
$$;

-- All the components of auto's blend for one request: the tuned models, and what the context adds.
CREATE OR REPLACE FUNCTION reel_core.auto_components(
    sources reel_core.fitted_model[], params jsonb, profile reel_core.profiles, at timestamptz
) RETURNS reel_core.component[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    components reel_core.component[] :=
        reel_core.model_components(sources, params -> 'weights', profile);
    liked_terms constant text[] := reel_core.preferred_terms(profile.user_id);
    total float8 := 0;
    fitted reel_core.fitted_model;
    lead reel_core.fitted_model;
    content reel_core.fitted_model;
    popular reel_core.fitted_model;
    component reel_core.component;
    list reel_core.candidates;
BEGIN
    FOREACH fitted IN ARRAY sources LOOP
        IF lead.model IS NULL AND fitted.is_personal THEN
            lead := fitted;
        END IF;
        content := CASE fitted.learns_from WHEN 'content' THEN fitted ELSE content END;
        popular := CASE fitted.model WHEN 'popular' THEN fitted ELSE popular END;
    END LOOP;
    IF lead.model IS NOT NULL THEN
        component :=
            reel_core.slot_component(lead, profile, at, (params ->> 'slot_weight')::float8);
        IF component.weight > 0 THEN
            components := components || component;
        END IF;
    END IF;
    IF cardinality(components) = 0 THEN
        components := reel_core.newcomer_components(sources, profile);
    END IF;

    FOREACH component IN ARRAY components LOOP
        total := total + component.weight * component.scores[1];
    END LOOP;
    total := coalesce(nullif(total, 0), 1);
    IF content.model IS NOT NULL THEN
        list := reel_core.new_items_for(content.version, profile);
        -- A batch of releases gets two places in a list, not all of them.
        IF list.item_keys IS NOT NULL THEN
            components := components || (content.model,
                total * (params ->> 'new_item_weight')::float8,
                list.item_keys[:2], list.scores[:2])::reel_core.component;
        END IF;
    END IF;
    IF liked_terms <> '{}' THEN
        list := reel_core.preferred_items(liked_terms, popular.version);
        components := components || ('preferences',
            total * (params ->> 'preference_weight')::float8,
            list.item_keys, list.scores)::reel_core.component;
    END IF;
    RETURN components;
END
$$;
