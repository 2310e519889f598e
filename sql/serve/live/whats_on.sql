-- Whether a user has seen this programme to the end, live or on demand. A programme that is told
-- by no id or number, and airs on three days or more, is taken for a regular one with new editions.
CREATE OR REPLACE FUNCTION reel_core.has_finished(
    viewer text, pending_views reel_core.live_views[], airing reel_core.airings
) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN airing.identified_by <> 'channel' AND (
        (SELECT sum(seconds) >= 0.8 * min(length)
         FROM reel_core.current_live_views(viewer, pending_views)
         WHERE item_key = airing.item_key AND at < airing.starts_at) IS TRUE
        OR (airing.identified_by = 'id'
            AND reel_core.was_finished(viewer, airing.item_key, '-infinity'))
    ) AND (airing.identified_by IN ('id', 'number', 'film') OR (
        SELECT count(DISTINCT date_bin('24 hours', starts_at,
            airing.starts_at - interval '12 hours')) < 3
        FROM (SELECT starts_at FROM reel_core.airings WHERE item_key = airing.item_key
            LIMIT 100) some_days));
END
$$;

-- The best airing of each title that passes the gate.
-- Editions of one show on one channel count as one.
CREATE OR REPLACE FUNCTION reel_core.on_air(
    caller reel_core.caller, gate reel_core.gate, time_asked jsonb, n integer,
    OUT listed reel.tile[]
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    asked constant record := reel_core.time_window(gate.at, time_asked, caller.clock);
    profile constant reel_core.profiles := caller.profile;
    pending_views reel_core.live_views[] := ARRAY[]::reel_core.live_views[];
    scored record;
    titles integer[] := ARRAY[]::integer[];
    shows bigint[] := ARRAY[]::bigint[];
    names text[] := ARRAY[]::text[];
    tiles reel.tile[] := ARRAY[]::reel.tile[];
    entries reel_core.entry[] := ARRAY[]::reel_core.entry[];
    placed reel_core.placing;
    tile reel.tile;
BEGIN
    listed := tiles;
    IF NOT EXISTS (SELECT FROM reel_core.channels) THEN
        RETURN;
    END IF;
    IF caller.has_pending THEN
        pending_views := reel_core.pending_live_views(profile.user_id);
    END IF;
    IF gate.is_impersonal THEN
        caller.profile := NULL;
        caller.liked_terms := '{}';
    END IF;
    FOR scored IN
        SELECT s.*, item_id, title, title_id
        FROM reel_core.score_airings(
                caller, CASE WHEN NOT gate.is_impersonal THEN pending_views END,
                asked.since, asked.until) s,
            LATERAL (SELECT * FROM reel_core.playable(gate, (s.airing).item_key, s.airing)
                     OFFSET 0) item
    LOOP
        CONTINUE WHEN scored.title_key = ANY (titles) OR (scored.airing).show_hash = ANY (shows);
        CONTINUE WHEN (scored.airing).channel_id || scored.title = ANY (names)
            OR (scored.title_key = ANY (profile.item_keys)
            AND reel_core.has_finished(profile.user_id, pending_views, scored.airing));
        titles := titles || scored.title_key;
        shows := shows || (scored.airing).show_hash;
        names := names || ((scored.airing).channel_id || coalesce(scored.title, scored.item_id));
        tiles := tiles || (cardinality(tiles) + 1, scored.item_id, scored.title, scored.score,
            scored.source,
            CASE scored.source WHEN 'habit' THEN 'You have been watching this'
                WHEN 'channel' THEN 'On a channel that you watch' WHEN 'trending' THEN 'Popular now'
                WHEN 'guide' THEN 'From the guide' ELSE 'Close to your taste' END,
            NULL, false, nullif(scored.title_id, scored.item_id), NULL,
            (scored.airing).channel_id, (scored.airing).starts_at, (scored.airing).ends_at
        )::reel.tile;
        IF gate.has_rules THEN
            entries := entries || (
                SELECT (cardinality(tiles), tags)::reel_core.entry
                FROM reel_core.items i, reel_core.needs(i, scored.airing)
                WHERE i.item_key = (scored.airing).item_key);
        END IF;
        EXIT WHEN cardinality(tiles) = CASE WHEN gate.has_rules THEN 2000 ELSE n END;
    END LOOP;

    IF NOT gate.has_rules THEN
        listed := tiles;
        RETURN;
    END IF;
    FOREACH placed IN ARRAY reel_core.arrange(entries, gate.at, n, true) LOOP
        tile := tiles[placed.place];
        tile.rank := cardinality(listed) + 1;
        tile.promoted := placed.promoted;
        tile.reason := reel_core.with_promotion(tile.reason, placed.promoted);
        listed := listed || tile;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION reel.whats_on(
    user_id text, n integer DEFAULT 5, at timestamptz DEFAULT now(), context jsonb DEFAULT '{}'
) RETURNS SETOF reel.tile
LANGUAGE plpgsql STABLE ROWS 10 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET jit = off AS $$
DECLARE
    request constant record :=
        reel_core.open_screen(user_id COLLATE "C", n, at, context, '{window, from, until}', false);
BEGIN
    RETURN QUERY SELECT * FROM unnest(reel_core.on_air(request.caller, request.gate, context, n));
END
$$;
COMMENT ON FUNCTION reel.whats_on IS
    'The n best programmes for this user, each with its best airing. The context is that of '
    'reel.recommend, and may add a window (now, next or tonight), or a from and until.';
