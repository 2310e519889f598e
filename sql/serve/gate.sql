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

-- The titles to discover on demand. Catch-up that names no packages or age has its channel's.
CREATE OR REPLACE FUNCTION reel_core.eligible_items(gate reel_core.gate)
RETURNS SETOF reel_core.items
LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.permitted_titles(gate) i
    WHERE (i.catalogued OR NOT (gate.catalogued_only OR i.guide_only))
        AND i.kind <> 'episode' AND i.title_key = i.item_key
        AND reel_core.is_available(i, gate.at)
        AND (gate.max_age IS NULL OR gate.max_age >= coalesce(greatest(i.min_age, i.guide_age),
            (SELECT min_age FROM reel_core.channel_terms(i.channel_id))))
        AND (i.channel_id IS NULL OR (
            (i.channel_id = ANY (gate.blocked_channels)) IS NOT TRUE AND (i.packages IS NOT NULL
                OR (SELECT packages IS NULL OR packages && gate.packages
                    FROM reel_core.channel_terms(i.channel_id)))))
        AND (gate.fading_kinds IS NULL OR i.kind <> ALL (gate.fading_kinds)
            OR i.available_from > gate.fresh_since
            OR (SELECT true FROM reel_core.live_items WHERE item_key = i.item_key))
$$;

-- One film, episode or programme, if it may be played: on demand, or with an airing, live. The
-- highest of its own, its airings' and its series' ages counts, and without any, its channel's.
CREATE OR REPLACE FUNCTION reel_core.playable(
    gate reel_core.gate, wanted integer, airing reel_core.airings
) RETURNS TABLE (item_id text, title text, title_key integer, title_id text)
LANGUAGE sql STABLE AS $$
    SELECT part.item_id, coalesce(part.title, t.title), t.item_key, t.item_id
    FROM reel_core.items part
    CROSS JOIN LATERAL (
        SELECT item_key, item_id, title, min_age, packages, catalogued,
            reel_core.is_available(i, gate.at) AS is_available
        FROM reel_core.permitted_titles(gate) i WHERE item_key = part.title_key OFFSET 0) t
    LEFT JOIN reel_core.channel_terms(coalesce(airing.channel_id, part.channel_id)) c ON true
    WHERE part.item_key = wanted AND part.withdrawn_at IS NULL
        AND (part.packages IS NULL OR part.packages && gate.packages)
        AND (c.packages IS NULL OR c.packages && gate.packages
            OR (airing.channel_id IS NULL AND t.packages IS NOT NULL))
        AND (gate.blocked IS NULL OR NOT reel_core.tags_of(part) && gate.blocked)
        AND (coalesce(airing.channel_id, part.channel_id) = ANY (gate.blocked_channels)) IS NOT TRUE
        AND (gate.max_age IS NULL
            OR gate.max_age >= coalesce(greatest(reel_core.age_of(part, airing), t.min_age),
                c.min_age))
        AND CASE WHEN airing.channel_id IS NOT NULL THEN true
            -- In a series with catch-up, an episode can be had once it has aired.
            WHEN part.guide_only THEN t.catalogued AND t.is_available AND (
                SELECT true FROM reel_core.airings
                WHERE item_key = part.item_key AND ends_at <= gate.at LIMIT 1)
            ELSE (part.catalogued OR NOT gate.catalogued_only) AND t.is_available
                AND reel_core.is_available(part, gate.at) END
$$;

-- Editions that share only a title and a channel have an age each.
CREATE OR REPLACE FUNCTION reel_core.age_of(item reel_core.items, airing reel_core.airings)
RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT greatest(item.min_age, airing.min_age,
        CASE WHEN airing.identified_by IS DISTINCT FROM 'channel' THEN item.guide_age END)
$$;

-- What stays hidden in the rows where watched titles are welcome.
CREATE OR REPLACE FUNCTION reel_core.disliked(profile reel_core.profiles) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT key FROM (SELECT unnest(profile.item_keys) AS key,
            unnest(profile.ratings) AS rating) r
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
    gate.arm := reel_core.arm_of(viewer);
    gate.is_impersonal := (gate.arm).is_holdout IS TRUE;
    SELECT array_agg(tag) FILTER (WHERE action = 'block' AND tag NOT LIKE 'channel:%'),
        array_agg(substr(tag, 9)) FILTER (WHERE action = 'block' AND tag LIKE 'channel:%'),
        bool_or(action <> 'block') IS TRUE
    INTO gate.blocked, gate.blocked_channels, gate.has_rules FROM reel_core.active_rules(at);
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
