-- The rated items behind a candidate, each with what it adds to the score.
CREATE OR REPLACE FUNCTION reel_core.support(
    fitted reel_core.fitted_model, profile reel_core.profiles, candidate integer
) RETURNS TABLE (item_key integer, weight real) LANGUAGE sql STABLE AS $$
    SELECT key, (weight * reel_core.centred(profile.ratings[place]))::real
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
                    AND version = fitted.weights_of AND item_key = candidate
                UNION ALL
                SELECT item_keys, scores FROM reel_core.similar_lists
                WHERE fitted.supporters_in = 'similar_lists'
                    AND version = fitted.weights_of AND item_key = candidate
            ) list) walked
        OFFSET 0) found
    WHERE weight > 0 AND profile.item_keys[place] = key
    UNION ALL
    SELECT unnest(item_keys), unnest(scores) FROM reel_core.own_support(fitted, profile, candidate)
    WHERE fitted.is_personal AND fitted.supporters_in IS NULL
$$;

CREATE OR REPLACE FUNCTION reel_core.own_support(
    fitted reel_core.fitted_model, profile reel_core.profiles, candidate integer,
    OUT item_keys integer[], OUT scores real[]
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    EXECUTE format('SELECT * FROM reel_core.%I($1, $2, $3)', fitted.scorer || '_support')
    INTO item_keys, scores USING fitted, profile, candidate;
END
$$;
