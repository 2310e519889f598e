-- The rated items behind a candidate, each with its place in the profile and what it adds to the
-- score. `own` is the candidate's share of own_support.
CREATE OR REPLACE FUNCTION reel_core.support(
    fitted reel_core.fitted_model, profile reel_core.profiles, candidate integer,
    own reel_core.candidates
) RETURNS TABLE (item_key integer, place integer, weight real) LANGUAGE sql STABLE AS $$
    SELECT key, place, (weight * reel_core.centred(profile.ratings[place]))::real
    FROM (
        -- A profile's keys are in order, so width_bucket is a binary search.
        SELECT key, scores[array_position(item_keys, key)] AS weight,
            width_bucket(key, profile.item_keys) AS place
        FROM (
            -- The shorter side is walked.
            SELECT item_keys, scores, unnest(CASE WHEN cardinality(profile.item_keys) < 100
                THEN profile.item_keys ELSE item_keys END) AS key
            FROM (
                SELECT item_keys, scores FROM reel_core.neighbours
                WHERE fitted.supporters_in = 'neighbours'
                    AND version = fitted.version AND item_key = candidate
                UNION ALL
                SELECT item_keys, scores FROM reel_core.similar_lists
                WHERE fitted.supporters_in = 'similar_lists'
                    AND version = fitted.version AND item_key = candidate
            ) list) walked
        OFFSET 0) found
    WHERE weight > 0 AND profile.item_keys[place] = key
    UNION ALL
    SELECT key, width_bucket(key, profile.item_keys), weight
    FROM (SELECT unnest(own.item_keys) AS key, unnest(own.scores) AS weight) o
$$;

-- The same for each of some candidates, where the scorer works that out itself; else null.
CREATE OR REPLACE FUNCTION reel_core.own_support(
    fitted reel_core.fitted_model, profile reel_core.profiles, keys integer[],
    OUT supports reel_core.candidates[]
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF fitted.is_personal AND fitted.supporters_in IS NULL THEN
        EXECUTE format('SELECT reel_core.%I($1, $2, $3)', fitted.scorer || '_support')
        INTO supports USING fitted, profile, keys;
    END IF;
END
$$;

-- Whether a reason may ever name the rating at this place: it was liked, bought or half watched.
CREATE OR REPLACE FUNCTION reel_core.is_favourite(profile reel_core.profiles, place integer)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT reel_core.is_liked(profile.ratings[place]) AND profile.grounds[place] IS NOT NULL
$$;
