-- What keeps an item out of a list, in words.
CREATE OR REPLACE FUNCTION reel_core.objections_in_words(
    item reel_core.items, airing reel_core.airings, profile reel_core.profiles, gate reel_core.gate
) RETURNS text[] LANGUAGE sql STABLE AS $$
    SELECT array_remove(ARRAY[
        CASE WHEN t.title_key <> t.item_key
            THEN format('its series_id leads round in a circle, or through more than %s levels',
                reel_core.deepest_level())
            WHEN item.removed OR t.removed THEN 'its row has left an attached table'
            WHEN o.is_withdrawn THEN 'it is withdrawn' END,
        CASE WHEN o.lacking_packages = '[]' THEN 'its channel has left an attached table' END,
        CASE WHEN reel_core.is_disliked(rating) THEN 'the user dislikes it'
            WHEN rating IS NOT NULL AND NOT is_live THEN 'the user has watched or rated it'
            WHEN t.item_key = ANY (gate.hidden) THEN 'the context excludes it' END,
        CASE WHEN is_live THEN NULL
            WHEN t.guide_only THEN 'it has no catch-up window'
            WHEN o.is_uncatalogued THEN 'it is not in the catalogue'
            WHEN t.kind = 'episode' THEN 'it is an episode without a series'
            WHEN o.is_unavailable THEN 'it is not available at this time' END,
        CASE WHEN o.is_over_age THEN CASE WHEN needs.age IS NULL
            THEN format('it has no age, and the limit is %s', gate.max_age)
            ELSE format('its age is %s, and the limit %s', needs.age, gate.max_age) END END,
        (SELECT 'it needs one of the packages ' || string_agg(name, ', ')
         FROM jsonb_array_elements_text(o.lacking_packages) name),
        CASE WHEN NOT reel_core.is_asked_for(gate, t)
            THEN 'the context asks for another kind, genre or catalogue' END,
        (SELECT 'it is blocked by rule ' || string_agg(rule_id::text, ', ' ORDER BY rule_id)
         FROM reel_core.active_rules(gate.at) WHERE action = 'block' AND tag = ANY (needs.tags)),
        (SELECT 'none of its episodes may be played'
         FROM reel_core.permitted_items(gate, NULL) series
         WHERE series.item_key = t.item_key AND series.has_episodes AND NOT is_live
             AND NOT EXISTS (SELECT FROM reel_core.playable_episode(gate, t.item_key)))
    ], NULL)
    FROM reel_core.items t, reel_core.needs(item, airing) needs,
        reel_core.objections(gate, item, airing) o,
        LATERAL (SELECT airing.channel_id IS NOT NULL AS is_live,
            profile.ratings[array_position(profile.item_keys, t.item_key)] AS rating) facts
    WHERE t.item_key = item.title_key
$$;

-- The liked title that adds most to a tile, whether or not a reason may name it.
CREATE OR REPLACE FUNCTION reel_core.main_supporter(
    source text, candidate integer, profile reel_core.profiles, gate reel_core.gate
) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce(i.title, i.item_id)
    FROM unnest(reel_core.sources_for_arm(reel_core.serving_models(ARRAY[source]), gate.arm)) m,
        reel_core.own_support(m, profile, ARRAY[candidate]) own,
        reel_core.support(m, profile, candidate, own[1]) s JOIN reel_core.items i USING (item_key)
    WHERE m.model = source AND reel_core.is_liked(profile.ratings[s.place])
    ORDER BY s.weight DESC, i.item_id LIMIT 1
$$;

CREATE OR REPLACE FUNCTION reel.why(
    user_id text, item_id text, n integer DEFAULT 5, model text DEFAULT 'auto',
    at timestamptz DEFAULT now(), context jsonb DEFAULT '{}'
) RETURNS reel.verdict LANGUAGE plpgsql STABLE AS $$
DECLARE
    viewer constant text COLLATE "C" := user_id;
    item constant reel_core.items := reel_core.known_item(item_id);
    title constant reel_core.items :=
        (SELECT i FROM reel_core.items i WHERE item_key = item.title_key);
    is_live constant boolean := title.guide_only OR context ?| ARRAY['window', 'from', 'until'];
    length integer;
    tile reel.tile;
    airing reel_core.airings;
    request record;
    profile reel_core.profiles;
    gate reel_core.gate;
    causes text[];
BEGIN
    -- The list as it was asked for, then a long one, for the rank of what that left out.
    FOREACH length IN ARRAY ARRAY[n, 1000] LOOP
        IF is_live THEN
            SELECT * INTO tile FROM reel.whats_on(viewer, length, at, context) t
            WHERE why.item_id IN (t.item_id, t.series_id);
        ELSE
            SELECT (reel_core.as_tile(r)).* INTO tile
            FROM reel.recommend(viewer, length, model, at, context) r
            WHERE r.item_id = title.item_id;
        END IF;
        EXIT WHEN FOUND;
    END LOOP;

    airing.channel_id := tile.channel_id;
    request := reel_core.open_request(viewer, at, context, false);
    profile := (request.caller).profile;
    gate := request.gate;
    IF tile.rank IS NOT NULL THEN
        causes := ARRAY[CASE length WHEN n THEN tile.reason
            ELSE format('it may be shown, but has rank %s in a longer list', tile.rank) END];
        IF tile.because_item_id IS NULL AND NOT is_live THEN
            causes := array_remove(causes || (
                reel_core.main_supporter(tile.source, title.item_key, profile, gate)
                || ' adds most, but may not be named: it is withdrawn, blocked, uncatalogued, over '
                'the age limit, dismissed, less than half watched, or was watched in another time '
                'slot of a shared box'), NULL);
        END IF;
    ELSIF is_live THEN
        SELECT CASE WHEN objected = '{}' AND reel_core.has_finished(
                viewer, reel_core.pending_live_views(viewer), a)
            THEN '{the user has seen it to the end}' ELSE objected END
        INTO causes
        FROM reel_core.time_window(at, context, reel_core.slot_clock()) w,
            reel_core.airings_in(w.since, w.until) a
        JOIN reel_core.items i USING (item_key),
            reel_core.objections_in_words(i, a, profile, gate) objected
        WHERE item.item_key IN (i.item_key, i.title_key) ORDER BY cardinality(objected) LIMIT 1;
        causes := coalesce(causes, '{"it is not on in this window, or is nearly over"}');
    ELSE
        causes := reel_core.objections_in_words(title, NULL, profile, gate);
    END IF;
    IF causes = '{}' THEN
        causes := ARRAY['it may be shown, but is not among the first 1000'
            || CASE WHEN is_live THEN ', or its series has a tile' ELSE '' END];
    END IF;
    RETURN (tile.rank IS NOT NULL AND length = n, tile.rank, tile.source, causes || ARRAY(
        SELECT format('rule %s (%s) applies to it', rule_id, action)
        FROM reel_core.active_rules(at), reel_core.needs(item, airing)
        WHERE action <> 'block' AND tag = ANY (tags)
        ORDER BY rule_id))::reel.verdict;
END
$$;
COMMENT ON FUNCTION reel.why IS
    'Why an item is, or is not, in a user''s reel.recommend with these arguments; for a '
    'programme, or with a window in the context, in reel.whats_on. An episode stands for its '
    'series.';
