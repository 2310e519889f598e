-- The one gate. Every row of every list, fallbacks included, is a row of this function.
CREATE OR REPLACE FUNCTION reel_core.eligible_items(gate reel_core.gate)
RETURNS SETOF reel_core.items
LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.items i
    WHERE i.withdrawn_at IS NULL
        AND (i.catalogued OR NOT gate.catalogued_only)
        AND i.kind <> 'episode' AND i.title_key = i.item_key
        AND (i.available_from IS NULL OR i.available_from <= gate.at)
        AND (i.available_until IS NULL OR i.available_until > gate.at)
        -- A programme can be watched on demand only in a catch-up window.
        AND (i.kind <> 'programme' OR num_nonnulls(i.available_from, i.available_until) > 0)
        AND (gate.max_age IS NULL OR i.min_age <= gate.max_age)
        AND (i.packages IS NULL OR i.packages && gate.packages)
        AND (gate.kinds IS NULL OR i.kind = ANY (gate.kinds))
        AND (gate.catalog IS NULL OR i.catalog = gate.catalog)
        AND (gate.genres IS NULL OR EXISTS (
            SELECT FROM unnest(i.genres) genre WHERE lower(genre) = ANY (gate.genres)))
        AND i.item_key NOT IN (SELECT unnest(gate.hidden))
$$;

-- The gate for one request. A context can narrow a household's stored limits, never widen them.
CREATE OR REPLACE FUNCTION reel_core.open_gate(
    viewer text, profile reel_core.profiles, at timestamptz, context jsonb
) RETURNS reel_core.gate
LANGUAGE plpgsql STABLE AS $$
DECLARE
    household reel_core.households;
    gate reel_core.gate;
    excluded text[];
BEGIN
    SELECT * INTO household FROM reel_core.households WHERE user_id = viewer;
    gate.at := at;
    gate.hidden := coalesce(profile.item_keys, '{}');
    gate.catalogued_only := EXISTS (SELECT FROM reel_core.items WHERE catalogued);
    gate.max_age := household.max_age;
    gate.packages := household.packages;
    IF context = '{}' THEN
        RETURN gate;
    END IF;

    gate.max_age := least(household.max_age, reel_core.age_in(context));
    gate.packages := coalesce(reel_core.list_in(context, 'packages'), household.packages);
    IF household.packages IS NOT NULL THEN
        gate.packages := ARRAY(SELECT unnest(gate.packages) INTERSECT SELECT unnest(household.packages));
    END IF;
    gate.catalog := reel_core.text_in(context, 'catalog');
    gate.genres := nullif(ARRAY(SELECT lower(unnest(reel_core.list_in(context, 'genres')))), '{}');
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
