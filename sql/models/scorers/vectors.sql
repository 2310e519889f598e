-- r V in eq. 17, and the user of eq. 4.
CREATE OR REPLACE FUNCTION reel_core.profile_vector(
    this_version integer, profile reel_core.profiles
) RETURNS float8[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN reel_core.weighted_sum(this_version, false, profile.item_keys,
        ARRAY(SELECT unnest(profile.ratings)::float8 - 2.5));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.norm(vector float8[]) RETURNS float8
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT sqrt(sum(x * x)) FROM (SELECT unnest(vector) AS x) entries);
END
$$;

-- Exact scores of the given items. With a shrink it is u.d / (|u| |d| + shrink) (eq. 5), else the
-- plain product (eq. 17). Only scores above rounding noise are kept.
CREATE OR REPLACE FUNCTION reel_core.rescore(
    link reel_core.link, taste float8[], item_keys integer[]
) RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
DECLARE
    shrink constant float8 := (link.params ->> 'shrink')::float8;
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
                         WHERE version = link.weights_of AND item_key = wanted.key OFFSET 0) v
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

CREATE OR REPLACE FUNCTION reel_core.vectors_score(link reel_core.link, profile reel_core.profiles)
RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
DECLARE
    taste float8[] := reel_core.profile_vector(link.weights_of, profile);
    liked_terms text[];
    promising integer[];
BEGIN
    IF link.live AND link.params ? 'preference_weight' THEN
        liked_terms := reel_core.preferred_terms(profile.user_id);
        taste := reel_core.with_preferences(link, taste, liked_terms);
    END IF;
    IF taste IS NULL THEN
        RETURN NULL;
    END IF;

    promising := reel_core.all_if_few(link.weights_of);
    IF promising IS NULL THEN
        promising := ARRAY(
            SELECT item_key
            FROM reel_core.sum_of_similar(link, profile)
            WHERE item_key NOT IN (SELECT unnest(profile.item_keys))
            ORDER BY score DESC FETCH FIRST (3 * link.list_length) ROWS WITH TIES)
            || ARRAY(SELECT item_key FROM reel_core.charts WHERE version = link.weights_of);
        IF link.live THEN
            promising := promising || (reel_core.last_list(link.version, profile.user_id)).item_keys
                || (reel_core.new_items_for(link.version, profile)).item_keys
                || reel_core.items_with_terms(liked_terms, 200);
        END IF;
    END IF;
    RETURN reel_core.rescore(link, taste, promising);
END
$$;
