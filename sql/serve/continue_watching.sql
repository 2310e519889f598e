-- The tile that carries a title on: the one played last, if it is unfinished; else the first later
-- episode that is, or in a series that is being watched again, the next one. A special (season 0)
-- can be resumed, but never comes next or sets the place. Two with one number are copies, unless
-- their availabilities put them in order.
CREATE OR REPLACE FUNCTION reel_core.carry_on(
    progress reel_core.progress[], this_title integer, gate reel_core.gate
) RETURNS reel.tile LANGUAGE plpgsql STABLE AS $$
DECLARE
    latest reel_core.progress;
    anchor record;
    tile reel.tile;
BEGIN
    SELECT p.* INTO latest FROM unnest(progress) p ORDER BY played_at DESC,
        (SELECT episode_order FROM reel_core.items WHERE item_key = p.item_key) DESC NULLS LAST;
    IF NOT latest.finished THEN
        SELECT p.item_id, p.title, nullif(p.title_id, p.item_id), latest.position
        INTO tile.item_id, tile.title, tile.series_id, tile.position
        FROM reel_core.playable(gate, latest.item_key, NULL) p;
    END IF;

    IF tile.item_id IS NULL THEN
        SELECT p.*, i.episode_order INTO anchor FROM unnest(progress) p, LATERAL (
            SELECT episode_order FROM reel_core.items WHERE item_key = p.item_key OFFSET 0) i
        WHERE NOT reel_core.is_special(i.episode_order)
        ORDER BY played_at DESC, i.episode_order DESC LIMIT 1;
        IF NOT FOUND THEN
            RETURN NULL;
        END IF;
        SELECT p.item_id, p.title, p.title_id, later.position
        INTO tile.item_id, tile.title, tile.series_id, tile.position
        FROM (
            SELECT i.item_key, CASE WHEN NOT own.finished THEN own.position
                WHEN is_twin AND NOT anchor.finished THEN anchor.position END AS position
            FROM reel_core.items i LEFT JOIN unnest(progress) own USING (item_key),
                LATERAL (SELECT i.episode IS NOT NULL
                    AND i.episode_order[:3] = anchor.episode_order[:3] AS is_twin) numbered
            WHERE i.title_key = this_title AND NOT reel_core.is_special(i.episode_order)
                AND (own.finished IS NOT TRUE OR anchor.is_repeat)
                AND CASE WHEN is_twin AND NOT anchor.finished THEN true
                    WHEN is_twin THEN i.episode_order[4] > nullif(anchor.episode_order[4], '')
                    ELSE i.episode_order > anchor.episode_order
                        OR (i.item_key = anchor.item_key AND NOT anchor.finished) END
            ORDER BY i.episode_order) later,
            reel_core.playable(gate, later.item_key, NULL) p
        LIMIT 1;
    END IF;
    tile.score := 0;
    tile.promoted := false;
    tile.source := CASE WHEN tile.position IS NULL THEN 'next_episode' ELSE 'resume' END;
    tile.reason := CASE WHEN tile.position IS NULL THEN 'Next episode' ELSE 'Continue watching' END;
    RETURN tile;
END
$$;

-- A title that was last played before this time has been given up. It counts back from the
-- household's own latest viewing, so tiles wait for one that is away.
CREATE OR REPLACE FUNCTION reel_core.given_up_before(profile reel_core.profiles)
RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
DECLARE
    lifetime constant interval := reel_core.setting('resume_lifetime')::interval;
BEGIN
    RETURN (
        SELECT max(at) - lifetime FROM (
            SELECT unnest(profile.played_at) AS at
            UNION ALL
            SELECT at FROM unnest(profile.rated_at, profile.grounds) AS rated (at, ground)
            WHERE reel_core.verb_of(ground) = 'watched') viewings);
END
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

-- One tile for each title, the last played first.
CREATE OR REPLACE FUNCTION reel_core.resumable(
    profile reel_core.profiles, gate reel_core.gate, n integer
) RETURNS SETOF reel.tile LANGUAGE plpgsql STABLE AS $$
DECLARE
    horizon timestamptz;
    title record;
    progress reel_core.progress[];
    tile reel.tile;
    listed integer := 0;
BEGIN
    IF (profile.played_keys <> '{}') IS NOT TRUE THEN
        RETURN;
    END IF;
    horizon := reel_core.given_up_before(profile);
    FOR title IN
        SELECT key, at, (SELECT d.at FROM reel_core.dismissals_of(profile.user_id) d
            WHERE title_key = key) AS dismissed_at
        FROM (SELECT unnest(profile.played_keys) AS key, unnest(profile.played_at) AS at
              ORDER BY at DESC, key LIMIT 1000) played,
            LATERAL (SELECT item_id FROM reel_core.items
                     WHERE item_key = key AND NOT guide_only
                         AND greatest(at, newest_episode_at) >= horizon OFFSET 0) i
        ORDER BY at DESC, item_id
    LOOP
        CONTINUE WHEN title.at < horizon
            AND NOT reel_core.has_episode_since(gate, title.key, horizon);
        progress := reel_core.progress_in(profile.user_id, title.key);
        CONTINUE WHEN NOT EXISTS (
            SELECT FROM unnest(progress) p WHERE (item_key <> title.key OR NOT finished)
                AND (played_at <= title.dismissed_at) IS NOT TRUE);
        tile := reel_core.carry_on(progress, title.key, gate);
        CONTINUE WHEN tile.item_id IS NULL;
        listed := listed + 1;
        tile.rank := listed;
        RETURN NEXT tile;
        EXIT WHEN listed = n;
    END LOOP;
END
$$;

CREATE OR REPLACE FUNCTION reel.continue_watching(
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
    PERFORM reel_core.check_request(n, at, context, reel_core.context_keys());
    profile := reel_core.serving_profile(viewer);
    RETURN QUERY SELECT * FROM reel_core.resumable(
        profile, reel_core.open_gate(viewer, reel_core.disliked(profile), at, context), n);
END
$$;
COMMENT ON FUNCTION reel.continue_watching IS
    'For each title that a user is in the middle of, the film or episode to resume, with its '
    'position, or the next episode. The last played comes first.';
