-- The queue of ratings to derive again. Until a tick takes it, a request does so for its own user.

-- Takes what is pending for the next users, of whom the last is null if there are none. A writer
-- that commits later stays queued, and deriving its events a second time changes nothing.
CREATE OR REPLACE FUNCTION reel_core.take_pending(
    after_user text, OUT last_user text, OUT users text[], OUT touched reel_core.user_item[],
    OUT spans reel_core.user_span[], OUT heartbeats reel_core.event_key[]
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT max(user_id) INTO last_user FROM (
        SELECT user_id FROM reel_core.pending WHERE user_id > after_user
        ORDER BY user_id LIMIT 2000) next_users;
    IF last_user IS NULL THEN
        RETURN;
    END IF;
    WITH taken AS (
        DELETE FROM reel_core.pending WHERE user_id > after_user AND user_id <= last_user
        RETURNING user_id, item_keys, live_span, digests
    )
    SELECT ARRAY(SELECT user_id FROM taken),
        ARRAY(SELECT (user_id, unnest(item_keys))::reel_core.user_item FROM taken),
        ARRAY(SELECT (user_id, live_span)::reel_core.user_span FROM taken
            WHERE live_span IS NOT NULL),
        ARRAY(SELECT (user_id, unnest(item_keys), unnest(digests))::reel_core.event_key FROM taken
            WHERE digests IS NOT NULL)
    INTO users, touched, spans, heartbeats;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.is_anything_pending() RETURNS boolean
LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN EXISTS (SELECT 1 FROM reel_core.pending); END $$;

CREATE OR REPLACE FUNCTION reel_core.queue_history(viewer text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    keys integer[];
    span tstzrange;
BEGIN
    SELECT array_agg(DISTINCT item_key) INTO keys FROM reel_core.history WHERE user_id = viewer;
    SELECT tstzrange(min(at), max(at) + interval '2 days') INTO span FROM reel_core.events
    WHERE user_id = viewer AND type = 'live' HAVING count(*) > 0;
    IF keys IS NOT NULL THEN
        INSERT INTO reel_core.pending (user_id, item_keys, live_span)
        VALUES (viewer, array_remove(keys, 0), span);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.queue_all_ratings() RETURNS void
LANGUAGE plpgsql SET work_mem = '64MB' AS $$
BEGIN
    INSERT INTO reel_core.pending (user_id, item_keys)
    SELECT user_id, array_agg(DISTINCT item_key) FROM reel_core.history WHERE item_key <> 0
    GROUP BY user_id;
END
$$;

-- Turns each changed item into pending work for those who have watched it.
CREATE OR REPLACE FUNCTION reel_core.queue_stale_items() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM reel_core.stale_items) THEN
        RETURN;
    END IF;
    WITH taken AS (DELETE FROM reel_core.stale_items RETURNING *)
    INSERT INTO reel_core.pending (user_id, item_keys, queued_at)
    SELECT user_id, array_agg(DISTINCT key), min(queued_at)
    FROM (SELECT item_key, old_title_key, min(queued_at) AS queued_at FROM taken
        GROUP BY 1, 2) stale,
        LATERAL (SELECT DISTINCT user_id FROM reel_core.history
            WHERE item_key = stale.item_key AND item_key <> 0) viewers,
        unnest(ARRAY[stale.item_key, stale.old_title_key]) key
    GROUP BY user_id;
END
$$;

-- After the zone or the slots have changed, every dated rating has to be derived again.
CREATE OR REPLACE FUNCTION reel_core.queue_dated_ratings() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.lock('profiles');
    DELETE FROM reel_core.checkpoints;
    INSERT INTO reel_core.pending (user_id, item_keys)
    SELECT user_id, item_keys FROM reel_core.profiles WHERE last_event_at IS NOT NULL;
END
$$;

-- Turns each change of the guide into pending work for those who were watching.
CREATE OR REPLACE FUNCTION reel_core.queue_stale_spans() RETURNS void
LANGUAGE plpgsql SET enable_sort = on AS $$
BEGIN
    WITH taken AS (DELETE FROM reel_core.stale_spans s RETURNING s AS stale)
    INSERT INTO reel_core.pending (user_id, item_keys, live_span, queued_at)
    SELECT user_id, '{}', tstzrange(min(lower((stale).span)), max(upper((stale).span))),
        min((stale).queued_at)
    FROM taken, reel_core.viewers_in(stale) GROUP BY user_id;
END
$$;
