-- The one gate. Every row of every list, fallbacks included, is a row of eligible_items or of
-- playable, and every title in a reason is one of nameable_items.

-- What stands between a household and an item: on demand, or with an airing, live.
CREATE OR REPLACE FUNCTION reel_core.objections(
    gate reel_core.gate, item reel_core.items, airing reel_core.airings
) RETURNS TABLE (
    is_withdrawn boolean, is_over_age boolean, is_blocked boolean, lacking_packages jsonb,
    is_unavailable boolean, is_uncatalogued boolean
) LANGUAGE sql STABLE AS $$
    SELECT item.is_withdrawn,
        gate.max_age IS NOT NULL AND (needs.age <= gate.max_age) IS NOT TRUE,
        gate.blocked IS NOT NULL AND needs.tags && gate.blocked,
        reel_core.lacking_packages(needs.packages, coalesce(gate.packages, '{}')),
        airing.channel_id IS NULL AND (
            (item.offered_from > gate.at) IS TRUE OR (item.offered_until <= gate.at) IS TRUE
            -- What only the guide knows is on demand as an episode, once it has aired.
            OR (item.guide_only AND NOT (
                item.series_key IS NOT NULL AND reel_core.has_aired(item.item_key, gate.at)))),
        airing.channel_id IS NULL AND gate.catalogued_only
            AND NOT (item.catalogued OR item.guide_only)
    FROM reel_core.needs(item, airing) needs
$$;

CREATE OR REPLACE FUNCTION reel_core.permitted_items(gate reel_core.gate, airing reel_core.airings)
RETURNS SETOF reel_core.items LANGUAGE sql STABLE AS $$
    SELECT i.* FROM reel_core.items i, reel_core.objections(gate, i, airing) o
    WHERE NOT (o.is_withdrawn OR o.is_over_age OR o.is_blocked OR o.lacking_packages IS NOT NULL
        OR o.is_unavailable OR o.is_uncatalogued)
$$;

CREATE OR REPLACE FUNCTION reel_core.nameable_items(gate reel_core.gate)
RETURNS TABLE (item_key integer, item_id text, name text) LANGUAGE sql STABLE AS $$
    SELECT item_key, item_id, coalesce(title, item_id)
    FROM reel_core.items i, reel_core.objections(gate, i, NULL) o
    WHERE NOT (o.is_withdrawn OR o.is_over_age OR o.is_blocked OR o.is_uncatalogued)
$$;

-- Whether a title is of the sort that the request and its row ask for.
CREATE OR REPLACE FUNCTION reel_core.is_asked_for(gate reel_core.gate, title reel_core.items)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT (gate.kinds IS NULL OR title.kind = ANY (gate.kinds))
        AND (gate.catalog IS NULL OR (title.catalog = gate.catalog) IS TRUE)
        AND (gate.genres IS NULL OR reel_core.has_genre(title.genres, gate.genres))
        AND (gate.required IS NULL OR reel_core.tags_of(title) @> gate.required)
$$;

-- A row if the series has an episode that may be played.
CREATE OR REPLACE FUNCTION reel_core.playable_episode(gate reel_core.gate, series integer)
RETURNS TABLE (is_there boolean) LANGUAGE sql STABLE AS $$
    SELECT true FROM reel_core.permitted_items(gate, NULL)
    WHERE title_key = series AND episode_order IS NOT NULL LIMIT 1
$$;

-- The titles to discover on demand.
CREATE OR REPLACE FUNCTION reel_core.eligible_items(gate reel_core.gate)
RETURNS SETOF reel_core.items LANGUAGE sql STABLE AS $$
    SELECT * FROM reel_core.permitted_items(gate, NULL) i
    WHERE i.kind <> 'episode' AND i.title_key = i.item_key
        AND reel_core.is_asked_for(gate, i)
        AND i.item_key NOT IN (SELECT unnest(gate.hidden))
        AND (NOT i.has_episodes OR (SELECT * FROM reel_core.playable_episode(gate, i.item_key)))
        AND (gate.fading_kinds IS NULL OR i.kind <> ALL (gate.fading_kinds)
            OR i.available_from > gate.fresh_since
            OR (SELECT true FROM reel_core.live_items WHERE item_key = i.item_key))
$$;

-- One film, episode or programme, if it may be played: on demand, or with an airing, live.
CREATE OR REPLACE FUNCTION reel_core.playable(
    gate reel_core.gate, wanted integer, airing reel_core.airings
) RETURNS TABLE (item_id text, title text, title_key integer, title_id text)
LANGUAGE sql STABLE AS $$
    SELECT member.item_id, coalesce(member.title, t.title), t.item_key, t.item_id
    FROM reel_core.permitted_items(gate, airing) member, LATERAL (
        SELECT item_key, item_id, title FROM reel_core.items i
        WHERE item_key = member.title_key AND reel_core.is_asked_for(gate, i) OFFSET 0) t
    WHERE member.item_key = wanted AND member.title_key <> ALL (gate.hidden)
$$;
