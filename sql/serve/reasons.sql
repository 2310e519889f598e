-- How a reason may name an item; null if it may not.
CREATE OR REPLACE FUNCTION reel_core.name_for_reason(item reel_core.items, gate reel_core.gate)
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN item.withdrawn_at IS NULL
        AND (item.catalogued OR item.guide_only OR NOT gate.catalogued_only)
        AND (gate.max_age IS NULL OR greatest(item.min_age, item.guide_age) <= gate.max_age)
    THEN coalesce(item.title, item.item_id) END
$$;

-- The part of a profile that reasons may name: what was liked, and on a shared box only what was
-- watched in the current slot. Unless the operator says, a box used in several slots is shared.
CREATE OR REPLACE FUNCTION reel_core.nameable_part(profile reel_core.profiles, at timestamptz)
RETURNS reel_core.profiles
LANGUAGE plpgsql STABLE AS $$
DECLARE
    used constant smallint := (SELECT bit_or(slots) FROM unnest(profile.slots) slots);
    shared constant boolean := coalesce(
        (SELECT h.shared FROM reel_core.households h WHERE h.user_id = profile.user_id),
        used & (used - 1) <> 0, false);
    clock reel_core.slot_clock;
    current_slot smallint;
    part reel_core.profiles;
BEGIN
    IF shared THEN
        clock := reel_core.slot_clock();
        current_slot := reel_core.slot_bit(at, clock);
    END IF;
    SELECT coalesce(array_agg(key), '{}'), array_agg(rating), array_agg(rated)
    INTO part.item_keys, part.ratings, part.rated_at
    FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating,
            unnest(profile.slots) AS slots, unnest(profile.rated_at) AS rated) r
    WHERE rating >= 3 AND (NOT shared OR slots & current_slot <> 0);
    RETURN part;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.with_promotion(reason text, promoted boolean) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN promoted THEN 'Promoted' || coalesce('. ' || reason, '') ELSE reason END
$$;

-- For each pick of one personal model, the nameable item that adds most to it.
CREATE OR REPLACE FUNCTION reel_core.supporters(
    link reel_core.link, picks reel_core.pick[], nameable reel_core.profiles, gate reel_core.gate,
    OUT item_ids text[], OUT names text[]
)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT array_agg(because.item_id), array_agg(because.name) INTO item_ids, names
    FROM unnest(picks) pick LEFT JOIN LATERAL (
        SELECT item_id, name
        FROM (
            SELECT i.item_id, i.name, s.weight
            FROM (SELECT * FROM reel_core.support(link, nameable, pick.item_key)
                  WHERE pick.source = link.model ORDER BY weight DESC) s,
                LATERAL (SELECT item_id, reel_core.name_for_reason(i, gate) AS name
                         FROM reel_core.items i WHERE item_key = s.item_key OFFSET 0) i
            WHERE i.name IS NOT NULL
            ORDER BY s.weight DESC FETCH FIRST 1 ROW WITH TIES) heaviest
        ORDER BY item_id LIMIT 1) because ON true;
END
$$;

-- Turns picks into rows. A personal pick names the `seed` item, or else the watched item that
-- weighs most for it; any other gives its model's own reason.
CREATE OR REPLACE FUNCTION reel_core.explain(
    picks reel_core.pick[], chain reel_core.link[], profile reel_core.profiles, seed integer,
    gate reel_core.gate
) RETURNS SETOF reel.recommendation
LANGUAGE plpgsql STABLE AS $$
DECLARE
    nameable reel_core.profiles;
    link reel_core.link;
    pick reel_core.pick;
    supporter_ids text[];
    names text[];
    reasons text[] := array_fill(NULL::text, ARRAY[cardinality(picks)]);
    item_ids text[] := reasons;
    place integer := 0;
BEGIN
    FOREACH link IN ARRAY chain LOOP
        names := NULL;
        place := 0;
        FOREACH pick IN ARRAY picks LOOP
            place := place + 1;
            CONTINUE WHEN pick.source IS DISTINCT FROM link.model OR reasons[place] IS NOT NULL;
            reasons[place] := link.reason;
            CONTINUE WHEN link.scorer NOT IN ('votes', 'vectors', 'pairs');
            IF names IS NULL AND seed IS NULL THEN
                IF nameable.item_keys IS NULL THEN
                    nameable := reel_core.nameable_part(profile, gate.at);
                END IF;
                SELECT * INTO supporter_ids, names
                FROM reel_core.supporters(link, picks, nameable, gate);
            ELSIF names IS NULL THEN
                SELECT array_fill(item_id, ARRAY[cardinality(picks)]),
                    array_fill(reel_core.name_for_reason(i, gate), ARRAY[cardinality(picks)])
                INTO supporter_ids, names FROM reel_core.items i WHERE item_key = seed;
            END IF;
            IF names[place] IS NOT NULL THEN
                item_ids[place] := supporter_ids[place];
                reasons[place] := CASE WHEN seed IS NULL THEN 'Because you watched '
                    ELSE 'Similar to ' END || names[place];
            END IF;
        END LOOP;
    END LOOP;

    place := 0;
    FOREACH pick IN ARRAY picks LOOP
        place := place + 1;
        RETURN NEXT (place, pick.item_id, pick.title, pick.score, pick.source,
            reel_core.with_promotion(coalesce(reasons[place], CASE pick.source
                WHEN 'preferences' THEN 'Matches your preferences'
                WHEN 'catalogue' THEN 'From the catalogue' END), pick.promoted),
            item_ids[place], pick.promoted)::reel.recommendation;
    END LOOP;
END
$$;

-- The way of every on-demand list: candidates, gate, rules, limit, reasons.
CREATE OR REPLACE FUNCTION reel_core.list_rows(
    parts reel_core.part[], chain reel_core.link[], profile reel_core.profiles, seed integer,
    gate reel_core.gate, n integer, with_pins boolean
) RETURNS SETOF reel.recommendation
LANGUAGE plpgsql STABLE AS $$
DECLARE
    picks constant reel_core.pick[] := CASE WHEN gate.has_rules
        THEN reel_core.ruled_list(parts, chain, profile, seed, gate, n, with_pins)
        ELSE reel_core.fill_list(parts, chain, profile, seed, gate, n) END;
BEGIN
    RETURN QUERY SELECT * FROM reel_core.explain(picks, chain, profile, seed, gate);
END
$$;
