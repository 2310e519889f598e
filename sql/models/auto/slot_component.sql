-- What a shared box watches at this time of day: the 30 items most like each of its ten newest
-- favourites of the slot. It counts as far as the box's titles resemble those of their own
-- side, in or outside the slot, more than those across. A box with one taste at all hours so keeps
-- its usual list.
CREATE OR REPLACE FUNCTION reel_core.slot_component(
    fitted reel_core.fitted_model, profile reel_core.profiles, at timestamptz, weight float8
) RETURNS reel_core.component LANGUAGE plpgsql STABLE AS $$
DECLARE
    clock reel_core.slot_clock;
    slot smallint;
    inside integer[];
    outside integer[];
    n integer;
    m integer;
BEGIN
    IF weight = 0 OR profile.slots[1] = ALL (profile.slots) IS NOT FALSE THEN
        RETURN NULL;
    END IF;
    clock := reel_core.slot_clock();
    slot := reel_core.slot_bit(at, clock);
    SELECT (array_agg(key) FILTER (WHERE in_slot))[:10],
        (array_agg(key) FILTER (WHERE NOT in_slot))[:10]
    INTO inside, outside
    FROM (
        SELECT key, in_slot
        FROM (
            SELECT *, rank() OVER (PARTITION BY in_slot ORDER BY rated DESC NULLS LAST) AS place
            FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating,
                    unnest(profile.slots) & slot <> 0 AS in_slot,
                    unnest(profile.rated_at) AS rated) r
            WHERE reel_core.is_liked(rating)) ranked
        WHERE place <= 10
        ORDER BY place, (SELECT item_id FROM reel_core.items WHERE item_key = key)) newest_first;
    IF inside IS NULL OR outside IS NULL THEN
        RETURN NULL;
    END IF;
    n := cardinality(inside);
    m := cardinality(outside);

    RETURN (
        WITH entries AS (
            SELECT place <= n AS in_slot, unnest(s.item_keys[:30]) AS key,
                unnest(s.scores[:30])::float8 AS score
            FROM unnest(inside || outside) WITH ORDINALITY AS favourites (watched, place),
                LATERAL (SELECT item_keys, scores FROM reel_core.similar_lists
                         WHERE version = fitted.weights_of AND item_key = watched OFFSET 0) s
        ), sums AS MATERIALIZED (
            SELECT key, coalesce(sum(score) FILTER (WHERE in_slot), 0) AS here,
                coalesce(sum(score) FILTER (WHERE NOT in_slot), 0) AS elsewhere,
                sum(score * score) AS squares
            FROM entries GROUP BY key
        ), likeness AS (
            -- The mean product of two titles' similar lists. With one title a side, each stands in
            -- for its own kin.
            SELECT sum(here * elsewhere) / (n * m) AS across,
                CASE WHEN n + m = 2 THEN sum(squares) / 2
                    ELSE sum(here * here + elsewhere * elsewhere - squares)
                        / (n * (n - 1) + m * (m - 1))
                END AS within
            FROM sums
        )
        SELECT (
            fitted.model,
            weight * n / (n + 2) / max(here)
                * (SELECT CASE WHEN within > across THEN (1 - across / within) ^ 2 END
                    FROM likeness),
            array_agg(key), array_agg(here::real))::reel_core.component
        FROM (SELECT * FROM sums
            WHERE key NOT IN (SELECT unnest(profile.item_keys)) AND here > 1e-30
              ORDER BY here DESC FETCH FIRST (fitted.list_length) ROWS WITH TIES) best);
END
$$;
