-- The ratings that reasons may name: what was liked, bought or about half watched, and
-- not dismissed since. On a shared box it must be of the current slot. Unless the operator says, a
-- box used in several slots is shared.
CREATE OR REPLACE FUNCTION reel_core.nameable_ratings(
    profile reel_core.profiles, at timestamptz, OUT nameable reel_core.profiles
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    used constant smallint := (SELECT bit_or(slots) FROM unnest(profile.slots) slots);
    shared boolean;
    dismissed integer[];
    clock reel_core.slot_clock;
    current_slot smallint;
BEGIN
    SELECT (SELECT h.shared FROM reel_core.settings_of(profile.user_id) h), ARRAY(
        SELECT title_key FROM reel_core.dismissals_of(profile.user_id) d
        WHERE (profile.rated_at[width_bucket(title_key, profile.item_keys)] > d.at) IS NOT TRUE)
    INTO shared, dismissed;
    shared := coalesce(shared, used & (used - 1) <> 0, false);
    IF shared THEN
        clock := reel_core.slot_clock();
        current_slot := reel_core.slot_bit(at, clock);
    END IF;
    SELECT coalesce(array_agg(key), '{}'), array_agg(rating), array_agg(rated), array_agg(ground)
    INTO nameable.item_keys, nameable.ratings, nameable.rated_at, nameable.grounds
    FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating,
            unnest(profile.slots) AS slots, unnest(profile.rated_at) AS rated,
            unnest(profile.grounds) AS ground) r
    WHERE reel_core.is_liked(rating) AND ground IS NOT NULL AND key <> ALL (dismissed)
        AND (NOT shared OR slots & current_slot <> 0);
END
$$;

-- "you watched Heat", or liked, or bought.
CREATE OR REPLACE FUNCTION reel_core.what_you_did(
    nameable reel_core.profiles, key integer, name text
) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT 'you ' || reel_core.verb_of(nameable.grounds[width_bucket(key, nameable.item_keys)])
        || ' ' || name
$$;

CREATE OR REPLACE FUNCTION reel_core.with_promotion(reason text, promoted boolean) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN promoted THEN 'Promoted' || coalesce('. ' || reason, '') ELSE reason END
$$;

-- For each pick of one personal model, the nameable item that adds most to it.
CREATE OR REPLACE FUNCTION reel_core.supporters(
    fitted reel_core.fitted_model, picks reel_core.pick[], nameable reel_core.profiles,
    gate reel_core.gate, OUT item_ids text[], OUT reasons text[]
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT array_agg(because.item_id),
        array_agg('Because ' || reel_core.what_you_did(nameable, because.item_key, because.name))
    INTO item_ids, reasons
    FROM unnest(picks) pick LEFT JOIN LATERAL (
        SELECT item_key, item_id, name
        FROM (
            SELECT s.item_key, i.item_id, i.name, s.weight
            FROM (SELECT * FROM reel_core.support(fitted, nameable, pick.item_key)
                  WHERE pick.source = fitted.model ORDER BY weight DESC) s,
                LATERAL (SELECT item_id, name FROM reel_core.nameable_items(gate)
                         WHERE item_key = s.item_key OFFSET 0) i
            ORDER BY s.weight DESC FETCH FIRST 1 ROW WITH TIES) heaviest
        ORDER BY item_id LIMIT 1) because ON true;
END
$$;

-- Turns picks into rows. A personal pick names the `seed` item, or else the watched item that
-- weighs most for it; any other gives its model's own reason.
CREATE OR REPLACE FUNCTION reel_core.explain(
    picks reel_core.pick[], sources reel_core.fitted_model[], profile reel_core.profiles,
    seed integer, gate reel_core.gate
) RETURNS SETOF reel.recommendation LANGUAGE plpgsql STABLE AS $$
DECLARE
    nameable reel_core.profiles;
    fitted reel_core.fitted_model;
    pick reel_core.pick;
    supporter_ids text[];
    namings text[];
    reasons text[] := array_fill(NULL::text, ARRAY[cardinality(picks)]);
    item_ids text[] := reasons;
    place integer := 0;
BEGIN
    FOREACH fitted IN ARRAY sources LOOP
        namings := NULL;
        place := 0;
        FOREACH pick IN ARRAY picks LOOP
            place := place + 1;
            CONTINUE WHEN pick.source IS DISTINCT FROM fitted.model OR reasons[place] IS NOT NULL;
            reasons[place] := fitted.reason;
            CONTINUE WHEN NOT fitted.is_personal;
            IF namings IS NULL AND seed IS NULL THEN
                IF nameable.item_keys IS NULL THEN
                    nameable := reel_core.nameable_ratings(profile, gate.at);
                END IF;
                SELECT * INTO supporter_ids, namings
                FROM reel_core.supporters(fitted, picks, nameable, gate);
            ELSIF namings IS NULL THEN
                SELECT array_fill(item_id, ARRAY[cardinality(picks)]),
                    array_fill('Similar to ' || name, ARRAY[cardinality(picks)])
                INTO supporter_ids, namings
                FROM (SELECT) one_row LEFT JOIN reel_core.nameable_items(gate) ON item_key = seed;
            END IF;
            IF namings[place] IS NOT NULL THEN
                item_ids[place] := supporter_ids[place];
                reasons[place] := namings[place];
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
