-- Why what a user did at this time may not be stored; null if it may.
CREATE OR REPLACE FUNCTION reel_core.objection_to_storing(viewer text, at timestamptz) RETURNS text
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN coalesce(
        (SELECT 'the user has been erased since' FROM reel_core.forgotten_users
         WHERE user_hash = reel_core.user_hash(viewer)
             AND coalesce(at, '-infinity') <= forgotten_at),
        CASE WHEN viewer IS NOT NULL AND NOT reel_core.has_consented(viewer)
            THEN 'the user has not consented' END);
END
$$;

-- Refuses, and keeps no trace of, the events of users who have not consented or have been erased
-- since, and those older than what has been trimmed.
CREATE OR REPLACE FUNCTION reel_core.screen_events(
    batch reel_core.parsed_event[], this_load integer
) RETURNS reel_core.parsed_event[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    horizon constant timestamptz := (
        -- An attached table's events are never trimmed, and its rows may change at any age.
        SELECT refused_before FROM reel_core.retention WHERE NOT EXISTS (
            SELECT FROM reel_core.sources WHERE load_id = this_load));
    about_users constant boolean := reel_core.requires_opt_in()
        OR EXISTS (SELECT FROM reel_core.forgotten_users)
        OR EXISTS (SELECT FROM reel_core.consents);
BEGIN
    IF horizon IS NULL AND NOT about_users THEN
        RETURN batch;
    END IF;
    RETURN ARRAY(
        SELECT CASE WHEN objection IS NULL THEN e ELSE jsonb_populate_record(
            NULL::reel_core.parsed_event,
            jsonb_build_object('line', e.line, 'cause', objection)) END
        FROM unnest(batch) e, LATERAL (
            SELECT CASE WHEN e.at < horizon
                THEN format('events before %s have been trimmed', horizon)
                WHEN NOT about_users THEN NULL
                WHEN e.user_id IS NOT NULL THEN reel_core.objection_to_storing(e.user_id, e.at)
                ELSE (SELECT 'it cannot be read, and may name a user whose data must not be kept'
                      FROM reel_core.users_in(e.record) id
                      WHERE reel_core.objection_to_storing(id, NULL) IS NOT NULL LIMIT 1)
            END AS objection OFFSET 0) judged);
END
$$;
