-- Each of these walks its candidates best first, and stops once n have passed the gate.
-- Equal scores are in order of item_id.

CREATE OR REPLACE FUNCTION reel_core.pick_best(
    candidates reel_core.candidates, source text, gate reel_core.gate, n integer
) RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (item_key, item_id, title, score, source, false)::reel_core.pick
        FROM (
            SELECT i.item_key, i.item_id, i.title, c.score
            FROM (SELECT unnest(candidates.item_keys) AS key, unnest(candidates.scores) AS score
                  ORDER BY score DESC) c,
                LATERAL (SELECT item_key, item_id, title FROM reel_core.eligible_items(gate)
                         WHERE item_key = c.key OFFSET 0) i
            ORDER BY c.score DESC FETCH FIRST (n) ROWS WITH TIES) best
        ORDER BY score DESC, item_id LIMIT n);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.pick_from_chart(
    link reel_core.link, gate reel_core.gate, n integer
) RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
BEGIN
    RETURN ARRAY(
        SELECT (i.item_key, i.item_id, i.title, c.score, link.model, false)::reel_core.pick
        FROM reel_core.charts c,
            LATERAL (SELECT item_key, item_id, title FROM reel_core.eligible_items(gate)
                     WHERE item_key = c.item_key OFFSET 0) i
        WHERE c.version = link.version
        ORDER BY c.rank LIMIT n);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.pick_from_catalogue(gate reel_core.gate, n integer)
RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
BEGIN
    RETURN ARRAY(
        SELECT (item_key, item_id, title, 0, 'catalogue', false)::reel_core.pick
        FROM reel_core.eligible_items(gate) ORDER BY item_id LIMIT n);
END
$$;

-- The titles that came in the last 30 days, newest first.
CREATE OR REPLACE FUNCTION reel_core.pick_new(gate reel_core.gate, n integer)
RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    settled constant timestamptz := reel_core.catalogue_settled_at();
BEGIN
    RETURN ARRAY(
        SELECT (item_key, item_id, title, 0, 'new', false)::reel_core.pick
        FROM (
            SELECT item_key, item_id, title, coalesce(available_from, created_at) AS came_at
            FROM reel_core.eligible_items(gate)
            WHERE catalogued AND (available_from IS NOT NULL OR created_at > settled)
                AND coalesce(available_from, created_at)
                    BETWEEN gate.at - interval '30 days' AND gate.at
            ORDER BY came_at DESC FETCH FIRST (n) ROWS WITH TIES) newest
        ORDER BY came_at DESC, item_id LIMIT n);
END
$$;

-- The precomputed list where it is current and long enough; else the same model, on the spot.
CREATE OR REPLACE FUNCTION reel_core.pick_for_profile(
    link reel_core.link, profile reel_core.profiles, gate reel_core.gate, n integer
) RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored constant reel_core.candidates := reel_core.stored_list(link, profile);
    picks reel_core.pick[];
    above real;
BEGIN
    IF stored.item_keys IS NOT NULL THEN
        picks := reel_core.pick_best(stored, link.model, gate, n);
        -- A list that was not cut holds every candidate there is.
        IF cardinality(picks) = n OR cardinality(stored.item_keys) < link.list_length THEN
            RETURN picks;
        END IF;
    ELSIF n <= link.list_length THEN
        above := reel_core.likely_floor(link, profile.user_id);
    END IF;
    IF above IS NOT NULL THEN
        picks := reel_core.pick_best(reel_core.score(link, profile, above), link.model, gate, n);
        IF cardinality(picks) = n THEN
            RETURN picks;
        END IF;
    END IF;
    RETURN reel_core.pick_best(reel_core.score(link, profile), link.model, gate, n);
END
$$;

-- Each pick's source is the part that adds most to it.
CREATE OR REPLACE FUNCTION reel_core.pick_from_blend(
    parts reel_core.part[], gate reel_core.gate, n integer
) RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    picks constant reel_core.pick[] := reel_core.pick_best(reel_core.blend(parts), NULL, gate, n);
BEGIN
    RETURN ARRAY(
        SELECT (item_key, item_id, title, score,
            reel_core.main_source(parts, item_key), false)::reel_core.pick
        FROM unnest(picks));
END
$$;

-- A list from a blend, filled up from the chain's models in turn. A null link stands for the rest
-- of the catalogue. With a `seed` item the list is about that item, else about the profile.
CREATE OR REPLACE FUNCTION reel_core.fill_list(
    parts reel_core.part[], chain reel_core.link[], profile reel_core.profiles, seed integer,
    gate reel_core.gate, n integer
) RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    link reel_core.link;
    missing integer;
    picks reel_core.pick[] := ARRAY[]::reel_core.pick[];
BEGIN
    IF cardinality(parts) > 1 OR parts[1].source <> coalesce(chain[1].model, '') THEN
        picks := reel_core.pick_from_blend(parts, gate, n);
    ELSIF cardinality(parts) = 1 THEN
        -- The first model alone needs no blend, and keeps its own scores.
        picks := reel_core.pick_best(
            (parts[1].item_keys, parts[1].scores)::reel_core.candidates, parts[1].source, gate, n);
    END IF;
    FOREACH link IN ARRAY chain LOOP
        missing := n - cardinality(picks);
        EXIT WHEN missing = 0;
        IF missing < n THEN
            gate.hidden := gate.hidden || ARRAY(SELECT item_key FROM unnest(picks));
        END IF;
        IF link.model IS NULL THEN
            gate.fading_kinds := NULL;
        END IF;
        picks := picks || CASE
            WHEN link.model IS NULL THEN reel_core.pick_from_catalogue(gate, missing)
            WHEN link.scorer = 'chart' THEN reel_core.pick_from_chart(link, gate, missing)
            WHEN link.scorer = 'live_chart' THEN reel_core.pick_from_live_chart(gate, missing)
            WHEN link.scorer = 'arrivals' THEN reel_core.pick_new(gate, missing)
            WHEN seed IS NULL THEN reel_core.pick_for_profile(link, profile, gate, missing)
            ELSE reel_core.pick_best(reel_core.similar_to(link, seed), link.model, gate, missing)
        END;
    END LOOP;
    RETURN picks;
END
$$;
