-- An item's best candidates under any personal model, with the new items that resemble it.
CREATE OR REPLACE FUNCTION reel_core.similar_to(link reel_core.link, watched integer)
RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
DECLARE
    list reel_core.candidates;
BEGIN
    IF link.scorer = 'pairs' THEN
        RETURN reel_core.pairs_similar(watched);
    END IF;
    SELECT item_keys, scores INTO list FROM reel_core.similar_lists
    WHERE version = link.weights_of AND item_key = watched;
    IF link.scorer = 'vectors' THEN
        IF reel_core.has_content_news(link.weights_of, NULL) THEN
            -- Items were folded in or changed since the list was made.
            list := reel_core.rescore(
                link,
                (SELECT factors FROM reel_core.item_vectors
                 WHERE version = link.weights_of AND item_key = watched),
                list.item_keys || ARRAY(
                    SELECT new_key FROM reel_core.new_item_links
                    WHERE version = link.weights_of AND item_key = watched));
        END IF;
    END IF;
    RETURN list;
END
$$;

-- The sum of the similar lists of the rated items, each times its centred rating: a cheap sketch
-- of a taste.
CREATE OR REPLACE FUNCTION reel_core.sum_of_similar(link reel_core.link, profile reel_core.profiles)
RETURNS TABLE (item_key integer, score float8)
LANGUAGE sql STABLE AS $$
    SELECT key, sum(similarity::float8 * weight)
    FROM (
        SELECT unnest(s.item_keys) AS key, unnest(s.scores) AS similarity, weight
        FROM (SELECT unnest(profile.item_keys) AS watched,
                (unnest(profile.ratings) - 2.5)::real AS weight) w,
            LATERAL (SELECT item_keys, scores FROM reel_core.similar_lists
                     WHERE version = link.weights_of AND item_key = w.watched OFFSET 0) s) spread
    GROUP BY key
$$;
