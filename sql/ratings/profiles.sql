-- Plans here are made once, maybe while the tables are empty, so they may only use indexes.

-- All that a user's ratings are derived from.
CREATE OR REPLACE FUNCTION reel_core.history_of(viewer text)
RETURNS TABLE (item_key integer, at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT item_key, at FROM reel_core.events WHERE user_id = viewer
    UNION ALL SELECT item_key, at FROM reel_core.live_views WHERE user_id = viewer
    UNION ALL SELECT item_key, at FROM reel_core.summaries WHERE user_id = viewer
$$;

-- A profile with the ratings that depend on the changed items derived again.
CREATE OR REPLACE FUNCTION reel_core.derive_again(
    stored reel_core.profiles, changed integer[], as_of timestamptz, clock reel_core.slot_clock,
    unfolded reel_core.live_views[]
) RETURNS reel_core.profiles
LANGUAGE plpgsql STABLE AS $$
DECLARE
    touched constant reel_core.user_item[] :=
        ARRAY(SELECT (stored.user_id, unnest(changed))::reel_core.user_item);
    changes constant reel_core.rating[] :=
        ARRAY(SELECT r FROM reel_core.derive_ratings(touched, as_of, clock, unfolded) r);
BEGIN
    RETURN reel_core.revise_profile(stored.user_id, stored, changes);
END
$$;

-- A user's ratings as of now: the stored profile under whatever is still pending. The revision is
-- null unless the stored profile is current.
CREATE OR REPLACE FUNCTION reel_core.current_profile(viewer text) RETURNS reel_core.profiles
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
    profile reel_core.profiles;
    unfolded constant reel_core.live_views[] := reel_core.unfolded_live_views(viewer);
    changed integer[];
BEGIN
    SELECT * INTO profile FROM reel_core.profiles WHERE user_id = viewer;
    profile.user_id := viewer;  -- also of a newcomer, who may have preferences
    changed := ARRAY(
        SELECT unnest(item_keys) FROM reel_core.pending WHERE user_id = viewer
        UNION ALL SELECT item_key FROM unnest(unfolded));
    IF EXISTS (SELECT FROM reel_core.stale_items) THEN
        changed := changed || ARRAY(
            SELECT unnest(ARRAY[s.item_key, s.old_title_key])
            FROM (SELECT DISTINCT item_key FROM reel_core.history_of(viewer)) seen,
                LATERAL (SELECT * FROM reel_core.stale_items
                    WHERE item_key = seen.item_key OFFSET 0) s);
    END IF;
    IF changed <> '{}' THEN
        profile := reel_core.derive_again(
            profile, changed, 'infinity', reel_core.slot_clock(), unfolded);
    END IF;
    RETURN profile;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.profile_as_of(
    stored reel_core.profiles, as_of timestamptz, clock reel_core.slot_clock
) RETURNS reel_core.profiles
LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
DECLARE
    later integer[];
BEGIN
    SELECT coalesce(array_agg(item_key) FILTER (WHERE at > as_of), '{}'),
        max(at) FILTER (WHERE at <= as_of)
    INTO later, stored.last_event_at
    FROM reel_core.history_of(stored.user_id);
    RETURN reel_core.derive_again(stored, later, as_of, clock, '{}');
END
$$;

-- What models learn from: every folded profile, as it stood at `as_of`.
CREATE OR REPLACE FUNCTION reel_core.profiles_as_of(as_of timestamptz)
RETURNS SETOF reel_core.profiles
LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.profiles WHERE last_event_at IS NULL OR last_event_at <= as_of
    UNION ALL
    SELECT earlier.*
    FROM reel_core.profiles p,
        reel_core.profile_as_of(p, as_of, (SELECT reel_core.slot_clock())) earlier
    WHERE p.last_event_at > as_of
$$;

-- No event up to `as_of` is later than this; null where none has a date.
CREATE OR REPLACE FUNCTION reel_core.newest_event_at(as_of timestamptz, study integer)
RETURNS timestamptz
LANGUAGE sql STABLE AS $$
    SELECT max(least(last_event_at, as_of))
    FROM (
        SELECT last_event_at FROM reel_core.profiles WHERE study IS NULL
        UNION ALL
        SELECT last_event_at FROM reel_core.study_profiles WHERE study_id = study) p
    WHERE last_event_at IS NOT NULL
$$;
