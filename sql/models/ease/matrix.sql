-- A row for each user: the basket, as for item_knn. Without entries, each counts 1.
CREATE OR REPLACE FUNCTION reel_core.ease_matrix(this_version integer)
RETURNS TABLE (row_key integer, columns integer[], entries real[])
LANGUAGE sql STABLE AS $$
    SELECT 0,
        CASE WHEN length(p.liked) = 4 * cardinality(p.item_keys)
            AND cardinality(p.item_keys) <= most
            THEN p.item_keys
            ELSE ARRAY(SELECT *
                FROM reel_core.basket(p.user_id, p.item_keys, p.ratings, p.rated_at, most))
        END,
        NULL::real[]
    FROM reel_core.version(this_version) v, CAST(v.params ->> 'max_history' AS integer) most,
        reel_core.training_profiles(v.as_of, v.study_id, v.fold) p
$$;
