-- A personal model's candidates for one profile. Scores up to `above` may be left out.
CREATE OR REPLACE FUNCTION reel_core.score(
    fitted reel_core.fitted_model, profile reel_core.profiles, above real DEFAULT NULL
) RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
DECLARE
    half_life constant interval := (fitted.params ->> 'recency_half_life')::interval;
    scored reel_core.candidates;
BEGIN
    IF half_life IS NOT NULL THEN
        profile.ratings := reel_core.faded_ratings(profile.ratings, profile.rated_at, half_life);
    END IF;
    EXECUTE format('SELECT * FROM reel_core.%I($1, $2, $3)', fitted.scorer || '_score')
    INTO scored USING fitted, profile, above;
    RETURN scored;
END
$$;

-- Ratings drawn towards the neutral one as they age. Age counts from the user's newest rating, so
-- a precomputed list stays right as time passes. Nothing fades below a twentieth.
CREATE OR REPLACE FUNCTION reel_core.faded_ratings(
    ratings real[], rated_at timestamptz[], half_life interval
) RETURNS real[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    newest constant timestamptz := (SELECT max(at) FROM unnest(rated_at) at);
BEGIN
    IF newest IS NULL OR half_life IS NULL THEN
        RETURN ratings;
    END IF;
    RETURN ARRAY(
        SELECT (reel_core.neutral_rating() + reel_core.centred(rating) * greatest(0.05,
            power(0.5::float8, least(5,
                date_part('epoch', newest - at) / date_part('epoch', half_life)))))::real
        FROM (SELECT unnest(ratings) AS rating, unnest(rated_at) AS at) r);
END
$$;

-- The best few, in order, less the rated ones and those known only from the guide, which would
-- crowd out what can be had on demand. Sorting only some more than are needed is mostly enough.
CREATE OR REPLACE FUNCTION reel_core.shortlist(
    scored reel_core.candidates, rated integer[], length integer, OUT list reel_core.candidates
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    sorted integer := length + coalesce(cardinality(rated), 0) + 10;
    is_sure boolean;
BEGIN
    LOOP
        WITH leaders AS MATERIALIZED (
            SELECT unnest(scored.item_keys) AS key, unnest(scored.scores) AS score
            ORDER BY score DESC LIMIT sorted
        )
        SELECT coalesce(array_agg(key), '{}'), coalesce(array_agg(score), '{}'),
            count(*) = length AND min(score) > (SELECT min(score) FROM leaders)
        INTO list.item_keys, list.scores, is_sure
        FROM (
            SELECT key, score
            FROM (
                SELECT key, score, item_id
                FROM (SELECT * FROM leaders WHERE key NOT IN (SELECT unnest(rated))
                      ORDER BY score DESC) unrated,
                    LATERAL (SELECT item_id FROM reel_core.items
                             WHERE item_key = key AND NOT guide_only OFFSET 0) i
                ORDER BY score DESC FETCH FIRST (length) ROWS WITH TIES) leading_scores
            ORDER BY score DESC, item_id LIMIT length) best;
        EXIT WHEN is_sure OR sorted >= coalesce(cardinality(scored.item_keys), 0);
        sorted := cardinality(scored.item_keys);
    END LOOP;
END
$$;
