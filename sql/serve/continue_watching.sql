-- A title that was last played before this time has been given up. It counts back from the
-- household's own latest viewing, so tiles wait for one that is away.
CREATE OR REPLACE FUNCTION reel_core.given_up_before(profile reel_core.profiles)
RETURNS TABLE (horizon timestamptz) LANGUAGE sql STABLE AS $$
    SELECT max(at) - (SELECT setting::interval FROM reel_core.setting_of('resume_lifetime'))
    FROM (
        SELECT unnest(profile.played_at) AS at
        UNION ALL
        SELECT at FROM unnest(profile.rated_at, profile.grounds) AS rated (at, ground)
        WHERE reel_core.verb_of(ground) = 'watched') viewings
$$;

CREATE OR REPLACE FUNCTION reel_core.has_episode_since(
    gate reel_core.gate, series integer, since timestamptz
) RETURNS boolean LANGUAGE plpgsql STABLE COST 1000 AS $$
DECLARE
    settled_at constant timestamptz := reel_core.catalogue_settled_at();
BEGIN
    RETURN EXISTS (
        SELECT FROM reel_core.permitted_items(gate, NULL)
        WHERE title_key = series AND NOT reel_core.is_special(episode_order)
            AND reel_core.arrival(offered_from, created_at, settled_at) >= since);
END
$$;

-- The tiles of these titles, in their order, from one reading of the household's progress.
CREATE OR REPLACE FUNCTION reel_core.tiles_to_resume(
    caller reel_core.caller, titles integer[], gate reel_core.gate, listed integer, n integer
) RETURNS reel.tile[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    viewer constant text COLLATE "C" := (caller.profile).user_id;
BEGIN
    RETURN ARRAY(
        SELECT (listed + row_number() OVER (), item_id, title, 0,
            CASE WHEN position IS NULL THEN 'next_episode' ELSE 'resume' END,
            CASE WHEN position IS NULL THEN 'Next episode' ELSE 'Continue watching' END,
            NULL, false, series_id, position, NULL, NULL, NULL)::reel.tile
        FROM (
            SELECT * FROM reel_core.title_progress(viewer, titles, caller.has_pending)
            WHERE EXISTS (
                SELECT FROM (SELECT (unnest(progress)).*) p
                WHERE (item_key <> key OR NOT finished) AND (played_at
                    <= caller.dismissed_at[array_position(caller.dismissed_keys, key)]) IS NOT TRUE)
            ORDER BY array_position(titles, key)) open_titles,
            reel_core.next_episode(progress, key, gate)
        LIMIT n - listed);
END
$$;

-- One tile for each title, the last played first. Most films are finished, and most series are not,
-- so it reads as many titles at a time as are likely to fill the row.
CREATE OR REPLACE FUNCTION reel_core.resumable(
    caller reel_core.caller, gate reel_core.gate, n integer, OUT tiles reel.tile[]
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    profile constant reel_core.profiles := caller.profile;
    title record;
    titles integer[] := ARRAY[]::integer[];
    likely_tiles float8 := 0;
BEGIN
    tiles := ARRAY[]::reel.tile[];
    IF (profile.played_keys <> '{}') IS NOT TRUE THEN
        RETURN;
    END IF;
    FOR title IN
        SELECT key, at, has_episodes, horizon
        FROM reel_core.given_up_before(profile),
            (SELECT unnest(profile.played_keys) AS key, unnest(profile.played_at) AS at
             ORDER BY at DESC, key LIMIT 1000) played,
            LATERAL (SELECT item_id, has_episodes FROM reel_core.items
                     WHERE item_key = key AND NOT guide_only
                         AND greatest(at, newest_episode_at) >= horizon OFFSET 0) i
        ORDER BY at DESC, item_id
    LOOP
        CONTINUE WHEN title.at < title.horizon
            AND NOT reel_core.has_episode_since(gate, title.key, title.horizon);
        titles := titles || title.key;
        likely_tiles := likely_tiles + CASE WHEN title.has_episodes THEN 0.7 ELSE 0.15 END;
        CONTINUE WHEN likely_tiles < n - cardinality(tiles);
        tiles := tiles || reel_core.tiles_to_resume(caller, titles, gate, cardinality(tiles), n);
        titles := '{}';
        likely_tiles := 0;
        EXIT WHEN cardinality(tiles) = n;
    END LOOP;
    IF titles <> '{}' THEN
        tiles := tiles || reel_core.tiles_to_resume(caller, titles, gate, cardinality(tiles), n);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel.continue_watching(
    user_id text, n integer DEFAULT 5, at timestamptz DEFAULT now(), context jsonb DEFAULT '{}'
) RETURNS SETOF reel.tile
LANGUAGE plpgsql STABLE ROWS 10 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET jit = off AS $$
DECLARE
    request constant record :=
        reel_core.open_screen(user_id COLLATE "C", n, at, context, '{}', false);
BEGIN
    RETURN QUERY SELECT * FROM unnest(reel_core.resumable(request.caller, request.gate, n));
END
$$;
COMMENT ON FUNCTION reel.continue_watching IS
    'For each title that a user is in the middle of, the film or episode to resume, with its '
    'position, or the next episode. The last played comes first.';
