-- Each of these walks its candidates best first, and stops once n have passed the gate.
-- Equal scores are in order of item_id.

CREATE OR REPLACE FUNCTION reel_core.pick_best(
    candidates reel_core.candidates, model reel_core.models, gate reel_core.gate, n integer
) RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (item_key, item_id, title, score, model.model, model.serving_version)::reel_core.pick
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
    model reel_core.models, gate reel_core.gate, n integer
) RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
BEGIN
    RETURN ARRAY(
        SELECT (i.item_key, i.item_id, i.title, c.score, model.model, c.version)::reel_core.pick
        FROM reel_core.charts c,
            LATERAL (SELECT item_key, item_id, title FROM reel_core.eligible_items(gate)
                     WHERE item_key = c.item_key OFFSET 0) i
        WHERE c.version = model.serving_version
        ORDER BY c.rank LIMIT n);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.pick_from_catalogue(gate reel_core.gate, n integer)
RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
BEGIN
    RETURN ARRAY(
        SELECT (item_key, item_id, title, 0, 'catalogue', NULL)::reel_core.pick
        FROM reel_core.eligible_items(gate) ORDER BY item_id LIMIT n);
END
$$;

-- The precomputed list where it is current and long enough; else the same model, on the spot.
CREATE OR REPLACE FUNCTION reel_core.pick_for_profile(
    model reel_core.models, profile reel_core.profiles, gate reel_core.gate, n integer
) RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored reel_core.candidates;
    picks reel_core.pick[];
BEGIN
    SELECT item_keys, scores INTO stored FROM reel_core.top_lists
    WHERE version = model.serving_version AND user_id = profile.user_id AND revision = profile.revision;
    IF FOUND THEN
        picks := reel_core.pick_best(stored, model, gate, n);
        IF cardinality(picks) = n THEN
            RETURN picks;
        -- A list that was not cut holds every candidate there is.
        ELSIF cardinality(stored.item_keys)
            < (SELECT list_length FROM reel_core.versions WHERE version = model.serving_version)
        THEN
            RETURN picks;
        END IF;
    END IF;
    RETURN reel_core.pick_best(
        reel_core.score(model.model, model.serving_version, profile), model, gate, n);
END
$$;

-- Fills a list from the models in turn, then from the rest of the catalogue. With a `seed` item the
-- list is about that item, else about the profile.
CREATE OR REPLACE FUNCTION reel_core.fill_list(
    chain reel_core.models[], profile reel_core.profiles, seed integer, gate reel_core.gate, n integer
) RETURNS reel_core.pick[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    model reel_core.models;
    similar_ones reel_core.candidates;
    more reel_core.pick[];
    picks reel_core.pick[] := ARRAY[]::reel_core.pick[];
BEGIN
    FOREACH model IN ARRAY chain LOOP
        CONTINUE WHEN model.serving_version IS NULL;
        IF NOT model.personal THEN
            more := reel_core.pick_from_chart(model, gate, n - cardinality(picks));
        ELSIF seed IS NULL THEN
            more := reel_core.pick_for_profile(model, profile, gate, n - cardinality(picks));
        ELSE
            EXECUTE format('SELECT * FROM reel_core.%I($1, $2)', model.model || '_similar')
            INTO similar_ones USING model.serving_version, seed;
            more := reel_core.pick_best(similar_ones, model, gate, n - cardinality(picks));
        END IF;
        picks := picks || more;
        IF cardinality(picks) = n THEN
            RETURN picks;
        END IF;
        gate.hidden := gate.hidden || ARRAY(SELECT item_key FROM unnest(more));
    END LOOP;
    RETURN picks || reel_core.pick_from_catalogue(gate, n - cardinality(picks));
END
$$;
