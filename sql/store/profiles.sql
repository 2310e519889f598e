CREATE OR REPLACE FUNCTION reel_core.write_profiles(changes reel_core.rating[]) RETURNS void
LANGUAGE plpgsql SET enable_sort = on SET enable_hashagg = off AS $$
DECLARE
    new_revision constant bigint := nextval('reel_core.profile_revisions');
    users constant text[] := ARRAY(SELECT DISTINCT user_id FROM unnest(changes));
BEGIN
    INSERT INTO reel_core.profiles AS p
    SELECT (r).user_id, new_revision, (r).last_event_at, (r).item_keys, (r).ratings, (r).slots,
        (r).rated_at, (r).liked, (r).grounds, (r).played_keys, (r).played_at, (r).begun_at
    FROM (
        SELECT reel_core.revise_profile(user_id, stored, own) AS r
        FROM (SELECT user_id, array_agg(c) AS own FROM unnest(changes) c GROUP BY user_id) changed
        -- FULL, because that is never a nested loop.
        FULL JOIN (SELECT user_id, p AS stored FROM reel_core.profiles_of(users) p) known
            USING (user_id)
        OFFSET 0) revised
    ON CONFLICT (user_id) DO UPDATE SET
        revision = CASE WHEN (p.item_keys, p.ratings, p.slots, p.rated_at, p.begun_at)
            IS NOT DISTINCT FROM (excluded.item_keys, excluded.ratings, excluded.slots,
                excluded.rated_at, excluded.begun_at)
            THEN p.revision ELSE excluded.revision END,
        last_event_at = excluded.last_event_at, item_keys = excluded.item_keys,
        ratings = excluded.ratings, slots = excluded.slots, rated_at = excluded.rated_at,
        liked = excluded.liked, grounds = excluded.grounds, played_keys = excluded.played_keys,
        played_at = excluded.played_at, begun_at = excluded.begun_at;
END
$$;

-- Takes these users out of all that builds learn from.
CREATE OR REPLACE FUNCTION reel_core.drop_profiles(users text[]) RETURNS void
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    versions constant integer[] := ARRAY(SELECT version FROM reel_core.versions);
BEGIN
    DELETE FROM reel_core.profiles WHERE user_id = ANY (users);
    DELETE FROM reel_core.top_lists WHERE version = ANY (versions) AND user_id = ANY (users);
    DELETE FROM reel_core.stale_lists WHERE user_id = ANY (users);
    DELETE FROM reel_core.checkpoints WHERE user_id = ANY (users);
END
$$;

-- No event up to `as_of` is later than this; null where none has a date.
CREATE OR REPLACE FUNCTION reel_core.newest_event_at(as_of timestamptz, study integer)
RETURNS timestamptz LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    newest timestamptz;
BEGIN
    IF study IS NULL THEN
        SELECT max(last_event_at) INTO newest FROM reel_core.profiles;
    ELSE
        SELECT max(last_event_at) INTO newest FROM reel_core.study_profiles WHERE study_id = study;
    END IF;
    RETURN CASE WHEN newest > as_of THEN as_of ELSE newest END;
END
$$;

-- The newest event, unless only a handful of users have any near it: a trial view today must not
-- make an older log's trend count for nothing.
CREATE OR REPLACE FUNCTION reel_core.end_of_viewing(as_of timestamptz, study integer)
RETURNS timestamptz LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    newest timestamptz[];
BEGIN
    IF study IS NULL THEN
        newest := ARRAY(SELECT last_event_at FROM reel_core.profiles
                        WHERE last_event_at IS NOT NULL ORDER BY 1 DESC LIMIT 10);
    ELSE
        newest := ARRAY(SELECT last_event_at FROM reel_core.study_profiles
                        WHERE study_id = study AND last_event_at IS NOT NULL
                        ORDER BY 1 DESC LIMIT 10);
    END IF;
    RETURN (
        SELECT max(least(at, as_of)) FROM unnest(newest) at
        WHERE (least(at, as_of) > newest[10] + interval '168 hours') IS NOT TRUE);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.count_ratings() RETURNS bigint
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT coalesce(sum(length(liked) / 4), 0) FROM reel_core.profiles);
END
$$;

-- A long profile is stored compressed, and would be unpacked anew for each subscript.
CREATE OR REPLACE FUNCTION reel_core.unpacked(INOUT profile reel_core.profiles)
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF cardinality(profile.item_keys) > 100 THEN
        profile.item_keys := profile.item_keys[:];
        profile.ratings := profile.ratings[:];
        profile.slots := profile.slots[:];
        profile.rated_at := profile.rated_at[:];
        profile.grounds := profile.grounds[:];
    END IF;
END
$$;
