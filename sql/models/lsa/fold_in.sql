-- Eq. 3: U'd. Null where the version knows none of the terms.
CREATE OR REPLACE FUNCTION reel_core.project(
    this_version integer, term_keys integer[], weights real[]
) RETURNS float8[]
LANGUAGE sql STABLE AS $$
    SELECT reel_core.weighted_sum(this_version, true, term_keys, weights::float8[])
$$;

-- The same, rounded as it is stored, so that an item's scores are the same from either side.
CREATE OR REPLACE FUNCTION reel_core.stored_projection(
    this_version integer, term_keys integer[], weights real[]
) RETURNS float8[]
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT CASE WHEN abs(x) > 1e-20 THEN x::real::float8 ELSE 0 END
        FROM unnest(reel_core.project(this_version, term_keys, weights)) x);
END
$$;

-- Gives an item that is new or changed since the build its vector and similar list, and links to it
-- from the items of that list. Those that share its rarest terms are the candidates.
CREATE OR REPLACE FUNCTION reel_core.fold_in(link reel_core.link, item reel_core.item_terms)
RETURNS void
LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET jit = off
AS $$
DECLARE
    its record;
    vector float8[];
    nearest reel_core.candidates;
BEGIN
    SELECT * INTO its FROM reel_core.content_column(
        link.version, item.terms, item.counts, (link.params ->> 'synopsis_weight')::float8);
    vector := reel_core.stored_projection(link.version, its.term_keys, its.weights);
    DELETE FROM reel_core.new_item_links l USING reel_core.similar_lists s
    WHERE (s.version, s.item_key) = (link.version, item.item_key)
        AND l.version = link.version AND l.item_key = ANY (s.item_keys)
            AND l.new_key = item.item_key;
    DELETE FROM reel_core.similar_lists WHERE (version, item_key) = (link.version, item.item_key);
    DELETE FROM reel_core.item_vectors WHERE (version, item_key) = (link.version, item.item_key);
    INSERT INTO reel_core.content_columns
    VALUES (link.version, item.item_key, item.changed_at, its.term_keys, its.weights)
    ON CONFLICT (version, item_key) DO UPDATE
    SET changed_at = excluded.changed_at, term_keys = excluded.term_keys,
        weights = excluded.weights;

    nearest := reel_core.shortlist(
        reel_core.rescore(link, vector, coalesce(
            reel_core.all_if_few(link.version), reel_core.items_like(link, item.terms))),
        ARRAY[item.item_key], 100);
    INSERT INTO reel_core.item_vectors (version, item_key, norm, folded_in, factors)
    VALUES (link.version, item.item_key, coalesce(reel_core.norm(vector), 0), true, vector::real[]);
    INSERT INTO reel_core.similar_lists
    VALUES (link.version, item.item_key, nearest.item_keys, nearest.scores);
    INSERT INTO reel_core.new_item_links
    SELECT link.version, unnest(nearest.item_keys), item.item_key, unnest(nearest.scores);
END
$$;

-- The 150 items that share most with these terms, judged on a sample of each term's items.
CREATE OR REPLACE FUNCTION reel_core.items_like(link reel_core.link, wanted text[])
RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH known AS MATERIALIZED (
            SELECT term, items, (link.params ->> (split_part(term, ':', 1) || '_weight'))::float8
                * CASE WHEN term LIKE 'synopsis:%' THEN 0.1 ELSE 1 END AS weight
            FROM reel_core.vocabulary WHERE version = link.version AND term = ANY (wanted)
        ), sharers AS (
            SELECT item_key, sum(weight) AS shared
            FROM known, LATERAL (
                SELECT item_key FROM reel_core.item_terms
                WHERE terms @> ARRAY[term] LIMIT 1000) having_it
            WHERE items <= 200 OR term NOT LIKE 'synopsis:%'
            GROUP BY item_key
        )
        SELECT item_key FROM sharers ORDER BY shared DESC, item_key LIMIT 150);
END
$$;
