-- What each of a user's newest titles weighs: 2^(-r/4) (1 + hours since)^(-1/4), with r from 0. The
-- hours end with the build's, or at a later title, so that a precomputed list stays right.
CREATE OR REPLACE FUNCTION reel_core.recent_weights(
    profile reel_core.profiles, most integer, built_at timestamptz
) RETURNS TABLE (item_key integer, weight real) LANGUAGE sql STABLE AS $$
    SELECT item_key, (2 ^ ((1 - row_number() OVER ()) / 4::float8) * (1 + date_part(
        'epoch', greatest(built_at, first_value(at) OVER ()) - at) / 3600) ^ -0.25)::real
    FROM reel_core.newest_first(profile, most)
$$;

-- Each recent title, its weight and its followers.
CREATE OR REPLACE FUNCTION reel_core.followers_of(
    fitted reel_core.fitted_model, profile reel_core.profiles
) RETURNS TABLE (item_key integer, weight float8, item_keys integer[], scores real[])
LANGUAGE sql STABLE AS $$
    SELECT w.item_key, weight, item_keys, scores
    FROM reel_core.recent_weights(
            profile, (fitted.params ->> 'recent_views')::integer, fitted.ages_end_at) w,
        LATERAL (SELECT item_keys, scores FROM reel_core.similar_lists
                 WHERE version = fitted.version AND item_key = w.item_key OFFSET 0) s
$$;

-- s_j is the sum of weight * d_ij. It is not normalised: its size tells how much is known.
CREATE OR REPLACE FUNCTION reel_core.sequence_score(
    fitted reel_core.fitted_model, profile reel_core.profiles, above real
) RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT (array_agg(candidate), array_agg(score::real))::reel_core.candidates
        FROM (
            SELECT candidate, sum(weight * d) AS score
            FROM (SELECT unnest(item_keys) AS candidate, unnest(scores) AS d, weight
                  FROM reel_core.followers_of(fitted, profile)) terms
            GROUP BY candidate) totals
        WHERE score > 1e-30);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.sequence_support(
    fitted reel_core.fitted_model, profile reel_core.profiles, keys integer[]
) RETURNS reel_core.candidates[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH recent AS MATERIALIZED (SELECT * FROM reel_core.followers_of(fitted, profile))
        SELECT (
            SELECT (array_agg(item_key), array_agg(term::real))::reel_core.candidates
            FROM (SELECT item_key, weight * scores[array_position(item_keys, candidate)] AS term
                  FROM recent OFFSET 0) terms
            WHERE term > 1e-30)
        FROM unnest(keys) candidate);
END
$$;
