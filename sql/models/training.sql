CREATE OR REPLACE FUNCTION reel_core.study(wanted integer) RETURNS reel_core.studies
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.studies WHERE study_id = wanted $$;

CREATE OR REPLACE FUNCTION reel_core.as_profile(s reel_core.study_profiles)
RETURNS reel_core.profiles LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT (s.user_id, s.revision, s.last_event_at, s.item_keys, s.ratings, s.slots, s.rated_at,
        s.liked, NULL, NULL, NULL, s.begun_at)::reel_core.profiles
$$;

-- What a version learns from: the stored profiles as of a time, or a study's, less one fold.
CREATE OR REPLACE FUNCTION reel_core.training_profiles(
    cut timestamptz, study integer, held_out_fold integer
) RETURNS SETOF reel_core.profiles LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.profiles_as_of(cut) WHERE study IS NULL
    UNION ALL
    SELECT (reel_core.as_profile(s)).*
    FROM reel_core.study_profiles s WHERE study_id = study AND (fold = held_out_fold) IS NOT TRUE
$$;

-- Whom a version makes lists for: everyone, as they are now, or a study's test users.
CREATE OR REPLACE FUNCTION reel_core.listed_profiles(study integer) RETURNS SETOF reel_core.profiles
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM reel_core.sampled_profiles(1) WHERE study IS NULL
    UNION ALL
    SELECT (reel_core.as_profile(s)).*
    FROM reel_core.study_profiles s WHERE study_id = study AND held_out IS NOT NULL
$$;

-- The next listed users in order of id.
CREATE OR REPLACE FUNCTION reel_core.next_users(study integer, after_user text, how_many integer)
RETURNS text[] LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF study IS NULL THEN
        RETURN ARRAY(
            SELECT user_id FROM reel_core.profiles WHERE user_id > coalesce(after_user, '')
            ORDER BY user_id LIMIT how_many);
    END IF;
    RETURN ARRAY(
        SELECT user_id FROM reel_core.listed_profiles(study)
        WHERE user_id > coalesce(after_user, '') ORDER BY user_id LIMIT how_many);
END
$$;

-- The last of them; null if there are no more.
CREATE OR REPLACE FUNCTION reel_core.last_of_next_users(
    study integer, after_user text, how_many integer
) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT users[cardinality(users)] FROM reel_core.next_users(study, after_user, how_many) users
$$;
