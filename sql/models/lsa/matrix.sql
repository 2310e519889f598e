-- An item's column of W. Each term has its field's weight. The synopsis terms share theirs by
-- TF-IDF, scaled to length 1, so that a long synopsis has no more say than a short one.
CREATE OR REPLACE FUNCTION reel_core.content_column(
    this_version integer, terms text[], counts integer[], synopsis_weight float8,
    OUT term_keys integer[], OUT weights real[]
) LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    SELECT coalesce(array_agg(term_key), '{}'), coalesce(array_agg((CASE WHEN in_synopsis
        THEN synopsis_weight * tf_idf / length ELSE weight END)::real), '{}')
    INTO term_keys, weights
    FROM (
        SELECT *, sqrt(sum(tf_idf * tf_idf) FILTER (WHERE in_synopsis) OVER ()) AS length
        FROM (
            SELECT v.term_key, v.weight, v.weight::float8 * t.count AS tf_idf,
                t.term LIKE 'synopsis:%' AS in_synopsis
            FROM (SELECT unnest(terms) AS term, unnest(counts) AS count) t,
                LATERAL (SELECT term_key, weight FROM reel_core.vocabulary
                         WHERE version = this_version AND term = t.term OFFSET 0) v) known
    ) measured;
END
$$;

-- A step that writes the vocabulary and W. In a backtest, what was not yet on offer is left out.
-- So are programmes that are over, unless somebody watched them lately.
CREATE OR REPLACE FUNCTION reel_core.lsa_weigh_terms(this_version integer, resume_after text)
RETURNS text
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    present constant timestamptz :=
        coalesce(reel_core.newest_event_at(build.as_of, build.study_id), '-infinity');
    watched constant integer[] := ARRAY(
        SELECT DISTINCT item_key FROM reel_core.live_views JOIN reel_core.profiles USING (user_id)
        WHERE at > present - interval '8 weeks');
    covered constant integer[] := ARRAY(
        SELECT item_key FROM reel_core.item_terms JOIN reel_core.items USING (item_key)
        WHERE terms <> '{}'
            AND (build.study_id IS NULL OR (available_from > build.as_of) IS NOT TRUE)
            AND (NOT guide_only OR item_key IN (
                SELECT title_key FROM reel_core.items JOIN (
                    SELECT item_key FROM reel_core.airings WHERE ends_at > present
                    UNION
                    SELECT unnest(watched)) current USING (item_key))));
BEGIN
    WITH frequencies AS (
        SELECT term, count(*) AS items,
            (build.params ->> (split_part(term, ':', 1) || '_weight'))::float8 AS field_weight
        FROM unnest(covered) item_key JOIN reel_core.item_terms USING (item_key), unnest(terms) term
        GROUP BY term
    ), commonest AS (
        SELECT * FROM frequencies WHERE field_weight > 0 ORDER BY items DESC, term LIMIT 100000
    )
    INSERT INTO reel_core.vocabulary (version, term_key, term, items, weight)
    SELECT this_version, row_number() OVER (ORDER BY term), term, items,
        CASE WHEN term LIKE 'synopsis:%' THEN ln(1 + cardinality(covered)::float8 / items)
            ELSE field_weight END
    FROM commonest;

    INSERT INTO reel_core.content_columns (version, item_key, changed_at, term_keys, weights)
    SELECT this_version, item_key, changed_at, c.term_keys, c.weights
    FROM unnest(covered) item_key JOIN reel_core.item_terms USING (item_key),
        reel_core.content_column(
            this_version, terms, counts, (build.params ->> 'synopsis_weight')::float8) c;
    RETURN NULL;
END
$$;

-- W transposed: a row for each item.
CREATE OR REPLACE FUNCTION reel_core.lsa_matrix(this_version integer)
RETURNS TABLE (row_key integer, columns integer[], entries real[]) LANGUAGE sql STABLE AS $$
    SELECT item_key, term_keys, weights
    FROM reel_core.content_columns JOIN reel_core.items USING (item_key)
    WHERE version = this_version ORDER BY item_id
$$;
