CREATE OR REPLACE FUNCTION reel_core.context_keys() RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY['max_age', 'genres', 'kinds', 'packages', 'catalog', 'exclude']
$$;

CREATE OR REPLACE FUNCTION reel_core.check_request(
    n integer, at timestamptz, context jsonb, known_keys text[]
) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF (n BETWEEN 1 AND 1000) IS NOT TRUE THEN
        PERFORM reel_core.reject(
            format('n must be from 1 to 1000, not %s', coalesce(n::text, 'null')),
            'For more, ask again with the items so far in the context''s exclude.');
    ELSIF isfinite(at) IS NOT TRUE THEN
        PERFORM reel_core.check_time(at);
    END IF;
    PERFORM reel_core.check_keys(context, known_keys, 'context key');
END
$$;

-- What stays hidden in the rows where watched titles are welcome.
CREATE OR REPLACE FUNCTION reel_core.disliked(profile reel_core.profiles) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT key
        FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating) r
        WHERE reel_core.is_disliked(rating));
END
$$;

-- The gate for one request, which hides the `unwanted` titles. A context can narrow a household's
-- stored limits, never widen them.
CREATE OR REPLACE FUNCTION reel_core.open_gate(
    viewer text, unwanted integer[], at timestamptz, context jsonb
) RETURNS reel_core.gate LANGUAGE plpgsql STABLE AS $$
DECLARE
    household constant reel_core.households := reel_core.household_of(viewer);
    gate reel_core.gate;
    excluded text[];
BEGIN
    gate.at := at;
    gate.hidden := coalesce(unwanted, '{}');
    gate.max_age := household.max_age;
    gate.packages := household.packages;
    gate.arm := reel_core.arm_of(viewer);
    gate.is_impersonal := (gate.arm).is_holdout IS TRUE;
    SELECT array_agg(tag) FILTER (WHERE action = 'block'), bool_or(action <> 'block') IS TRUE,
        EXISTS (SELECT FROM reel_core.items WHERE catalogued)
    INTO gate.blocked, gate.has_rules, gate.catalogued_only FROM reel_core.active_rules(at);
    IF context = '{}' THEN
        RETURN gate;
    END IF;

    gate.max_age := least(household.max_age, reel_core.age_in(context));
    gate.packages := coalesce(reel_core.list_in(context, 'packages'), household.packages);
    IF household.packages IS NOT NULL THEN
        gate.packages := ARRAY(
            SELECT unnest(gate.packages) INTERSECT SELECT unnest(household.packages));
    END IF;
    gate.catalog := reel_core.text_in(context, 'catalog');
    gate.genres := nullif(
        ARRAY(SELECT reel_core.lower_case(unnest(reel_core.list_in(context, 'genres')))), '{}');
    gate.kinds := nullif(reel_core.list_in(context, 'kinds'), '{}');
    IF NOT gate.kinds <@ reel_core.item_kinds() THEN
        PERFORM reel_core.reject(
            format('unknown kind in %s; known: %s',
                reel_core.quoted(array_to_string(gate.kinds, ', ')),
                array_to_string(reel_core.item_kinds(), ', ')),
            'Check the spelling.');
    END IF;
    excluded := reel_core.list_in(context, 'exclude');
    gate.hidden := gate.hidden
        || ARRAY(SELECT title_key FROM reel_core.items WHERE item_id = ANY (excluded));
    RETURN gate;
END
$$;
