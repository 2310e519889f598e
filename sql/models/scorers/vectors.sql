-- r V in eq. 17, and the user of eq. 4.
CREATE OR REPLACE FUNCTION reel_core.profile_vector(
    this_version integer, profile reel_core.profiles
) RETURNS float8[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN reel_core.weighted_sum(this_version, false, profile.item_keys,
        ARRAY(SELECT reel_core.centred(unnest(profile.ratings))));
END
$$;

-- Exact scores of the given items. With a shrink it is u.d / (|u| |d| + shrink) (eq. 5), else the
-- plain product (eq. 17). Only scores above rounding noise are kept.
CREATE OR REPLACE FUNCTION reel_core.rescore(
    fitted reel_core.fitted_model, taste float8[], item_keys integer[]
) RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
DECLARE
    shrink constant float8 := (fitted.params ->> 'shrink')::float8;
    taste_norm constant float8 := reel_core.norm(taste);
BEGIN
    RETURN (
        SELECT (array_agg(key), array_agg(score::real))::reel_core.candidates
        FROM (
            SELECT key,
                reel_core.dot(taste, v.factors) / CASE WHEN shrink IS NULL THEN 1
                    ELSE nullif(taste_norm * v.norm + shrink, 0) END AS score
            FROM (SELECT DISTINCT unnest(item_keys) AS key WHERE taste_norm > 0) wanted,
                LATERAL (SELECT norm, factors FROM reel_core.item_vectors
                         WHERE version = fitted.version AND item_key = wanted.key OFFSET 0) v
            OFFSET 0) scored
        WHERE score > 1e-6);
END
$$;

-- Every item of a small catalogue; null for a larger one, whose scan would take too long in SQL.
CREATE OR REPLACE FUNCTION reel_core.all_if_few(this_version integer) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    keys constant integer[] :=
        ARRAY(SELECT item_key FROM reel_core.item_vectors WHERE version = this_version LIMIT 501);
BEGIN
    RETURN CASE WHEN cardinality(keys) <= 500 THEN keys END;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.vectors_score(
    fitted reel_core.fitted_model, profile reel_core.profiles, above real
) RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
DECLARE
    taste float8[] := reel_core.profile_vector(fitted.version, profile);
    liked_terms text[];
    promising integer[];
BEGIN
    IF fitted.is_serving AND fitted.learns_from = 'content' THEN
        liked_terms := reel_core.preferred_terms(profile.user_id);
        taste := reel_core.with_preferences(fitted, taste, liked_terms);
    END IF;
    IF taste IS NULL THEN
        RETURN NULL;
    END IF;

    promising := reel_core.all_if_few(fitted.version);
    IF promising IS NULL THEN
        promising := ARRAY(
            SELECT item_key
            FROM reel_core.sum_of_similar(fitted, profile)
            WHERE item_key NOT IN (SELECT unnest(profile.item_keys))
            ORDER BY score DESC FETCH FIRST (3 * fitted.list_length) ROWS WITH TIES)
            || ARRAY(SELECT item_key FROM reel_core.charts WHERE version = fitted.version);
        IF fitted.is_serving THEN
            promising := promising
                || (reel_core.last_list(fitted.version, profile.user_id)).item_keys
                || (reel_core.new_items_for(fitted.version, profile)).item_keys
                || reel_core.items_with_terms(liked_terms, 200);
        END IF;
    END IF;
    RETURN reel_core.rescore(fitted, taste, promising);
END
$$;

-- A cheap sketch of a taste: the sum of the rated items' similar lists, times the centred ratings.
CREATE OR REPLACE FUNCTION reel_core.sum_of_similar(
    fitted reel_core.fitted_model, profile reel_core.profiles
) RETURNS TABLE (item_key integer, score float8) LANGUAGE sql STABLE AS $$
    SELECT key, sum(similarity::float8 * weight)
    FROM (
        SELECT unnest(s.item_keys) AS key, unnest(s.scores) AS similarity, weight
        FROM (SELECT unnest(profile.item_keys) AS watched,
                reel_core.centred(unnest(profile.ratings))::real AS weight) w,
            LATERAL (SELECT item_keys, scores FROM reel_core.similar_lists
                     WHERE version = fitted.version AND item_key = w.watched OFFSET 0) s) spread
    GROUP BY key
$$;
