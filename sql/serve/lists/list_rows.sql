-- The way of every on-demand list: candidates, gate, rules, limit, reasons.
CREATE OR REPLACE FUNCTION reel_core.list_rows(
    components reel_core.component[], sources reel_core.fitted_model[], caller reel_core.caller,
    seed integer, gate reel_core.gate, n integer, with_pins boolean
) RETURNS reel.recommendation[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN reel_core.explain(CASE WHEN gate.has_rules
        THEN reel_core.ruled_list(components, sources, caller.profile, seed, gate, n, with_pins)
        ELSE reel_core.fill_list(components, sources, caller.profile, seed, gate, n) END,
        sources, caller, seed, gate);
END
$$;

-- A list from a blend, filled up from the sources in turn. A null source stands for the rest of the
-- catalogue. With a `seed` item the list is about that item, else about the profile.
CREATE OR REPLACE FUNCTION reel_core.fill_list(
    components reel_core.component[], sources reel_core.fitted_model[], profile reel_core.profiles,
    seed integer, gate reel_core.gate, n integer
) RETURNS reel_core.pick[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    fitted reel_core.fitted_model;
    missing integer;
    more reel_core.pick[];
    picks reel_core.pick[] := ARRAY[]::reel_core.pick[];
    tries integer := 0;
BEGIN
    IF cardinality(components) > 0 THEN
        picks := reel_core.pick_from_blend(components, gate, n);
        tries := 1;
    END IF;
    FOREACH fitted IN ARRAY sources LOOP
        missing := n - cardinality(picks);
        EXIT WHEN missing = 0;
        IF tries = 1 THEN
            gate := reel_core.sifted(gate);
            EXIT WHEN gate.among = '{}';
        END IF;
        tries := tries + 1;
        IF missing < n THEN
            gate.hidden := gate.hidden || ARRAY(SELECT item_key FROM unnest(picks));
        END IF;
        IF fitted.model IS NULL THEN
            gate.fading_kinds := NULL;
            more := reel_core.pick_from_catalogue(gate, missing);
        ELSIF NOT fitted.is_personal THEN
            EXECUTE format('SELECT reel_core.%I($1, $2, $3)', fitted.scorer || '_pick')
            INTO more USING fitted, gate, missing;
        ELSIF seed IS NULL THEN
            more := reel_core.pick_for_profile(fitted, profile, gate, missing);
        ELSE
            more := reel_core.pick_best(
                reel_core.similar_to(fitted, seed), fitted.model, gate, missing);
        END IF;
        picks := picks || more;
    END LOOP;
    RETURN picks;
END
$$;

-- An on-demand list under the rules. They choose from a pool: the list as deep as a boost reaches,
-- a list without what is buried or capped, and what pins and boosts name.
CREATE OR REPLACE FUNCTION reel_core.ruled_list(
    components reel_core.component[], sources reel_core.fitted_model[], profile reel_core.profiles,
    seed integer, gate reel_core.gate, n integer, with_pins boolean
) RETURNS reel_core.pick[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    narrow reel_core.gate := gate;
    reach integer;
    held_back text[];
    named text[];
    tag text;
    pool reel_core.pick[];
BEGIN
    SELECT least(n * coalesce(max(amount) FILTER (WHERE action = 'boost'), 1), n + 200),
        array_agg(r.tag) FILTER (WHERE action IN ('bury', 'cap')),
        array_agg(substr(r.tag, 6))
            FILTER (WHERE action IN ('pin', 'boost') AND r.tag LIKE 'item:%')
    INTO reach, held_back, named FROM reel_core.active_rules(gate.at) r;

    pool := reel_core.fill_list(components, sources, profile, seed, gate, reach);
    IF held_back IS NOT NULL THEN
        narrow.hidden := gate.hidden || ARRAY(SELECT item_key FROM unnest(pool));
        narrow.blocked := gate.blocked || held_back;
        pool := pool || reel_core.fill_list(components, sources, profile, seed, narrow, n);
        narrow.blocked := gate.blocked;
    END IF;
    IF with_pins THEN
        narrow.hidden := gate.hidden || ARRAY(SELECT item_key FROM unnest(pool));
        narrow.fading_kinds := NULL;
        pool := pool || ARRAY(
            SELECT (item_key, item_id, title, 0, 'rule', false)::reel_core.pick
            FROM reel_core.eligible_items(narrow) WHERE item_id = ANY (named) ORDER BY item_id);
        FOR tag IN
            SELECT r.tag FROM reel_core.active_rules(gate.at) r
            WHERE action = 'pin' AND amount <= n AND r.tag NOT LIKE 'item:%' ORDER BY rule_id
        LOOP
            narrow.hidden := gate.hidden || ARRAY(SELECT item_key FROM unnest(pool));
            narrow.required := gate.required || tag;
            pool := pool || reel_core.fill_list(components, sources, profile, seed, narrow, 1);
        END LOOP;
    END IF;

    RETURN ARRAY(
        SELECT (p.item_key, p.item_id, p.title, p.score, p.source,
            placed.promoted OR p.source = 'rule')::reel_core.pick
        FROM unnest(reel_core.arrange(ARRAY(
                SELECT (ordinality, (SELECT reel_core.tags_of(i) FROM reel_core.items i
                    WHERE i.item_key = pooled.item_key))::reel_core.entry
                FROM unnest(pool) WITH ORDINALITY pooled), gate.at, n, with_pins))
                WITH ORDINALITY placed,
            unnest(ARRAY[pool[placed.place]]) p
        ORDER BY placed.ordinality);
END
$$;
