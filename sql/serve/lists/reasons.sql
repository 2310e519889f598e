-- Whether a reason may name the rating at this place of the caller's profile: a favourite that was
-- not dismissed since, and on a shared box, is of the current slot. Unless the operator says, a box
-- used in several slots is shared.
CREATE OR REPLACE FUNCTION reel_core.may_name(
    caller reel_core.caller, profile reel_core.profiles, place integer
) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT reel_core.is_favourite(profile, place)
        AND (profile.slots[place] & caller.naming_slot <> 0) IS NOT FALSE
        AND (profile.item_keys[place] <> ALL (caller.dismissed_keys) IS NOT FALSE
            OR profile.rated_at[place] > caller.dismissed_at[
                array_position(caller.dismissed_keys, profile.item_keys[place])])
$$;

-- "you watched Heat", or liked, or bought.
CREATE OR REPLACE FUNCTION reel_core.what_you_did(
    profile reel_core.profiles, key integer, name text
) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT 'you ' || reel_core.verb_of(profile.grounds[width_bucket(key, profile.item_keys)])
        || ' ' || name
$$;

-- Of a source that is no model.
CREATE OR REPLACE FUNCTION reel_core.plain_reason(source text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE source WHEN 'preferences' THEN 'Matches your preferences'
        WHEN 'genre' THEN 'Close to your taste' WHEN 'catalogue' THEN 'From the catalogue' END
$$;

CREATE OR REPLACE FUNCTION reel_core.with_promotion(reason text, promoted boolean) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN promoted THEN 'Promoted' || coalesce('. ' || reason, '') ELSE reason END
$$;

-- For each of some picks of one personal model, the nameable item that adds most to it.
CREATE OR REPLACE FUNCTION reel_core.supporters(
    fitted reel_core.fitted_model, keys integer[], caller reel_core.caller, gate reel_core.gate,
    OUT item_ids text[], OUT reasons text[]
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    profile constant reel_core.profiles := caller.profile;
    own constant reel_core.candidates[] := reel_core.own_support(fitted, profile, keys);
BEGIN
    SELECT array_agg(because.item_id),
        array_agg('Because ' || reel_core.what_you_did(profile, because.item_key, because.name))
    INTO item_ids, reasons
    FROM unnest(keys) WITH ORDINALITY AS picks (key, number) LEFT JOIN LATERAL (
        SELECT item_key, item_id, name
        FROM (
            SELECT s.item_key, i.item_id, i.name, s.weight
            FROM (SELECT * FROM reel_core.support(fitted, profile, key, own[number])
                  WHERE reel_core.may_name(caller, profile, place) ORDER BY weight DESC) s,
                LATERAL (SELECT item_id, name FROM reel_core.nameable_items(gate)
                         WHERE item_key = s.item_key OFFSET 0) i
            ORDER BY s.weight DESC FETCH FIRST 1 ROW WITH TIES) heaviest
        ORDER BY item_id LIMIT 1) because ON true;
END
$$;

-- Turns picks into rows. A personal pick names the `seed` item, or else the watched item that
-- weighs most for it; any other gives its model's own reason.
CREATE OR REPLACE FUNCTION reel_core.explain(
    picks reel_core.pick[], sources reel_core.fitted_model[], caller reel_core.caller,
    seed integer, gate reel_core.gate, OUT listed reel.recommendation[]
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    fitted reel_core.fitted_model;
    pick reel_core.pick;
    picked_by text[] := ARRAY[]::text[];
    places integer[];
    keys integer[];
    named record;
    reasons text[] := array_fill(NULL::text, ARRAY[cardinality(picks)]);
    item_ids text[] := reasons;
    place integer;
BEGIN
    FOREACH pick IN ARRAY picks LOOP
        picked_by := picked_by || pick.source;
    END LOOP;
    FOREACH fitted IN ARRAY sources LOOP
        places := array_positions(picked_by, fitted.model);
        CONTINUE WHEN places = '{}' OR reasons[places[1]] IS NOT NULL;
        keys := '{}';
        FOREACH place IN ARRAY places LOOP
            reasons[place] := fitted.reason;
            keys := keys || picks[place].item_key;
        END LOOP;
        CONTINUE WHEN NOT fitted.is_personal;
        IF seed IS NULL THEN
            named := reel_core.supporters(fitted, keys, caller, gate);
        ELSE
            SELECT array_fill(item_id, ARRAY[cardinality(keys)]) AS item_ids,
                array_fill('Similar to ' || name, ARRAY[cardinality(keys)]) AS reasons
            INTO named FROM reel_core.nameable_items(gate) WHERE item_key = seed;
        END IF;
        FOR number IN 1..cardinality(places) LOOP
            item_ids[places[number]] := named.item_ids[number];
            reasons[places[number]] := coalesce(named.reasons[number], fitted.reason);
        END LOOP;
    END LOOP;

    listed := ARRAY[]::reel.recommendation[];
    FOREACH pick IN ARRAY picks LOOP
        place := cardinality(listed) + 1;
        listed := listed || (place, pick.item_id, pick.title, pick.score, pick.source,
            reel_core.with_promotion(
                coalesce(reasons[place], reel_core.plain_reason(pick.source)), pick.promoted),
            item_ids[place], pick.promoted)::reel.recommendation;
    END LOOP;
END
$$;
