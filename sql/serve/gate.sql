-- The one gate. Every row of every list, fallbacks included, is a row of eligible_items or of
-- playable, and both build on this.
CREATE OR REPLACE FUNCTION reel_core.permitted_titles(gate reel_core.gate)
RETURNS SETOF reel_core.items
LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.items i
    WHERE i.withdrawn_at IS NULL
        AND (i.packages IS NULL OR i.packages && gate.packages)
        AND (gate.kinds IS NULL OR i.kind = ANY (gate.kinds))
        AND (gate.catalog IS NULL OR i.catalog = gate.catalog)
        AND (gate.genres IS NULL OR EXISTS (
            SELECT FROM unnest(i.genres) genre WHERE lower(genre) = ANY (gate.genres)))
        AND (gate.blocked IS NULL OR NOT reel_core.tags_of(i) && gate.blocked)
        AND (gate.required IS NULL OR reel_core.tags_of(i) @> gate.required)
        AND i.item_key NOT IN (SELECT unnest(gate.hidden))
$$;

CREATE OR REPLACE FUNCTION reel_core.is_available(item reel_core.items, at timestamptz)
RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$
    SELECT (item.available_from IS NULL OR item.available_from <= at)
        AND (item.available_until IS NULL OR item.available_until > at)
        -- A programme can be watched on demand only in a catch-up window.
        AND (item.kind <> 'programme' OR item.available_from IS NOT NULL
            OR item.available_until IS NOT NULL)
$$;

-- The titles to discover on demand.
CREATE OR REPLACE FUNCTION reel_core.eligible_items(gate reel_core.gate)
RETURNS SETOF reel_core.items
LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.permitted_titles(gate) i
    WHERE (i.catalogued OR NOT gate.catalogued_only)
        AND i.kind <> 'episode' AND i.title_key = i.item_key
        AND reel_core.is_available(i, gate.at)
        AND (gate.max_age IS NULL OR i.min_age <= gate.max_age)
        AND (gate.fading_kinds IS NULL OR i.kind <> ALL (gate.fading_kinds)
            OR i.available_from > gate.fresh_since
            OR (SELECT true FROM reel_core.live_items WHERE item_key = i.item_key))
$$;

-- One film, episode or programme, if it may be played: on demand, or with an airing, live. The
-- highest of its own, its airing's and its series' ages counts, and without any, its channel's.
CREATE OR REPLACE FUNCTION reel_core.playable(
    gate reel_core.gate, wanted integer, airing reel_core.airings
) RETURNS TABLE (item_id text, title text, title_key integer, title_id text, series_title text)
LANGUAGE sql STABLE AS $$
    SELECT part.item_id, coalesce(part.title, t.title), t.item_key, t.item_id, t.title
    FROM reel_core.items part
    CROSS JOIN LATERAL (
        SELECT item_key, item_id, title, min_age, available_from, available_until
        FROM reel_core.permitted_titles(gate) WHERE item_key = part.title_key OFFSET 0) t
    LEFT JOIN LATERAL (
        SELECT * FROM reel_core.channels WHERE channel_id = airing.channel_id OFFSET 0) c ON true
    WHERE part.item_key = wanted AND part.withdrawn_at IS NULL
        AND (part.packages IS NULL OR part.packages && gate.packages)
        AND (c.packages IS NULL OR c.packages && gate.packages)
        AND (gate.blocked IS NULL
            OR NOT reel_core.tags_of(part) || ('channel:' || c.channel_id) && gate.blocked)
        AND (gate.max_age IS NULL OR gate.max_age
            >= coalesce(greatest(part.min_age, airing.min_age, t.min_age), c.min_age))
        AND (airing.channel_id IS NOT NULL OR (
            (part.catalogued OR NOT gate.catalogued_only) AND reel_core.is_available(part, gate.at)
            AND tstzrange(t.available_from, NULL) @> gate.at
            AND tstzrange(NULL, t.available_until) @> gate.at))
$$;

-- What stays hidden in the rows where watched titles are welcome.
CREATE OR REPLACE FUNCTION reel_core.disliked(profile reel_core.profiles) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT key FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating) r
        WHERE rating < 2.5);
END
$$;

-- The gate for one request, which hides the `unwanted` titles. A context can narrow a household's
-- stored limits, never widen them.
CREATE OR REPLACE FUNCTION reel_core.open_gate(
    viewer text, unwanted integer[], at timestamptz, context jsonb
) RETURNS reel_core.gate
LANGUAGE plpgsql STABLE AS $$
DECLARE
    household reel_core.households;
    gate reel_core.gate;
    excluded text[];
BEGIN
    SELECT * INTO household FROM reel_core.households WHERE user_id = viewer;
    gate.at := at;
    gate.hidden := coalesce(unwanted, '{}');
    gate.catalogued_only := EXISTS (SELECT FROM reel_core.items WHERE catalogued);
    gate.max_age := household.max_age;
    gate.packages := household.packages;
    SELECT array_agg(tag) FILTER (WHERE action = 'block'), bool_or(action <> 'block') IS TRUE
    INTO gate.blocked, gate.has_rules FROM reel_core.active_rules(at);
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
