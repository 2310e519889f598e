-- Citus cannot see into an inlined function, and plans a query only once it knows the parameters.

CREATE OR REPLACE FUNCTION reel_core.history_of(viewer text)
RETURNS TABLE (item_key integer, at timestamptz)
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY SELECT h.item_key, h.at FROM reel_core.history h WHERE user_id = viewer; END $$;

CREATE OR REPLACE FUNCTION reel_core.events_by_key(viewer text, keys integer[], digests bytea[])
RETURNS SETOF reel_core.events LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY
    SELECT * FROM reel_core.events
    WHERE user_id = viewer AND item_key = ANY (keys) AND digest = ANY (digests);
END $$;

CREATE OR REPLACE FUNCTION reel_core.pending_of(viewer text) RETURNS SETOF reel_core.pending
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY SELECT * FROM reel_core.pending WHERE user_id = viewer; END $$;

CREATE OR REPLACE FUNCTION reel_core.live_views_of(viewer text) RETURNS SETOF reel_core.live_views
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY SELECT * FROM reel_core.live_views WHERE user_id = viewer; END $$;

CREATE OR REPLACE FUNCTION reel_core.profile_of(viewer text) RETURNS SETOF reel_core.profiles
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY SELECT * FROM reel_core.profiles WHERE user_id = viewer; END $$;

CREATE OR REPLACE FUNCTION reel_core.settings_of(viewer text) RETURNS SETOF reel_core.households
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY SELECT * FROM reel_core.households WHERE user_id = viewer; END $$;

CREATE OR REPLACE FUNCTION reel_core.preferences_of(viewer text) RETURNS SETOF reel_core.preferences
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY SELECT * FROM reel_core.preferences WHERE user_id = viewer; END $$;

CREATE OR REPLACE FUNCTION reel_core.dismissals_of(viewer text) RETURNS SETOF reel_core.dismissals
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY SELECT * FROM reel_core.dismissals WHERE user_id = viewer; END $$;

CREATE OR REPLACE FUNCTION reel_core.top_list_of(viewer text, wanted integer)
RETURNS SETOF reel_core.top_lists LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY
    SELECT * FROM reel_core.top_lists WHERE version = wanted AND user_id = viewer;
END $$;

CREATE OR REPLACE FUNCTION reel_core.impressions_of(
    viewer text, since timestamptz, until timestamptz
) RETURNS SETOF reel_core.impressions LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY
    SELECT * FROM reel_core.impressions WHERE user_id = viewer AND at BETWEEN since AND until;
END $$;

CREATE OR REPLACE FUNCTION reel_core.profiles_of(users text[]) RETURNS SETOF reel_core.profiles
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY SELECT * FROM reel_core.profiles WHERE user_id = ANY (users); END $$;

CREATE OR REPLACE FUNCTION reel_core.profiles_between(after_user text, last_user text)
RETURNS SETOF reel_core.profiles LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY
    SELECT * FROM reel_core.profiles WHERE user_id > after_user AND user_id <= last_user;
END $$;

CREATE OR REPLACE FUNCTION reel_core.sampled_profiles(share float8) RETURNS SETOF reel_core.profiles
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN RETURN QUERY
    SELECT * FROM reel_core.profiles WHERE share >= 1 OR reel_core.hash_fraction(user_id) < share;
END $$;
