-- A row for each user: the items, and the ratings, which the worker centres.
CREATE OR REPLACE FUNCTION reel_core.svd_matrix(this_version integer)
RETURNS TABLE (row_key integer, columns integer[], entries real[]) LANGUAGE sql STABLE AS $$
    SELECT 0, p.item_keys, p.ratings
    FROM reel_core.version(this_version) v,
        reel_core.training_profiles(v.as_of, v.study_id, v.fold) p
$$;
