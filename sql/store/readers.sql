-- The rows of one user, or of some. Each is inlined, so a caller's filter reaches the index.

CREATE OR REPLACE FUNCTION reel_core.history_of(viewer text)
RETURNS TABLE (item_key integer, at timestamptz) LANGUAGE sql STABLE AS $$
    SELECT h.item_key, h.at FROM reel_core.history h WHERE user_id = viewer
$$;

CREATE OR REPLACE FUNCTION reel_core.events_by_key(viewer text, keys integer[], digests bytea[])
RETURNS SETOF reel_core.events LANGUAGE sql STABLE AS $$
    SELECT e.* FROM unnest(keys, digests) AS wanted (key, hash), LATERAL (
        SELECT * FROM reel_core.events
        WHERE (user_id, item_key, digest) = (viewer, key, hash) OFFSET 0) e
$$;

CREATE OR REPLACE FUNCTION reel_core.pending_of(viewer text) RETURNS SETOF reel_core.pending
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.pending WHERE user_id = viewer $$;

CREATE OR REPLACE FUNCTION reel_core.live_views_of(viewer text) RETURNS SETOF reel_core.live_views
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.live_views WHERE user_id = viewer $$;

CREATE OR REPLACE FUNCTION reel_core.profile_of(viewer text) RETURNS SETOF reel_core.profiles
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.profiles WHERE user_id = viewer $$;

CREATE OR REPLACE FUNCTION reel_core.settings_of(viewer text) RETURNS SETOF reel_core.households
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.households WHERE user_id = viewer $$;

CREATE OR REPLACE FUNCTION reel_core.preferences_of(viewer text) RETURNS SETOF reel_core.preferences
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.preferences WHERE user_id = viewer $$;

CREATE OR REPLACE FUNCTION reel_core.dismissals_of(viewer text) RETURNS SETOF reel_core.dismissals
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.dismissals WHERE user_id = viewer $$;

CREATE OR REPLACE FUNCTION reel_core.top_list_of(viewer text, wanted integer)
RETURNS SETOF reel_core.top_lists LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.top_lists WHERE version = wanted AND user_id = viewer
$$;

CREATE OR REPLACE FUNCTION reel_core.impressions_of(
    viewer text, since timestamptz, until timestamptz
) RETURNS SETOF reel_core.impressions LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.impressions WHERE user_id = viewer AND at BETWEEN since AND until
$$;

CREATE OR REPLACE FUNCTION reel_core.profiles_of(users text[]) RETURNS SETOF reel_core.profiles
LANGUAGE sql STABLE AS $$ SELECT * FROM reel_core.profiles WHERE user_id = ANY (users) $$;

CREATE OR REPLACE FUNCTION reel_core.profiles_between(after_user text, last_user text)
RETURNS SETOF reel_core.profiles LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.profiles WHERE user_id > after_user AND user_id <= last_user
$$;

CREATE OR REPLACE FUNCTION reel_core.sampled_profiles(share float8) RETURNS SETOF reel_core.profiles
LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.profiles WHERE share >= 1 OR reel_core.hash_fraction(user_id) < share
$$;
