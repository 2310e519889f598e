-- Eq. 6: a candidate's score is the sum of d_ij * (r_i - 2.5) over the watched items that it kept.
CREATE OR REPLACE FUNCTION reel_core.votes_score(
    fitted reel_core.fitted_model, profile reel_core.profiles, above real
) RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        WITH rated AS (
            SELECT unnest(profile.item_keys) AS key,
                reel_core.centred(unnest(profile.ratings)) AS centred
        ), cast_votes AS (
            SELECT unnest(v.item_keys) AS candidate, unnest(v.scores) AS weight, centred
            FROM rated, LATERAL (
                SELECT item_keys, scores FROM reel_core.votes
                WHERE version = fitted.version AND item_key = rated.key OFFSET 0) v
        ), totals AS (
            SELECT candidate, sum(weight * centred) AS score FROM cast_votes GROUP BY candidate
        )
        SELECT (array_agg(candidate), array_agg(score::real))::reel_core.candidates
        -- 1e-30 is within the range of a real, in which ties are judged.
        FROM totals WHERE greatest(score, 1e-30)::real > greatest(above, 1e-30::real));
END
$$;
