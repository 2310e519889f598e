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
    profile reel_core.profiles, gate reel_core.gate, time_asked jsonb, n integer
) RETURNS SETOF reel.tile LANGUAGE plpgsql STABLE AS $$
DECLARE
    asked constant record := reel_core.time_window(gate.at, time_asked);
    pending_views reel_core.live_views[];
    scored record;
    item record;
    titles integer[] := ARRAY[]::integer[];
    shows bigint[] := ARRAY[]::bigint[];
    names text[] := ARRAY[]::text[];
    tiles reel.tile[] := ARRAY[]::reel.tile[];
    entries reel_core.entry[] := ARRAY[]::reel_core.entry[];
    placed reel_core.placing;
    tile reel.tile;
    listed integer := 0;
BEGIN
    IF NOT EXISTS (SELECT FROM reel_core.channels) THEN
        RETURN;
    END IF;
    pending_views := reel_core.pending_live_views(profile.user_id);
    FOR scored IN SELECT * FROM reel_core.score_airings(
        CASE WHEN NOT gate.is_impersonal THEN profile END,
        CASE WHEN NOT gate.is_impersonal THEN pending_views END, asked.since, asked.until)
    LOOP
        CONTINUE WHEN scored.title_key = ANY (titles) OR (scored.airing).show_hash = ANY (shows);
        SELECT * INTO item FROM reel_core.playable(gate, (scored.airing).item_key, scored.airing);
        CONTINUE WHEN NOT FOUND OR (scored.airing).channel_id || item.title = ANY (names)
            OR (scored.title_key = ANY (profile.item_keys)
            AND reel_core.has_finished(profile.user_id, pending_views, scored.airing));
        titles := titles || scored.title_key;
        shows := shows || (scored.airing).show_hash;
        names := names || ((scored.airing).channel_id || coalesce(item.title, item.item_id));
        tiles := tiles || (NULL, item.item_id, item.title, scored.score, scored.source,
            CASE scored.source WHEN 'habit' THEN 'You have been watching this'
                WHEN 'channel' THEN 'On a channel that you watch' WHEN 'trending' THEN 'Popular now'
                WHEN 'guide' THEN 'From the guide' ELSE 'Close to your taste' END,
            NULL, false, nullif(item.title_id, item.item_id), NULL, (scored.airing).channel_id,
            (scored.airing).starts_at, (scored.airing).ends_at)::reel.tile;
        IF gate.has_rules THEN
            entries := entries || (
                SELECT (cardinality(tiles), tags)::reel_core.entry
                FROM reel_core.items i, reel_core.needs(i, scored.airing)
                WHERE i.item_key = (scored.airing).item_key);
        END IF;
        EXIT WHEN cardinality(tiles) = CASE WHEN gate.has_rules THEN 2000 ELSE n END;
    END LOOP;

    FOREACH placed IN ARRAY CASE WHEN gate.has_rules
        THEN reel_core.arrange(entries, gate.at, n, true)
        ELSE ARRAY(SELECT (generate_series(1, cardinality(tiles)), false)::reel_core.placing) END
    LOOP
        listed := listed + 1;
        tile := tiles[placed.place];
        tile.rank := listed;
        tile.promoted := placed.promoted;
        tile.reason := reel_core.with_promotion(tile.reason, placed.promoted);
        RETURN NEXT tile;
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
    viewer constant text COLLATE "C" := user_id;
    profile reel_core.profiles;
BEGIN
    PERFORM reel_core.check_id('user_id', viewer);
    PERFORM reel_core.check_request(
        n, at, context, reel_core.context_keys() || ARRAY['window', 'from', 'until']);
    profile := reel_core.serving_profile(viewer);
    RETURN QUERY SELECT * FROM reel_core.on_air(
        profile, reel_core.open_gate(viewer, reel_core.disliked(profile), at, context), context, n);
END
$$;
COMMENT ON FUNCTION reel.whats_on IS
    'The n best programmes for this user, each with its best airing. The context is that of '
    'reel.recommend, and may add a window (now, next or tonight), or a from and until.';
