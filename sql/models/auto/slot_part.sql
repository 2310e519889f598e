-- What a shared box watches at this time of day: the items like its ten newest favourites of the slot.
-- The part weighs little where the slot has few ratings, or the taste of the other slots.
CREATE OR REPLACE FUNCTION reel_core.slot_part(
    link reel_core.link, profile reel_core.profiles, at timestamptz, weight float8
) RETURNS reel_core.part
LANGUAGE plpgsql STABLE AS $$
DECLARE
    clock reel_core.slot_clock;
    slot smallint;
    inside reel_core.candidates;
    outside reel_core.candidates;
BEGIN
    IF profile.slots[1] = ALL (profile.slots) IS NOT FALSE THEN
        RETURN NULL;
    END IF;
    clock := reel_core.slot_clock();
    slot := reel_core.slot_bit(at, clock);
    SELECT array_agg(key) FILTER (WHERE in_slot), array_agg(centred) FILTER (WHERE in_slot),
        array_agg(key) FILTER (WHERE NOT in_slot), array_agg(centred) FILTER (WHERE NOT in_slot)
    INTO inside.item_keys, inside.scores, outside.item_keys, outside.scores
    FROM (
        SELECT key, (rating - 2.5)::real AS centred, slots & slot <> 0 AS in_slot,
            row_number() OVER (PARTITION BY slots & slot <> 0 ORDER BY rated DESC NULLS LAST, key) AS place
        FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating,
                unnest(profile.slots) AS slots, unnest(profile.rated_at) AS rated) r
        WHERE rating >= 3) ranked
    WHERE place <= 10;
    IF inside.item_keys IS NULL OR outside.item_keys IS NULL THEN
        RETURN NULL;
    END IF;

    RETURN (
        WITH here AS MATERIALIZED (
            SELECT * FROM reel_core.sum_of_similar(link, inside)
        ), likeness AS (
            SELECT coalesce(sum(a * b) / nullif(sqrt(sum(a * a) * sum(b * b)), 0), 0) AS cosine
            FROM (
                SELECT sum(a) AS a, sum(b) AS b
                FROM (SELECT item_key, score AS a, 0 AS b FROM here
                      UNION ALL SELECT item_key, 0, score FROM reel_core.sum_of_similar(link, outside)) sides
                GROUP BY item_key) both_sides
        )
        SELECT (
            link.model,
            weight * (SELECT (1 - cosine) ^ 2 FROM likeness)
                * cardinality(inside.item_keys) / (cardinality(inside.item_keys) + 2) / max(score),
            array_agg(item_key), array_agg(score::real))::reel_core.part
        FROM (SELECT * FROM here WHERE item_key NOT IN (SELECT unnest(profile.item_keys)) AND score > 1e-30
              ORDER BY score DESC FETCH FIRST (link.list_length) ROWS WITH TIES) best);
END
$$;
