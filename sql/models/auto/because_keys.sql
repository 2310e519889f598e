-- For each title of a list, the favourite that adds most to it by its source; 0 where none does.
-- For a box that is used in several time slots, the same follows for each slot's favourites.
CREATE OR REPLACE FUNCTION reel_core.because_keys(
    list reel_core.ranked_list, sources reel_core.fitted_model[], profile reel_core.profiles,
    clock reel_core.slot_clock, OUT because_keys bytea
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    length constant integer := cardinality(list.item_keys);
    slot_count constant integer := CASE WHEN reel_core.has_several_slots(profile.slots, clock)
        THEN cardinality(clock.starts) ELSE 0 END;
    ids constant text[] COLLATE "C" := ARRAY(
        SELECT (SELECT item_id FROM reel_core.items WHERE item_key = key)
        FROM unnest(profile.item_keys) key);
    fitted reel_core.fitted_model;
    places integer[];
    own reel_core.candidates[];
    backer record;
    place integer;
    unnamed integer;  -- the lowest bit for any slot, and one for each slot
BEGIN
    because_keys := decode(repeat('00000000', length * (1 + slot_count)), 'hex');
    FOREACH fitted IN ARRAY sources LOOP
        places := array_positions(list.sources, fitted.model);
        CONTINUE WHEN (fitted.is_personal AND places <> '{}') IS NOT TRUE;
        own := reel_core.own_support(
            fitted, profile, ARRAY(SELECT list.item_keys[unnest(places)]));
        FOR backer IN
            SELECT listed, s.item_key, 1 + 2 * profile.slots[s.place] AS slots
            FROM unnest(places) WITH ORDINALITY AS p (listed, number),
                reel_core.support(fitted, profile, list.item_keys[listed], own[number]) s
            WHERE reel_core.is_favourite(profile, s.place)
            ORDER BY listed, s.weight DESC, ids[s.place]
        LOOP
            IF backer.listed IS DISTINCT FROM place THEN
                place := backer.listed;
                unnamed := (2 << slot_count) - 1;
            END IF;
            CONTINUE WHEN backer.slots & unnamed = 0;
            FOR slot IN 0..slot_count LOOP
                IF (backer.slots & unnamed) >> slot & 1 = 1 THEN
                    because_keys := overlay(because_keys PLACING int4send(backer.item_key)
                        FROM 4 * (slot * length + place) - 3);
                END IF;
            END LOOP;
            unnamed := unnamed & ~backer.slots;
        END LOOP;
    END LOOP;
END
$$;

-- Those of a shared box's time slot, or with a null, of any.
CREATE OR REPLACE FUNCTION reel_core.keys_for_slot(list reel_core.ranked_list, slot smallint)
RETURNS bytea LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    bytes constant integer := 4 * cardinality(list.item_keys);
BEGIN
    RETURN substr(list.because_keys, 1 + CASE WHEN slot IS NULL OR length(list.because_keys) = bytes
        THEN 0 ELSE bytes * bit_count((2 * slot - 1)::bit(16))::integer END, bytes);
END
$$;

-- Null where none is stored, and -1 where the stored one no longer applies.
CREATE OR REPLACE FUNCTION reel_core.because_key(list reel_core.ranked_list, place integer)
RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN 4 * place <= length(list.because_keys)
        THEN reel_core.packed_at(list.because_keys, place) END
$$;
