-- The time in which a live event can change views; null for any other event.
CREATE OR REPLACE FUNCTION reel_core.reach(type reel_core.event_type, at timestamptz, seconds real)
RETURNS tstzrange LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN type = 'live' THEN tstzrange(
        at - (seconds + 14460) * interval '1 second',
        at + (seconds + 14460) * interval '1 second') END
$$;

-- Appends the events that are new, queues their ratings, and counts them. Rows go in one fixed
-- order, so concurrent batches wait for each other but never deadlock. Not looking for repeats is
-- a third quicker, so a batch that is `likely_new` is first tried without.
CREATE OR REPLACE FUNCTION reel_core.append_events(
    batch reel_core.parsed_event[], this_load integer, likely_new boolean, OUT stored bigint
) LANGUAGE plpgsql AS $$
DECLARE
    statement constant text := $sql$
    WITH appended AS (
        INSERT INTO reel_core.events (
            user_id, item_key, digest, load_id, type, at, seconds, position, rating,
            event_id, playback_id, channel_id, request_id, origin)
        SELECT e.user_id, coalesce(i.item_key, 0), e.digest, $2, e.type, e.at, e.seconds,
            e.position, e.rating, e.event_id, e.playback_id, e.channel_id, e.request_id, e.origin
        FROM unnest($1) e LEFT JOIN reel_core.items i USING (item_id)
        WHERE e.cause IS NULL
        ORDER BY e.user_id, e.event_id, CASE WHEN e.event_id IS NOT NULL THEN e.line END, 2, 3
        %s RETURNING user_id, item_key, type, at, seconds,
            CASE WHEN type = 'play' AND playback_id IS NOT NULL THEN digest END AS heartbeat
    ), queued AS (
        INSERT INTO reel_core.pending (user_id, item_keys, live_span, digests)
        SELECT user_id, array_remove(array_agg(item_key), 0),
            CASE WHEN count(reach) > 0 THEN tstzrange(min(lower(reach)), max(upper(reach))) END,
            CASE WHEN count(*) <= 50 AND count(heartbeat) = count(*)
                THEN array_agg(heartbeat) FILTER (WHERE heartbeat IS NOT NULL) END
        FROM (SELECT *, reel_core.reach(type, at, seconds) FROM appended) new_events
        WHERE item_key <> 0 OR reach IS NOT NULL GROUP BY user_id
    )
    SELECT count(*) FROM appended$sql$;
BEGIN
    IF likely_new THEN
        BEGIN
            EXECUTE format(statement, '') INTO stored USING batch, this_load;
            RETURN;
        EXCEPTION WHEN unique_violation THEN
        END;
    END IF;
    EXECUTE format(statement, 'ON CONFLICT DO NOTHING') INTO stored USING batch, this_load;
END
$$;

-- For a batch that was not all new: claims the events that another load brought first, and
-- returns those whose event_id is taken by other content.
CREATE OR REPLACE FUNCTION reel_core.settle_repeats(
    batch reel_core.parsed_event[], this_load integer, OUT refused reel_core.refusal[]
) LANGUAGE plpgsql AS $$
BEGIN
    WITH keyed AS MATERIALIZED (
        SELECT e.*, coalesce(i.item_key, 0) AS item_key
        FROM unnest(batch) e LEFT JOIN reel_core.items i USING (item_id)
        WHERE e.cause IS NULL
    ), keys AS MATERIALIZED (
        SELECT DISTINCT user_id, item_key, digest FROM keyed
    ), known AS MATERIALIZED (
        SELECT user_id, item_key, digest, load_id AS first_load
        FROM reel_core.events JOIN keys USING (user_id, item_key, digest)
    ), sent AS (
        SELECT * FROM keyed LEFT JOIN known USING (user_id, item_key, digest)
    ), claimed AS (
        INSERT INTO reel_core.event_claims (user_id, item_key, digest, load_id)
        SELECT user_id, item_key, digest, this_load FROM sent
        WHERE first_load NOT IN (0, this_load)
        ORDER BY 1, 2, 3
        ON CONFLICT DO NOTHING
    )
    SELECT ARRAY(
        SELECT (
            line,
            format('event_id %s was sent before with other content', reel_core.quoted(event_id)),
            jsonb_strip_nulls(to_jsonb(sent)) - '{line,digest,item_key}'::text[]
        )::reel_core.refusal
        FROM sent WHERE first_load IS NULL)
    INTO refused;
END
$$;

-- What a user's events up to a time come to.
CREATE OR REPLACE FUNCTION reel_core.count_events(
    viewer text, until timestamptz, OUT events bigint, OUT newest timestamptz, OUT keys integer[]
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT count(*), max(at), array_agg(DISTINCT item_key) INTO events, newest, keys
    FROM reel_core.events WHERE user_id = viewer AND (at > until) IS NOT TRUE;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.watched_among(keys integer[]) RETURNS SETOF integer
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN QUERY SELECT key FROM unnest(keys) key WHERE EXISTS (
        SELECT FROM reel_core.history WHERE item_key = key AND item_key <> 0 OFFSET 0);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.first_event_at(key integer) RETURNS timestamptz
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT at FROM reel_core.events JOIN reel_core.profiles USING (user_id)  -- with consent
        WHERE item_key = key AND item_key <> 0 ORDER BY at LIMIT 1);
END
$$;
