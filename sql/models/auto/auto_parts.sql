-- For a user to whom the models offer nothing: what is trending, with the most popular title
-- counted as two fresh views. So the all-time chart leads only where recent viewing is too thin to
-- tell.
CREATE OR REPLACE FUNCTION reel_core.newcomer_parts(
    chain reel_core.link[], profile reel_core.profiles
) RETURNS reel_core.part[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    parts constant reel_core.part[] :=
        reel_core.model_parts(chain, '{"trending": 1, "popular": 2}', profile);
BEGIN
    RETURN ARRAY(
        SELECT (source, CASE source WHEN 'trending' THEN 1
            ELSE weight END, item_keys, scores)::reel_core.part
        FROM unnest(parts));
END
$$;

-- All the parts of auto's blend for one request: the tuned models, and what the context adds.
CREATE OR REPLACE FUNCTION reel_core.auto_parts(
    chain reel_core.link[], params jsonb, profile reel_core.profiles, at timestamptz
) RETURNS reel_core.part[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    parts reel_core.part[] := reel_core.model_parts(chain, params -> 'weights', profile);
    liked_terms constant text[] := reel_core.preferred_terms(profile.user_id);
    total float8 := 0;
    link reel_core.link;
    lead reel_core.link;
    content reel_core.link;
    popular reel_core.link;
    part reel_core.part;
    list reel_core.candidates;
BEGIN
    FOREACH link IN ARRAY chain LOOP
        IF lead.model IS NULL AND link.scorer <> 'chart' THEN
            lead := link;
        END IF;
        content := CASE link.model WHEN 'lsa' THEN link ELSE content END;
        popular := CASE link.model WHEN 'popular' THEN link ELSE popular END;
    END LOOP;
    IF lead.model IS NOT NULL THEN
        part := reel_core.slot_part(lead, profile, at, (params ->> 'slot_weight')::float8);
        IF part.weight > 0 THEN
            parts := parts || part;
        END IF;
    END IF;
    IF cardinality(parts) = 0 THEN
        parts := reel_core.newcomer_parts(chain, profile);
    END IF;

    FOREACH part IN ARRAY parts LOOP
        total := total + part.weight * part.scores[1];
    END LOOP;
    total := coalesce(nullif(total, 0), 1);
    IF content.model IS NOT NULL THEN
        list := reel_core.new_items_for(content.version, profile);
        -- A batch of releases gets two places in a list, not all of them.
        IF list.item_keys IS NOT NULL THEN
            parts := parts || ('lsa', total * (params ->> 'new_item_weight')::float8,
                list.item_keys[:2], list.scores[:2])::reel_core.part;
        END IF;
    END IF;
    IF liked_terms <> '{}' THEN
        list := reel_core.preferred_items(liked_terms, popular.version);
        parts := parts || ('preferences',
            total * (params ->> 'preference_weight')::float8,
            list.item_keys, list.scores)::reel_core.part;
    END IF;
    RETURN parts;
END
$$;
