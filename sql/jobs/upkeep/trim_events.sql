-- A trimmed event's key is gone, so a replay of it could not be told from a new one.
CREATE OR REPLACE FUNCTION reel_core.refuse_events_before(horizon timestamptz) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT reel_core.hold_writers('3 seconds') THEN
        RAISE EXCEPTION 'a transaction that has recorded events or items is still open'
        USING ERRCODE = 'lock_not_available',
            HINT = 'Try again once it has ended; see pg_stat_activity.';
    END IF;
    INSERT INTO reel_core.retention AS r (refused_before) VALUES (horizon)
    ON CONFLICT (only_row) DO UPDATE SET refused_before = greatest(r.refused_before, horizon);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.played_before(
    after_user text, last_user text, horizon timestamptz, attached integer[]
) RETURNS TABLE (user_id text, keys integer[]) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    SELECT user_id, array_agg(item_key)
    FROM (
        SELECT user_id, item_key FROM reel_core.events
        WHERE user_id > after_user AND user_id <= last_user AND at < horizon AND type = 'play'
            AND load_id <> ALL (attached)
        UNION
        SELECT user_id, item_key FROM reel_core.live_views
        WHERE user_id > after_user AND user_id <= last_user AND at < horizon) played
    GROUP BY user_id;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.keep_places(
    after_user text, last_user text, horizon timestamptz, attached integer[]
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    reached constant reel_core.places[] := ARRAY(
        SELECT (played_at, item_key, CASE WHEN NOT is_placed THEN p.position END,
            CASE WHEN is_placed THEN p.position END, is_whole, user_id, is_repeat)
                ::reel_core.places
        FROM reel_core.played_before(after_user, last_user, horizon, attached),
            reel_core.progress(user_id, keys, '-infinity', horizon) p);
BEGIN
    INSERT INTO reel_core.places SELECT * FROM unnest(reached)
    ON CONFLICT (user_id, item_key) DO UPDATE SET at = excluded.at, seconds = excluded.seconds,
        position = excluded.position, is_whole = excluded.is_whole, is_repeat = excluded.is_repeat;
END
$$;

-- Sums up and deletes the old events of the next users, and returns the last of these. An attached
-- table's events stay as long as its rows do. So does a sitting that goes on after the horizon.
CREATE OR REPLACE FUNCTION reel_core.trim_events(after_user text) RETURNS text
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off SET work_mem = '64MB' AS $$
DECLARE
    first_user constant text COLLATE "C" := coalesce(after_user, '');
    horizon constant timestamptz := (SELECT refused_before FROM reel_core.retention);
    -- The views just after the horizon are still cut from the stays before it.
    live_horizon constant timestamptz := horizon - interval '34 hours';
    attached constant integer[] := ARRAY(SELECT load_id FROM reel_core.sources);
    last_user text COLLATE "C";
    trimmed reel_core.summaries[];
BEGIN
    PERFORM reel_core.lock('deletion');
    PERFORM reel_core.lock('profiles');
    UPDATE reel_core.retention SET trimmed_before = horizon WHERE after_user IS NULL;
    SELECT max(user_id) INTO last_user FROM (
        SELECT user_id FROM reel_core.events WHERE user_id > first_user
        ORDER BY user_id LIMIT 50000) next_events;
    IF last_user IS NULL THEN
        RETURN NULL;
    END IF;
    DELETE FROM reel_core.checkpoints WHERE user_id > first_user AND user_id <= last_user;
    PERFORM reel_core.keep_places(first_user, last_user, horizon, attached);

    WITH old_events AS (
        DELETE FROM reel_core.events e
        WHERE user_id > first_user AND user_id <= last_user AND load_id <> ALL (attached)
            AND at < horizon AND (type <> 'live' OR at < live_horizon)
            AND (playback_id IS NULL OR NOT EXISTS (
                SELECT FROM reel_core.events later
                WHERE (later.user_id, later.item_key, later.playback_id)
                    = (e.user_id, e.item_key, e.playback_id) AND later.at >= horizon
                    AND later.user_id > first_user AND later.user_id <= last_user))
            AND (attached = '{}' OR NOT EXISTS (
                SELECT FROM reel_core.event_claims c
                WHERE (c.user_id, c.item_key, c.digest) = (e.user_id, e.item_key, e.digest)
                    AND c.load_id = ANY (attached)
                    AND c.user_id > first_user AND c.user_id <= last_user))
        RETURNING *
    ), old_claims AS (
        DELETE FROM reel_core.event_claims c USING old_events e
        WHERE c.user_id > first_user AND c.user_id <= last_user
            AND (c.user_id, c.item_key, c.digest) = (e.user_id, e.item_key, e.digest)
    ), old_views AS (
        DELETE FROM reel_core.live_views
        WHERE user_id > first_user AND user_id <= last_user AND at < horizon RETURNING *
    )
    SELECT ARRAY(
        SELECT (CASE WHEN playback_id IS NULL THEN max(at) ELSE min(at) END, item_key, type,
            reel_core.sitting_seconds(max(seconds),
                array_agg(reel_core.report(at, position, seconds))
                    FILTER (WHERE reel_core.is_untimed_report(playback_id, seconds, position)),
                playback_id),
            max(rating), NULL, NULL, user_id,
            -- As opinions of the same instant are ordered.
            convert_to(coalesce(max(event_id), ''), 'UTF8') || '\x00'::bytea
                || decode(max(encode(digest, 'hex')), 'hex'))::reel_core.summaries
        FROM old_events WHERE type NOT IN ('live', 'search', 'browse')
        GROUP BY user_id, item_key, type, playback_id, CASE WHEN type <> 'play'
            OR NOT reel_core.is_heartbeat(playback_id, seconds, position) THEN digest END
        UNION ALL
        SELECT (at, item_key, 'play', seconds, NULL, length, NULL, user_id, NULL)
            ::reel_core.summaries
        FROM old_views)
    INTO trimmed;
    PERFORM reel_core.add_to_summaries(trimmed);
    RETURN last_user;
END
$$;

-- Keeps, of these sittings and the summaries that their items have, one row for each time slot and
-- sort: opinions, purchases and other untimed plays, timed ones, and zaps.
CREATE OR REPLACE FUNCTION reel_core.add_to_summaries(sittings reel_core.summaries[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    clock constant reel_core.slot_clock := reel_core.slot_clock();
    merged reel_core.summaries[];
BEGIN
    WITH held AS (
        DELETE FROM reel_core.summaries
        WHERE (user_id, item_key) IN (SELECT user_id, item_key FROM unnest(sittings)) RETURNING *
    ), sorted AS (
        SELECT s.*, type IN ('rating', 'like', 'dislike') AS is_opinion,
            type = 'play' AND seconds IS NOT NULL AND coalesce(is_zapping,
                NOT reel_core.is_real_sitting(seconds, runtime_minutes, kind)) AS zaps
        FROM (TABLE held UNION ALL SELECT * FROM unnest(sittings)) s
        JOIN reel_core.items USING (item_key)
    )
    SELECT ARRAY(
        SELECT (max(at), item_key, (array_agg(type ORDER BY at DESC, digest DESC))[1],
            sum(seconds::float8) FILTER (WHERE type = 'play'),
            (array_agg(rating ORDER BY at DESC, digest DESC))[1], max(length), zaps, user_id,
            CASE WHEN is_opinion THEN (array_agg(digest ORDER BY at DESC, digest DESC))[1]
                    || int2send(reel_core.slot_bit(at, clock))
                ELSE uuid_send(gen_random_uuid()) END)::reel_core.summaries
        FROM sorted
        GROUP BY user_id, item_key, reel_core.slot_bit(at, clock), is_opinion, zaps,
            NOT is_opinion AND type = 'play', NOT is_opinion AND seconds IS NULL)
    INTO merged;
    INSERT INTO reel_core.summaries SELECT * FROM unnest(merged);
END
$$;
