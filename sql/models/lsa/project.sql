-- Eq. 3: U'd. Null where the version knows none of the terms.
CREATE OR REPLACE FUNCTION reel_core.project(
    this_version integer, term_keys integer[], weights real[]
) RETURNS float8[] LANGUAGE sql STABLE AS $$
    SELECT reel_core.weighted_sum(this_version, true, term_keys, weights::float8[])
$$;

-- The same, rounded as it is stored, so that an item's scores are the same from either side.
CREATE OR REPLACE FUNCTION reel_core.stored_projection(
    this_version integer, term_keys integer[], weights real[]
) RETURNS float8[] LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        SELECT CASE WHEN abs(x) > 1e-20 THEN x::real::float8 ELSE 0 END
        FROM unnest(reel_core.project(this_version, term_keys, weights)) x);
END
$$;

-- Gives an item that is new or changed since the build its vector and similar list, and makes it a
-- neighbour of the items of that list. Those that share its rarest terms are the candidates.
CREATE OR REPLACE FUNCTION reel_core.project_item(
    fitted reel_core.fitted_model, item reel_core.item_terms
) RETURNS void LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET jit = off AS $$
DECLARE
    its record;
    vector float8[];
    nearest reel_core.candidates;
    was_new boolean;
BEGIN
    SELECT * INTO its FROM reel_core.content_column(
        fitted.version, item.terms, item.counts, (fitted.params ->> 'synopsis_weight')::float8);
    vector := reel_core.stored_projection(fitted.version, its.term_keys, its.weights);
    WITH dropped AS (
        DELETE FROM reel_core.new_item_neighbours l USING reel_core.similar_lists s
        WHERE (s.version, s.item_key) = (fitted.version, item.item_key)
            AND l.version = fitted.version AND l.item_key = ANY (s.item_keys)
            AND l.new_key = item.item_key
        RETURNING is_new)
    SELECT coalesce(bool_or(is_new), NOT EXISTS (
        SELECT FROM reel_core.similar_lists
        WHERE (version, item_key) = (fitted.version, item.item_key) AND item_keys <> '{}'))
    INTO was_new FROM dropped;
    DELETE FROM reel_core.similar_lists WHERE (version, item_key) = (fitted.version, item.item_key);
    DELETE FROM reel_core.item_vectors WHERE (version, item_key) = (fitted.version, item.item_key);
    INSERT INTO reel_core.content_columns
    VALUES (fitted.version, item.item_key, item.changed_at, its.term_keys, its.weights)
    ON CONFLICT (version, item_key) DO UPDATE
    SET changed_at = excluded.changed_at, term_keys = excluded.term_keys,
        weights = excluded.weights;

    nearest := reel_core.shortlist(
        reel_core.rescore(fitted, vector, coalesce(
            reel_core.all_if_few(fitted.version), reel_core.items_like(fitted, item.terms))),
        ARRAY[item.item_key], 100);
    INSERT INTO reel_core.item_vectors (version, item_key, norm, added_later, factors)
    VALUES (fitted.version, item.item_key, coalesce(reel_core.norm(vector), 0), true, vector);
    INSERT INTO reel_core.similar_lists
    VALUES (fitted.version, item.item_key, nearest.item_keys, nearest.scores);
    INSERT INTO reel_core.new_item_neighbours
    SELECT fitted.version, unnest(nearest.item_keys), item.item_key, unnest(nearest.scores),
        was_new;
END
$$;

-- The 150 items that share most with these terms, judged on a sample of each term's items.
CREATE OR REPLACE FUNCTION reel_core.items_like(fitted reel_core.fitted_model, wanted text[])
RETURNS integer[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH known AS MATERIALIZED (
            SELECT term, items, (fitted.params ->> (split_part(term, ':', 1) || '_weight'))::float8
                * CASE WHEN term LIKE 'synopsis:%' THEN 0.1 ELSE 1 END AS weight
            FROM reel_core.vocabulary WHERE version = fitted.version AND term = ANY (wanted)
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

-- Preferences are projected like an item. Beside a history they are scaled to its length, or a long
-- one would drown them; alone, to that of one best rating.
CREATE OR REPLACE FUNCTION reel_core.with_preferences(
    fitted reel_core.fitted_model, taste float8[], terms text[]
) RETURNS float8[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    stated float8[];
    scale float8;
BEGIN
    IF terms = '{}' THEN
        RETURN taste;
    END IF;
    SELECT reel_core.project(fitted.version, term_keys, weights) INTO stated
    FROM reel_core.content_column(
        fitted.version, terms, array_fill(1, ARRAY[cardinality(terms)]), 0);
    scale := (fitted.params ->> 'preference_weight')::float8
        * greatest(reel_core.centred(5), reel_core.norm(taste) / nullif(reel_core.norm(stated), 0));
    RETURN nullif(ARRAY(SELECT coalesce(a, 0) + scale * coalesce(b, 0)
        FROM unnest(taste, stated) pair (a, b)), '{}');
END
$$;
