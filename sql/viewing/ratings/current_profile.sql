-- A profile with the ratings that depend on the touched items, or checkpoints, derived again.
CREATE OR REPLACE FUNCTION reel_core.derive_again(
    stored reel_core.profiles, touched reel_core.user_item[], as_of timestamptz,
    clock reel_core.slot_clock, pending_views reel_core.live_views[],
    checkpoints reel_core.checkpoints[]
) RETURNS reel_core.profiles LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN reel_core.revise_profile(stored.user_id, stored, ARRAY(
        SELECT r
        FROM reel_core.derive_ratings(touched, as_of, clock, pending_views, checkpoints) r));
END
$$;

-- What the next tick will derive for this user.
CREATE OR REPLACE FUNCTION reel_core.pending_changes(
    viewer text, OUT touched reel_core.user_item[], OUT pending_views reel_core.live_views[],
    OUT checkpoints reel_core.checkpoints[]
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    heartbeats reel_core.event_key[];
    has_stale_items boolean;
    seen integer[];
BEGIN
    pending_views := reel_core.pending_live_views(viewer);
    checkpoints := ARRAY[]::reel_core.checkpoints[];
    SELECT coalesce(array_agg((viewer, key)::reel_core.user_item), '{}'),
        array_agg((viewer, key, digest)::reel_core.event_key) FILTER (WHERE digest IS NOT NULL),
        EXISTS (SELECT FROM reel_core.stale_items)
    INTO touched, heartbeats, has_stale_items
    FROM reel_core.pending_of(viewer), unnest(item_keys, digests) AS events (key, digest);
    IF pending_views <> '{}' THEN
        touched := touched
            || ARRAY(SELECT (viewer, item_key)::reel_core.user_item FROM unnest(pending_views));
    END IF;
    IF has_stale_items THEN
        seen := ARRAY(SELECT DISTINCT item_key FROM reel_core.history_of(viewer));
        touched := touched || ARRAY(
            SELECT (viewer, unnest(ARRAY[s.item_key, s.old_title_key]))::reel_core.user_item
            FROM unnest(seen) key,
                LATERAL (SELECT * FROM reel_core.stale_items WHERE item_key = key OFFSET 0) s);
    END IF;
    IF heartbeats IS NOT NULL THEN
        SELECT * INTO touched, checkpoints FROM reel_core.carry_on(touched, heartbeats);
    END IF;
END
$$;

-- A user's ratings as of now: the stored profile under whatever is still pending. The revision is
-- null unless the stored profile is current.
CREATE OR REPLACE FUNCTION reel_core.current_profile(viewer text) RETURNS reel_core.profiles
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    pending constant record := reel_core.pending_changes(viewer);
    profile reel_core.profiles;
BEGIN
    -- Last, since in a store that is not atomic, a tick may come between two reads.
    SELECT * INTO profile FROM reel_core.profile_of(viewer);
    profile.user_id := viewer;  -- also of a newcomer, who may have preferences
    IF cardinality(pending.touched) + cardinality(pending.checkpoints) > 0 THEN
        profile := reel_core.derive_again(profile, pending.touched, 'infinity',
            reel_core.slot_clock(), pending.pending_views, pending.checkpoints);
    END IF;
    RETURN profile;
END
$$;

-- The same, with consent, for a view, which must not depend on the profiles through their type.
CREATE OR REPLACE FUNCTION reel_core.current_ratings(viewer text)
RETURNS TABLE (item_keys integer[], ratings real[], slots smallint[], rated_at timestamptz[])
LANGUAGE plpgsql STABLE ROWS 1 AS $$
BEGIN
    RETURN QUERY SELECT coalesce(p.item_keys, '{}'), p.ratings, p.slots, p.rated_at
    FROM unnest(ARRAY[
        CASE WHEN reel_core.has_consented(viewer) THEN reel_core.current_profile(viewer) END]) p;
END
$$;

-- One user's rows of reel.ratings, at a cost that never depends on other users' backlog.
CREATE OR REPLACE FUNCTION reel_core.ratings_of(viewer text)
RETURNS TABLE (item_id text, rating real, rated_at timestamptz, slots text[])
LANGUAGE sql STABLE AS $$
    SELECT item_id, r.rating, r.rated_at, reel_core.slot_names(r.slots, clock.names)
    FROM reel_core.slot_clock() clock, reel_core.current_ratings(viewer) p,
        unnest(p.item_keys, p.ratings, p.slots, p.rated_at) AS r (item_key, rating, slots, rated_at)
    JOIN reel_core.items USING (item_key)
$$;
