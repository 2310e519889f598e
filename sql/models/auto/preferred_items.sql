-- Titles that match a user's preferences, with no model needed: more matches first, rarer ones
-- counting more, and then the popular. The best scores 1.
CREATE OR REPLACE FUNCTION reel_core.preferred_items(
    terms_liked text[], popular_version integer, weight float8
) RETURNS reel_core.component LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        WITH pool AS (
            SELECT item_key, min(rank) AS rank
            FROM (
                SELECT item_key, rank FROM reel_core.charts
                WHERE version = popular_version AND rank <= 1000
                UNION ALL
                SELECT unnest(reel_core.items_with_terms(terms_liked, 200)), 1001) offered
            GROUP BY item_key
        ), matches AS (
            SELECT item_key, rank, count(*) OVER (PARTITION BY term) AS sharers
            FROM pool, LATERAL (
                SELECT terms FROM reel_core.item_terms t
                WHERE t.item_key = pool.item_key OFFSET 0) its, unnest(terms_liked) term
            WHERE term = ANY (terms)
        ), scored AS (
            SELECT item_key, sum(1 / ln(2.0::float8 + sharers)) * (1 - ln(rank::float8) / 14)
                AS score
            FROM matches GROUP BY item_key, rank
        )
        SELECT ('preferences', weight, array_agg(item_key), array_agg((score / best)::real))
            ::reel_core.component
        FROM (SELECT *, max(score) OVER () AS best FROM scored
            ORDER BY score DESC FETCH FIRST 200 ROWS WITH TIES) top);
END
$$;
