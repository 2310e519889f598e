-- Fills the temporary table reel_released with every event that this load has sent.
CREATE OR REPLACE FUNCTION reel_core.list_events_to_release(this_load integer) RETURNS void
LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
    DROP TABLE IF EXISTS pg_temp.reel_released;
    CREATE TEMP TABLE reel_released AS
    SELECT user_id, item_key, digest FROM reel_core.events WHERE load_id = this_load
    UNION ALL
    SELECT user_id, item_key, digest FROM reel_core.event_claims WHERE load_id = this_load;
    ANALYZE pg_temp.reel_released;
END
$$;

-- Gives up this load's hold on these users' events in reel_released. One that another source has
-- also sent passes to that source; the rest are deleted and counted.
CREATE OR REPLACE FUNCTION reel_core.release_events(
    this_load integer, after_user text, last_user text
) RETURNS bigint
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET work_mem = '64MB' AS $$
DECLARE
    users constant text[] := ARRAY(
        SELECT DISTINCT user_id FROM pg_temp.reel_released
        WHERE user_id > after_user AND user_id <= last_user);
    removed bigint;
BEGIN
    IF users = '{}' THEN
        RETURN 0;
    END IF;
    PERFORM reel_core.lock('deletion');
    PERFORM reel_core.lock_users_alone(users, '10 minutes');
    DELETE FROM reel_core.event_claims c USING pg_temp.reel_released r
    WHERE (c.user_id, c.item_key, c.digest, c.load_id)
            = (r.user_id, r.item_key, r.digest, this_load)
        AND r.user_id > after_user AND r.user_id <= last_user;

    WITH heirs AS (
        SELECT user_id, item_key, digest, min(c.load_id) AS load_id
        FROM pg_temp.reel_released JOIN reel_core.event_claims c USING (user_id, item_key, digest)
        WHERE user_id > after_user AND user_id <= last_user
        GROUP BY user_id, item_key, digest
    ), handed AS (
        UPDATE reel_core.events e SET load_id = h.load_id FROM heirs h
        WHERE (e.user_id, e.item_key, e.digest, e.load_id)
            = (h.user_id, h.item_key, h.digest, this_load)
        RETURNING h.*
    )
    DELETE FROM reel_core.event_claims c USING handed h
    WHERE (c.user_id, c.item_key, c.digest, c.load_id)
        = (h.user_id, h.item_key, h.digest, h.load_id);

    WITH gone AS (
        DELETE FROM reel_core.events e USING pg_temp.reel_released r
        WHERE (e.user_id, e.item_key, e.digest, e.load_id)
            = (r.user_id, r.item_key, r.digest, this_load)
            AND r.user_id > after_user AND r.user_id <= last_user
        RETURNING e.user_id, e.item_key, e.type, e.at, e.seconds
    ), deleted AS (
        SELECT user_id, item_key, reel_core.reach(type, at, seconds) FROM gone
    ), queued_live AS (
        INSERT INTO reel_core.pending (user_id, item_keys, live_span)
        SELECT user_id, '{}', tstzrange(min(lower(reach)), max(upper(reach)))
        FROM deleted WHERE reach IS NOT NULL GROUP BY user_id
    ), queued AS (
        -- The title too, since the item itself may be dropped before the next tick.
        INSERT INTO reel_core.pending (user_id, item_keys)
        SELECT user_id, array_agg(DISTINCT key)
        FROM deleted JOIN reel_core.items i USING (item_key),
            LATERAL (VALUES (i.item_key), (i.title_key)) AS affected (key)
        GROUP BY user_id
    )
    SELECT count(*) INTO removed FROM deleted;
    RETURN removed;
END
$$;
