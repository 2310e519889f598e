-- Eq. 6: a candidate's score is the sum of d_ij * (r_i - 2.5) over the watched items that it kept.
CREATE OR REPLACE FUNCTION reel_core.item_knn_score(this_version integer, profile reel_core.profiles)
RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
BEGIN
    RETURN (
        WITH cast_votes AS (
            SELECT unnest(v.item_keys) AS candidate, unnest(v.scores) AS weight, centred
            FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings)::float8 - 2.5 AS centred) r,
                LATERAL (SELECT item_keys, scores FROM reel_core.votes
                         WHERE version = this_version AND item_key = r.key OFFSET 0) v
        ), totals AS (
            SELECT candidate, sum(weight * centred) AS score FROM cast_votes GROUP BY candidate
        )
        SELECT (array_agg(candidate), array_agg(score::real))::reel_core.candidates
        FROM totals WHERE score > 1e-30);  -- positive, and within the range of a real
END
$$;

CREATE OR REPLACE FUNCTION reel_core.item_knn_similar(this_version integer, watched integer)
RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT (item_keys, scores)::reel_core.candidates FROM reel_core.similar_lists
        WHERE version = this_version AND item_key = watched);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.item_knn_support(
    this_version integer, profile reel_core.profiles, candidate integer
) RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT (array_agg(key), array_agg((weight * (profile.ratings[place] - 2.5))::real))
            ::reel_core.candidates
        FROM (
            -- Keys are in order, so width_bucket is a binary search.
            SELECT key, weight, width_bucket(key, profile.item_keys) AS place
            FROM (SELECT unnest(item_keys) AS key, unnest(scores) AS weight FROM reel_core.neighbours
                  WHERE version = this_version AND item_key = candidate) kept) found
        WHERE profile.item_keys[place] = key);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.item_knn_fill_lists(this_version integer, after_user text)
RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    last_user constant text := reel_core.last_of_next_users(after_user, 100000);
BEGIN
    IF last_user IS NULL
        OR reel_core.try_fast_path('python_top_lists', this_version, coalesce(after_user, ''), last_user)
    THEN
        RETURN last_user;
    END IF;
    RETURN reel_core.fill_lists_in_sql(this_version, after_user);
END
$$;
