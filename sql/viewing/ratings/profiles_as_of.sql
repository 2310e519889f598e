CREATE OR REPLACE FUNCTION reel_core.profile_as_of(
    stored reel_core.profiles, as_of timestamptz, clock reel_core.slot_clock
) RETURNS reel_core.profiles
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    later reel_core.user_item[];
BEGIN
    SELECT coalesce(array_agg((stored.user_id, item_key)::reel_core.user_item)
            FILTER (WHERE at > as_of), '{}'),
        max(at) FILTER (WHERE at <= as_of)
    INTO later, stored.last_event_at
    FROM reel_core.history_of(stored.user_id);
    RETURN reel_core.derive_again(stored, later, as_of, clock, '{}', '{}');
END
$$;

-- A share of the stored profiles, as they stood at `as_of`.
CREATE OR REPLACE FUNCTION reel_core.sample_as_of(as_of timestamptz, share float8)
RETURNS SETOF reel_core.profiles LANGUAGE sql STABLE AS $$
    SELECT (earlier).* FROM (
        SELECT CASE WHEN p.last_event_at > as_of
            THEN reel_core.profile_as_of(p, as_of, (SELECT reel_core.slot_clock()))
            ELSE p END AS earlier
        FROM reel_core.sampled_profiles(share) p OFFSET 0) rewound
$$;

-- Those that have changed since.
CREATE OR REPLACE FUNCTION reel_core.rewound_profiles(as_of timestamptz)
RETURNS SETOF reel_core.profiles LANGUAGE sql STABLE AS $$
    SELECT earlier.*
    FROM reel_core.sampled_profiles(1) p,
        reel_core.profile_as_of(p, as_of, (SELECT reel_core.slot_clock())) earlier
    WHERE p.last_event_at > as_of
$$;

-- All of them. Two scans let a caller read only the columns it needs, but need one snapshot.
CREATE OR REPLACE FUNCTION reel_core.profiles_as_of(as_of timestamptz)
RETURNS SETOF reel_core.profiles LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.sampled_profiles(1)
    WHERE reel_core.is_store_atomic() AND (last_event_at IS NULL OR last_event_at <= as_of)
    UNION ALL
    SELECT * FROM reel_core.rewound_profiles(as_of) WHERE reel_core.is_store_atomic()
    UNION ALL
    SELECT * FROM reel_core.sample_as_of(as_of, 1) WHERE NOT reel_core.is_store_atomic()
$$;
