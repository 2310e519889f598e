-- Per user, the items that form pairs: the positive ratings. Pairs grow with the square of a
-- basket, so a hotel's box brings only its newest; among equals, a hash of the ids chooses.
CREATE OR REPLACE FUNCTION reel_core.baskets(as_of timestamptz, max_history integer)
RETURNS TABLE (user_id text, item_keys integer[])
LANGUAGE sql STABLE AS $$
    SELECT p.user_id, CASE
        WHEN cardinality(p.item_keys) > max_history THEN ARRAY(
            SELECT item_key
            FROM unnest(p.item_keys, p.ratings, p.rated_at) AS r (item_key, rating, at)
            WHERE rating >= 3
            ORDER BY at DESC NULLS LAST, sha256(convert_to(p.user_id || E'\t' || (
                SELECT item_id FROM reel_core.items i WHERE i.item_key = r.item_key), 'UTF8'))
            LIMIT max_history)
        WHEN 3 <= ALL (p.ratings) THEN p.item_keys
        ELSE ARRAY(
            SELECT item_key FROM (SELECT unnest(p.item_keys) AS item_key, unnest(p.ratings) AS rating) r
            WHERE rating >= 3)
    END
    FROM reel_core.profiles_as_of(as_of) p
$$;
