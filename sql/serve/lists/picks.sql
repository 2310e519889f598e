-- Each of these walks its candidates best first, and stops once n have passed the gate.
-- Equal scores are in order of item_id.

CREATE OR REPLACE FUNCTION reel_core.pick_best(
    candidates reel_core.candidates, source text, gate reel_core.gate, n integer
) RETURNS reel_core.pick[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT (item_key, item_id, title, score, source, false)::reel_core.pick
        FROM (
            SELECT i.item_key, i.item_id, i.title, c.score
            FROM (SELECT * FROM (SELECT unnest(candidates.item_keys) AS key,
                      unnest(candidates.scores) AS score) offered
                  WHERE gate.among IS NULL OR key IN (SELECT unnest(gate.among))
                  ORDER BY score DESC) c,
                LATERAL (SELECT item_key, item_id, title FROM reel_core.eligible_items(gate)
                         WHERE item_key = c.key OFFSET 0) i
            ORDER BY c.score DESC FETCH FIRST (n) ROWS WITH TIES) best
        ORDER BY score DESC, item_id LIMIT n);
END
$$;

-- As chart_pick, in order of item_id.
CREATE OR REPLACE FUNCTION reel_core.pick_from_catalogue(gate reel_core.gate, n integer)
RETURNS reel_core.pick[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    depth integer := 100 + 4 * n;
    picks reel_core.pick[];
BEGIN
    LOOP
        picks := ARRAY(
            SELECT (item_key, item_id, title, 0, 'catalogue', false)::reel_core.pick
            FROM (
                (SELECT item_key AS key FROM reel_core.items WHERE gate.among IS NULL
                 ORDER BY item_id LIMIT depth)
                UNION ALL
                (SELECT key FROM unnest(gate.among) key
                 ORDER BY (SELECT item_id FROM reel_core.items WHERE item_key = key))) c,
                LATERAL (SELECT item_key, item_id, title FROM reel_core.eligible_items(gate)
                         WHERE item_key = key OFFSET 0) i
            LIMIT n);
        IF cardinality(picks) = n OR gate.among IS NOT NULL THEN
            RETURN picks;
        END IF;
        depth := 8 * depth;
        gate.among := reel_core.few_titles(gate, depth);
    END LOOP;
END
$$;

-- The precomputed list where it is current and long enough; else the same model, on the spot.
CREATE OR REPLACE FUNCTION reel_core.pick_for_profile(
    fitted reel_core.fitted_model, profile reel_core.profiles, gate reel_core.gate, n integer
) RETURNS reel_core.pick[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored constant reel_core.candidates := reel_core.stored_list(fitted, profile);
    picks reel_core.pick[];
    above real;
BEGIN
    IF stored.item_keys IS NOT NULL THEN
        picks := reel_core.pick_best(stored, fitted.model, gate, n);
        -- A list that was not cut holds every candidate there is.
        IF cardinality(picks) = n OR cardinality(stored.item_keys) < fitted.list_length THEN
            RETURN picks;
        END IF;
        gate := reel_core.sifted(gate);
        IF gate.among = '{}' THEN
            RETURN picks;
        END IF;
    ELSIF n <= fitted.list_length THEN
        above := reel_core.likely_floor(fitted, profile.user_id);
    END IF;
    IF above IS NOT NULL THEN
        picks := reel_core.pick_best(
            reel_core.score(fitted, profile, above), fitted.model, gate, n);
        IF cardinality(picks) = n THEN
            RETURN picks;
        END IF;
    END IF;
    RETURN reel_core.pick_best(reel_core.score(fitted, profile), fitted.model, gate, n);
END
$$;

-- Each pick's source is the component that adds most to it.
CREATE OR REPLACE FUNCTION reel_core.pick_from_blend(
    components reel_core.component[], gate reel_core.gate, n integer
) RETURNS reel_core.pick[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    picks constant reel_core.pick[] :=
        reel_core.pick_best(reel_core.blend(components), NULL, gate, n);
BEGIN
    RETURN ARRAY(
        SELECT (item_key, item_id, title, score,
            reel_core.main_source(components, item_key), false)::reel_core.pick
        FROM unnest(picks));
END
$$;
