-- The last week, or the last 20% of the ratings if that is shorter, or the week has few users with
-- a past. No row where most ratings have no date, or all have one and the same.
CREATE OR REPLACE FUNCTION reel_core.default_cut(as_of timestamptz, share float8)
RETURNS TABLE (cut timestamptz, period interval) LANGUAGE sql STABLE AS $$
    WITH histories AS MATERIALIZED (
        SELECT ARRAY(SELECT coalesce(begun, rated) FROM unnest(begun_at, rated_at) t (begun, rated))
            AS begun_at
        FROM reel_core.sample_as_of(as_of, share)
    ), quantiles AS (
        SELECT percentile_disc('{0.8, 1}'::float8[]) WITHIN GROUP (ORDER BY at) AS marks
        FROM (SELECT unnest(begun_at) AS at FROM histories) ratings
        HAVING 2 * count(at) >= count(*)
    ), chosen AS (
        SELECT marks[2] AS newest,
            CASE WHEN (SELECT count(*) FROM histories
                       WHERE week < ANY (begun_at) AND week >= ANY (begun_at)) < 100
                THEN marks[1] ELSE week END AS cut
        FROM quantiles, greatest(marks[2] - interval '168 hours', marks[1]) week
    )
    SELECT cut, make_interval(secs => date_part('epoch', newest - cut))
    FROM chosen WHERE cut < newest
$$;

-- Trains on the profiles as they stood at the cut, and tests users who had one on the titles that
-- they came to like afterwards.
CREATE OR REPLACE FUNCTION reel_core.split_at_date(
    study integer, as_of timestamptz, cut timestamptz, share float8, max_tests integer,
    within_study integer
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    clock constant reel_core.slot_clock := reel_core.slot_clock();
BEGIN
    WITH both_times AS MATERIALIZED (
        SELECT user_id,
            CASE WHEN last_event_at > cut THEN reel_core.profile_as_of(p, cut, clock)
                ELSE p END AS past,
            CASE WHEN last_event_at > as_of THEN reel_core.profile_as_of(p, as_of, clock)
                WHEN last_event_at > cut THEN p END AS later
        FROM (
            SELECT * FROM reel_core.sampled_profiles(share) WHERE within_study IS NULL
            UNION ALL
            SELECT (reel_core.as_profile(s)).* FROM reel_core.study_profiles s
            WHERE study_id = within_study AND reel_core.hash_fraction(user_id) < share) sample,
            LATERAL (SELECT ROW(sample.*)::reel_core.profiles AS p OFFSET 0) whole
    ), with_tests AS MATERIALIZED (
        SELECT user_id, past, held_out, held_out_at FROM both_times, LATERAL (
            SELECT array_agg(key) AS held_out, array_agg(coalesce(begun, rated)) AS held_out_at
            FROM unnest((later).item_keys, (later).ratings, (later).begun_at, (later).rated_at)
                AS r (key, rating, begun, rated)
            WHERE reel_core.is_liked(rating) AND key NOT IN (SELECT unnest((past).item_keys))) new
        WHERE (past).item_keys <> '{}'
    ), tested AS (
        SELECT user_id FROM with_tests WHERE held_out IS NOT NULL
        ORDER BY reel_core.hash_fraction(user_id) LIMIT max_tests
    )
    INSERT INTO reel_core.study_profiles
    SELECT user_id, 0, (past).last_event_at, (past).item_keys, (past).ratings, (past).slots,
        (past).rated_at, (past).liked, study, NULL,
        CASE WHEN user_id IN (SELECT user_id FROM tested) THEN held_out END, (past).begun_at,
        held_out_at
    FROM with_tests;
END
$$;

-- For undated history: a fifth of the positive ratings of the test users is hidden.
CREATE OR REPLACE FUNCTION reel_core.split_at_random(
    study integer, as_of timestamptz, share float8, max_tests integer, within_study integer
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    -- The same draw again would find nothing left to hide.
    draw constant text := CASE WHEN within_study IS NULL THEN '' ELSE ' again' END;
BEGIN
    WITH known AS MATERIALIZED (
        SELECT *, length(liked) >= 8 AND max_tests >= row_number() OVER (
            ORDER BY length(liked) < 8, reel_core.hash_fraction(user_id)) AS is_tested
        FROM (
            SELECT * FROM reel_core.sample_as_of(as_of, share) WHERE within_study IS NULL
            UNION ALL
            SELECT * FROM reel_core.training_profiles(as_of, within_study, NULL)
            WHERE within_study IS NOT NULL AND reel_core.hash_fraction(user_id) < share) sample
    )
    INSERT INTO reel_core.study_profiles
    SELECT user_id, 0, last_event_at, item_keys, ratings, slots, rated_at, liked, study,
        NULL::integer, NULL::integer[]
    FROM known WHERE NOT is_tested
    UNION ALL
    SELECT user_id, 0, last_event_at, divided.*
    FROM known, LATERAL (
        SELECT array_agg(key) FILTER (WHERE kept), array_agg(rating) FILTER (WHERE kept),
            array_agg(slot) FILTER (WHERE kept), array_agg(at) FILTER (WHERE kept),
            coalesce(string_agg(int4send(key), '') FILTER (WHERE kept AND is_liked), ''),
            study, NULL::integer, array_agg(key) FILTER (WHERE NOT kept)
        FROM (
            SELECT *, NOT is_liked OR reel_core.rating_hash(user_id || draw, key) >= 0.2 AS kept
            FROM unnest(item_keys, ratings, slots, rated_at) AS r (key, rating, slot, at),
                reel_core.is_liked(rating) OFFSET 0) drawn
        HAVING bool_or(kept)) divided
    WHERE is_tested;
END
$$;
