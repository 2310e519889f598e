-- A request's first statement reads all about the caller. Only an experiment, and events that no
-- tick has taken, need more. The gate hides what the context excludes. Without consent, the caller
-- is a newcomer, within the household's limits.
CREATE OR REPLACE FUNCTION reel_core.open_request(
    viewer text, at timestamptz, context jsonb, with_list boolean,
    OUT caller reel_core.caller, OUT gate reel_core.gate
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    known record;
    profile reel_core.profiles;
BEGIN
    -- The profile comes after what is pending, since in a store that is not atomic, a tick may come
    -- between two reads.
    SELECT l.*, m.*, h.max_age, h.packages, h.shared, d.*, s.rising,
        (SELECT given FROM reel_core.consent_of(viewer)) AND viewer IS NOT NULL AS has_consented,
        (SELECT c::reel_core.slot_clock FROM reel_core.clock_settings() c) AS clock,
        EXISTS (SELECT FROM reel_core.running_experiment()) AS has_experiment,
        EXISTS (SELECT FROM reel_core.live_items) AS has_clips,
        ARRAY(SELECT term FROM reel_core.preferences_of(viewer)) AS liked_terms,
        EXISTS (SELECT FROM reel_core.pending_of(viewer))
            OR EXISTS (SELECT FROM reel_core.stale_items)
            OR EXISTS (SELECT FROM reel_core.stale_spans) AS has_pending,
        (SELECT p FROM reel_core.profile_of(viewer) p) AS profile,
        t.revision, m.versions @> s.made_from AS has_lists, s.newcomer_list,
        (SELECT (coalesce(array_agg(key), '{}'), array_agg(score),
                array_agg(s.sources[get_byte(t.sources, place - 1)]), t.because_keys, t.taste
            )::reel_core.ranked_list
         FROM reel_core.unpack_list(t.item_keys, t.scores)) AS list
    INTO known
    FROM reel_core.common_limits(at) l CROSS JOIN reel_core.all_models() m
    CROSS JOIN (SELECT array_agg(title_key) AS dismissed_keys, array_agg(d.at) AS dismissed_at
                FROM reel_core.dismissals_of(viewer) d) d
    LEFT JOIN reel_core.kept_settings_of(viewer) h ON true
    LEFT JOIN LATERAL (SELECT * FROM reel_core.auto_states
        WHERE with_list AND version = (m.versions ->> 'auto')::integer OFFSET 0) s ON true
    LEFT JOIN LATERAL (SELECT * FROM reel_core.top_list_of(viewer, s.version) OFFSET 0) t ON true;

    gate.at := at;
    gate.hidden := ARRAY[]::integer[];
    gate.max_age := known.max_age;
    gate.packages := known.packages;
    gate.blocked := known.blocked;
    gate.has_rules := known.has_rules;
    gate.catalogued_only := known.catalogued_only;
    IF known.has_experiment THEN
        gate.arm := reel_core.arm_of(viewer);
    END IF;
    gate.is_impersonal := (gate.arm).is_holdout IS TRUE;
    IF context <> '{}' THEN
        gate := reel_core.narrow_gate(gate, context);
    END IF;

    IF known.has_consented THEN
        profile := reel_core.unpacked(CASE WHEN known.has_pending
            THEN reel_core.current_profile(viewer) ELSE known.profile END);
        profile.user_id := viewer;
    END IF;
    caller := (profile, known.has_pending,
        CASE WHEN known.has_consented THEN known.liked_terms ELSE '{}' END,
        known.dismissed_keys, known.dismissed_at, known.clock,
        CASE WHEN coalesce(known.shared, reel_core.has_several_slots(profile.slots, known.clock))
            THEN reel_core.slot_bit(at, known.clock) END,
        known.names, known.models, known.versions, known.has_clips,
        CASE WHEN NOT known.has_lists THEN NULL
            WHEN (profile.item_keys <> '{}') IS NOT TRUE THEN known.newcomer_list
            WHEN known.revision = profile.revision THEN known.list END,
        known.rising)::reel_core.caller;
END
$$;

-- The same for a screen on which watched titles are welcome, but not disliked ones.
CREATE OR REPLACE FUNCTION reel_core.open_screen(
    viewer text, n integer, at timestamptz, context jsonb, more_keys text[], with_list boolean,
    OUT caller reel_core.caller, OUT gate reel_core.gate
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    request constant record := reel_core.open_request(reel_core.check_id('user_id', viewer), at,
        reel_core.check_request(n, at, context, reel_core.context_keys() || more_keys), with_list);
BEGIN
    caller := request.caller;
    gate := request.gate;
    gate.hidden := gate.hidden || reel_core.disliked(caller.profile);
END
$$;
