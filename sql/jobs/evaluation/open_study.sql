-- Copies the ratings as of a time, divides them into training and test, and returns the study's id.
CREATE OR REPLACE FUNCTION reel_core.open_study(
    this_run integer, protocol text, as_of timestamptz, cut timestamptz, n integer,
    max_tests integer, within_study integer DEFAULT NULL
) RETURNS integer
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB' AS $$
<<split>>
DECLARE
    -- Tuning needs no more users than this, and four times as many for its one random split.
    share float8 := CASE protocol WHEN 'tuning'
        THEN 25000.0::float8 / greatest((SELECT count(*) FROM reel_core.profiles), 1) ELSE 1 END;
    period interval := as_of - cut;
    study integer;
BEGIN
    INSERT INTO reel_core.studies (run_id, protocol, as_of, n)
    VALUES (this_run, protocol, as_of, n) RETURNING study_id INTO study;
    IF protocol = 'paper' THEN
        PERFORM reel_core.deal_folds(study, as_of, max_tests);
    ELSE
        IF cut IS NULL AND (within_study IS NULL OR (reel_core.study(within_study)).cut IS NOT NULL)
        THEN
            SELECT * INTO cut, period FROM reel_core.default_cut(as_of, share);
        END IF;
        IF cut IS NULL THEN
            share := 4 * share;
            PERFORM reel_core.split_at_random(study, as_of, share, max_tests, within_study);
        ELSE
            PERFORM reel_core.split_at_date(study, as_of, cut, share, max_tests, within_study);
        END IF;
    END IF;

    INSERT INTO reel_core.study_items (study_id, item_key, viewers, in_top_10, in_head)
    SELECT study, item_key, viewers, row_number() OVER by_viewers <= 10,
        -- The head is the fewest items that hold half of all ratings.
        2 * (sum(viewers) OVER by_viewers - viewers) < sum(viewers) OVER ()
    FROM (
        SELECT item_key, count(*) AS viewers
        FROM (SELECT unnest(item_keys) AS item_key, unnest(ratings) AS rating
              FROM reel_core.study_profiles WHERE study_id = study) r
        WHERE reel_core.is_liked(rating) GROUP BY item_key) counted
    JOIN reel_core.items USING (item_key)
    WINDOW by_viewers AS (ORDER BY viewers DESC, item_id);

    UPDATE reel_core.studies
    SET cut = open_study.cut, period = split.period, share = split.share,
        test_users = (SELECT count(*) FROM reel_core.listed_profiles(study))
    WHERE study_id = study;
    RETURN study;
END
$$;

-- The paper's protocol: users fall into 10 folds, and each positive rating is a test. Beyond
-- `max_tests`, a sample of the ratings is.
CREATE OR REPLACE FUNCTION reel_core.deal_folds(study integer, as_of timestamptz, max_tests integer)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH known AS MATERIALIZED (SELECT * FROM reel_core.profiles_as_of(as_of)),
    sample AS (SELECT max_tests / greatest(sum(length(liked) / 4), 1)::float8 AS share FROM known)
    INSERT INTO reel_core.study_profiles
    SELECT user_id, 0, last_event_at, item_keys, ratings, slots, rated_at, liked, study,
        floor(10 * reel_core.hash_fraction(user_id)),
        nullif(ARRAY(
            SELECT item_key FROM unnest(item_keys, ratings) AS r (item_key, rating)
            WHERE reel_core.is_liked(rating)
                AND (share >= 1 OR reel_core.rating_hash(user_id, item_key) < share)), '{}')
    FROM known, sample;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.rating_hash(viewer text, key integer) RETURNS float8
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN reel_core.hash_fraction(
        viewer || E'\t' || (SELECT item_id FROM reel_core.items WHERE item_key = key));
END
$$;
