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

-- Gives up this load's hold on some events: these `keys`, or without them, those in reel_released.
-- One that another source has also sent passes to that source; the rest are deleted and counted.
CREATE OR REPLACE FUNCTION reel_core.release_events(
    this_load integer, keys reel_core.event_key[], patience interval
) RETURNS bigint LANGUAGE plpgsql SET work_mem = '64MB' AS $$
DECLARE
    released constant text := 'WITH released AS ' || CASE WHEN keys IS NULL
        THEN '(TABLE pg_temp.reel_released) '
        ELSE 'MATERIALIZED (SELECT user_id COLLATE "C", item_key, digest
            FROM unnest($2, $3, $4) AS key (user_id, item_key, digest)) ' END;
    -- Citus sends a statement's parameters to workers, which lack the type of the keys.
    ids constant text[] := ARRAY(SELECT user_id FROM unnest(keys));
    items constant integer[] := ARRAY(SELECT item_key FROM unnest(keys));
    digests constant bytea[] := ARRAY(SELECT digest FROM unnest(keys));
    users text[];
    removed bigint;
BEGIN
    EXECUTE released || 'SELECT array_agg(DISTINCT user_id) FROM released'
    INTO users USING this_load, ids, items, digests;
    IF users IS NULL THEN
        RETURN 0;
    END IF;
    PERFORM reel_core.lock('deletion');
    PERFORM reel_core.lock_users_alone(users, patience);
    EXECUTE released || $sql$
    DELETE FROM reel_core.event_claims c USING released r
    WHERE (c.user_id, c.item_key, c.digest, c.load_id) = (r.user_id, r.item_key, r.digest, $1)$sql$
    USING this_load, ids, items, digests;

    EXECUTE released || $sql$, heirs AS (
        SELECT user_id, item_key, digest, min(c.load_id) AS load_id
        FROM released JOIN reel_core.event_claims c USING (user_id, item_key, digest)
        GROUP BY user_id, item_key, digest
    ), handed AS (
        UPDATE reel_core.events e SET load_id = h.load_id FROM heirs h
        WHERE (e.user_id, e.item_key, e.digest, e.load_id) = (h.user_id, h.item_key, h.digest, $1)
        RETURNING h.*
    )
    DELETE FROM reel_core.event_claims c USING handed h
    WHERE (c.user_id, c.item_key, c.digest, c.load_id)
        = (h.user_id, h.item_key, h.digest, h.load_id)$sql$
    USING this_load, ids, items, digests;

    EXECUTE released || $sql$, gone AS (
        DELETE FROM reel_core.events e USING released r
        WHERE (e.user_id, e.item_key, e.digest, e.load_id) = (r.user_id, r.item_key, r.digest, $1)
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
    SELECT count(*) FROM deleted$sql$
    INTO removed USING this_load, ids, items, digests;
    RETURN removed;
END
$$;
