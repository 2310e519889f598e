-- A row for each user: the basket, as for item_knn. Without entries, each counts 1.
CREATE OR REPLACE FUNCTION reel_core.ease_matrix(this_version integer)
RETURNS TABLE (row_key integer, columns integer[], entries real[]) LANGUAGE sql STABLE AS $$
    SELECT 0, item_keys, NULL::real[]
    FROM reel_core.version(this_version) v, reel_core.baskets_of(v)
$$;
