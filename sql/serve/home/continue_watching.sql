-- The tile that carries a title on: the part played last, if it is unfinished; else the first later
-- episode that is. A special (season 0) can be resumed, but never comes next or sets the place.
CREATE OR REPLACE FUNCTION reel_core.carry_on(
    progress reel_core.progress[], this_title integer, gate reel_core.gate
) RETURNS reel.tile
LANGUAGE plpgsql STABLE AS $$
DECLARE
    latest reel_core.progress;
    anchor record;
    tile reel.tile;
BEGIN
    SELECT p.* INTO latest FROM unnest(progress) p JOIN reel_core.items i USING (item_key)
    ORDER BY played_at DESC, season DESC, episode DESC, item_id DESC LIMIT 1;
    IF NOT latest.finished THEN
        SELECT p.item_id, p.title, nullif(p.title_id, p.item_id), latest.position
        INTO tile.item_id, tile.title, tile.series_id, tile.position
        FROM reel_core.playable(gate, latest.item_key, NULL) p;
    END IF;

    IF tile.item_id IS NULL THEN
        SELECT p.*, i.item_id, coalesce(i.season, 1) AS season, i.episode, i.available_from,
            i.withdrawn_at IS NOT NULL OR NOT reel_core.is_available(i, gate.at) AS is_gone
        INTO anchor FROM unnest(progress) p JOIN reel_core.items i USING (item_key)
        WHERE i.season IS DISTINCT FROM 0 AND i.item_key <> this_title
        ORDER BY played_at DESC, i.season DESC, i.episode DESC, i.item_id DESC LIMIT 1;
        IF NOT FOUND THEN
            RETURN NULL;
        END IF;
        SELECT p.item_id, p.title, p.title_id, later.position
        INTO tile.item_id, tile.title, tile.series_id, tile.position
        FROM (
            SELECT i.item_key, coalesce(own.position, CASE WHEN replaces THEN anchor.position END)
                AS position
            FROM reel_core.items i LEFT JOIN unnest(progress) own USING (item_key),
                LATERAL (SELECT (anchor.is_gone AND (coalesce(i.season, 1), i.episode)
                    = (anchor.season, anchor.episode)) IS TRUE AS replaces) twin
            WHERE i.title_key = this_title AND i.item_key <> this_title
                AND i.season IS DISTINCT FROM 0
                AND own.finished IS NOT TRUE AND CASE WHEN replaces THEN NOT anchor.finished ELSE
                    (coalesce(i.season, 1), coalesce(i.episode, 1e9),
                        coalesce(i.available_from, '-infinity'), i.item_id)
                    >= (anchor.season, coalesce(anchor.episode, 1e9),
                        coalesce(anchor.available_from, '-infinity'), anchor.item_id) END
            ORDER BY coalesce(i.season, 1), i.episode, i.available_from NULLS FIRST, i.item_id
            OFFSET 0) later, reel_core.playable(gate, later.item_key, NULL) p
        LIMIT 1;
    END IF;
    tile.score := 0;
    tile.promoted := false;
    tile.source := CASE WHEN tile.position IS NULL THEN 'next_episode' ELSE 'resume' END;
    tile.reason := CASE WHEN tile.position IS NULL THEN 'Next episode' ELSE 'Continue watching' END;
    RETURN tile;
END
$$;

-- One tile for each title, the last played first. It looks at the user's newest ratings and
-- positions, so that a long history costs no more than a short one.
CREATE OR REPLACE FUNCTION reel_core.resumable(
    profile reel_core.profiles, gate reel_core.gate, n integer
) RETURNS SETOF reel.tile
LANGUAGE plpgsql STABLE AS $$
DECLARE
    title record;
    progress reel_core.progress[];
    tile reel.tile;
    listed integer := 0;
BEGIN
    FOR title IN
        SELECT key, (SELECT at FROM reel_core.dismissals_of(profile.user_id)
            WHERE title_key = key) AS dismissed_at
        FROM (
            SELECT key, max(at) AS at
            FROM (
                (SELECT * FROM (SELECT unnest(profile.item_keys) AS key,
                    unnest(profile.rated_at) AS at) r
                 ORDER BY at DESC NULLS LAST LIMIT 1000)
                UNION ALL
                SELECT (SELECT title_key FROM reel_core.items WHERE item_key = e.item_key), max(at)
                FROM reel_core.last_positions(profile.user_id) e
                GROUP BY item_key) recent
            GROUP BY key) titles,
            LATERAL (SELECT item_id FROM reel_core.items
                     WHERE item_key = key AND NOT guide_only AND kind <> 'clip' OFFSET 0) i
        ORDER BY at DESC NULLS LAST, item_id LIMIT 2 * n + 40
    LOOP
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

-- See reel.recommend for STABLE and the settings.
CREATE OR REPLACE FUNCTION reel.continue_watching(
    user_id text, n integer DEFAULT 5, at timestamptz DEFAULT now(), context jsonb DEFAULT '{}'
) RETURNS SETOF reel.tile
LANGUAGE plpgsql STABLE ROWS 10
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
SET enable_bitmapscan = off
SET jit = off
AS $$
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

CREATE OR REPLACE FUNCTION reel.dismiss(user_id text, item_id text, at timestamptz DEFAULT now())
RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.check_consent(user_id);
    PERFORM reel_core.check_request(1, at, '{}', '{}');
    INSERT INTO reel_core.dismissals AS d
    SELECT dismiss.user_id, i.title_key, dismiss.at FROM reel_core.items i
    WHERE i.item_id = dismiss.item_id
    ON CONFLICT ON CONSTRAINT dismissals_pkey DO UPDATE SET at = greatest(d.at, excluded.at);
    IF NOT FOUND THEN
        PERFORM reel_core.reject(format('unknown item %s', reel_core.quoted(item_id)),
            'Give the item_id of the tile.');
    END IF;
END
$$;
COMMENT ON FUNCTION reel.dismiss IS
    'Take a film, or an episode''s series, out of continue watching until it is played after `at`.';
