-- What a shared box watches at this time of day: the 30 items most like each of its ten newest
-- favourites of the slot. It counts as far as the box's titles resemble those of their own
-- side, in or outside the slot, more than those across. A box with one taste at all hours so keeps
-- its usual list.
CREATE OR REPLACE FUNCTION reel_core.slot_component(
    fitted reel_core.fitted_model, profile reel_core.profiles, slot smallint, weight float8
) RETURNS reel_core.component LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF weight = 0 OR profile.slots[1] = ALL (profile.slots) IS NOT FALSE THEN
        RETURN NULL;
    END IF;
    RETURN (
        WITH favourites AS MATERIALIZED (
            SELECT key AS watched, in_slot, rated
            FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating,
                      unnest(profile.slots) & slot <> 0 AS in_slot,
                      unnest(profile.rated_at) AS rated) r
            WHERE reel_core.is_liked(rating)
        ), newest AS MATERIALIZED (
            SELECT f.* FROM (VALUES (true), (false)) sides (side), LATERAL (
                SELECT * FROM (
                    SELECT * FROM favourites WHERE in_slot = side
                    ORDER BY rated DESC NULLS LAST FETCH FIRST 10 ROWS WITH TIES) tied
                ORDER BY rated DESC NULLS LAST,
                    (SELECT item_id FROM reel_core.items WHERE item_key = watched) LIMIT 10) f
        ), counts AS MATERIALIZED (
            SELECT count(*) FILTER (WHERE in_slot) AS n, count(*) FILTER (WHERE NOT in_slot) AS m
            FROM newest HAVING bool_or(in_slot) AND NOT bool_and(in_slot)
        ), entries AS (
            SELECT in_slot, unnest(s.item_keys[:30]) AS key, unnest(s.scores[:30])::float8 AS score
            FROM newest, LATERAL (SELECT item_keys, scores FROM reel_core.similar_lists
                WHERE version = fitted.version AND item_key = watched OFFSET 0) s
            WHERE EXISTS (SELECT FROM counts)
        ), sums AS MATERIALIZED (
            SELECT key, coalesce(sum(score) FILTER (WHERE in_slot), 0) AS here,
                coalesce(sum(score) FILTER (WHERE NOT in_slot), 0) AS elsewhere,
                sum(score * score) AS squares
            FROM entries GROUP BY key
        ), likeness AS (
            -- The mean product of two titles' similar lists. With one title a side, each stands in
            -- for its own kin.
            SELECT n, sum(here * elsewhere) / (n * m) AS across,
                CASE WHEN n + m = 2 THEN sum(squares) / 2
                    ELSE sum(here * here + elsewhere * elsewhere - squares)
                        / (n * (n - 1) + m * (m - 1))
                END AS within
            FROM sums, counts GROUP BY n, m
        )
        SELECT (
            'slot',
            weight / max(here) * (
                SELECT (1 - across / within) ^ 2 * n / (n + 2) FROM likeness WHERE within > across),
            array_agg(key), array_agg(here::real))::reel_core.component
        FROM (SELECT * FROM sums WHERE NOT reel_core.has_rated(profile, key) AND here > 1e-30
              ORDER BY here DESC FETCH FIRST (fitted.list_length) ROWS WITH TIES) best);
END
$$;
