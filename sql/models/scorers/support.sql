-- The rated items behind a candidate, each with what it adds to the score.
CREATE OR REPLACE FUNCTION reel_core.support(
    link reel_core.link, profile reel_core.profiles, candidate integer
) RETURNS TABLE (item_key integer, weight real)
LANGUAGE sql STABLE AS $$
    SELECT key, (weight * (profile.ratings[place] - 2.5))::real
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
                WHERE link.scorer = 'votes' AND version = link.weights_of AND item_key = candidate
                UNION ALL
                SELECT item_keys, scores FROM reel_core.similar_lists
                WHERE link.scorer = 'vectors' AND version = link.weights_of AND item_key = candidate
            ) list) walked
        OFFSET 0) found
    WHERE weight > 0 AND profile.item_keys[place] = key
    UNION ALL
    SELECT unnest(item_keys), unnest(scores) FROM reel_core.pairs_support(link, profile, candidate)
    WHERE link.scorer = 'pairs'
$$;
