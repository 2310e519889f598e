-- An item's partners, each with c_ij / c_ii and the cosine: those in `among`, or with null, all.
CREATE OR REPLACE FUNCTION reel_core.partners(item reel_core.live_items, among integer[])
RETURNS TABLE (item_key integer, share float8, cosine float8) LANGUAGE sql STABLE AS $$
    SELECT key, sum(reel_core.scaled(weight, bucket, item.level)),
        sum(reel_core.scaled(weight, bucket,
            (item.level + (SELECT level FROM reel_core.live_items WHERE item_key = key)) / 2))
    FROM (
        SELECT high_key AS key, weight, bucket FROM reel_core.pairs
        WHERE among IS NULL AND low_key = item.item_key AND high_key > item.item_key
        UNION ALL
        SELECT low_key, weight, bucket FROM reel_core.pairs
        WHERE among IS NULL AND high_key = item.item_key AND high_key > low_key
        UNION ALL
        SELECT key, weight, bucket
        FROM unnest(among) key, LATERAL (
            SELECT weight, bucket FROM reel_core.pairs
            WHERE low_key = least(key, item.item_key) AND high_key = greatest(key, item.item_key)
            OFFSET 0) buckets) coviews
    GROUP BY key
$$;

-- What a request scores: all of an item's partners, or those on a hit's shortlist.
CREATE OR REPLACE FUNCTION reel_core.likely_partners(watched integer)
RETURNS TABLE (item_key integer, share float8, cosine float8) LANGUAGE sql STABLE AS $$
    SELECT p.*
    FROM (SELECT i AS item, (SELECT item_keys FROM reel_core.shortlists WHERE item_key = watched)
          FROM reel_core.live_items i WHERE item_key = watched OFFSET 0) seed,
        reel_core.partners(item, item_keys) p
$$;
