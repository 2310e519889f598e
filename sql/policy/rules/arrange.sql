-- Applies the rules to entries that have passed the gate, so no rule can let anything in. A boost
-- divides an entry's place by its factor. What is buried, or over a cap, only fills a short list.
-- A pin puts the first entry that it names at its position, whatever the other rules say.
CREATE OR REPLACE FUNCTION reel_core.arrange(
    entries reel_core.entry[], at timestamptz, n integer, with_pins boolean
) RETURNS reel_core.placing[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    caps constant reel_core.rules[] :=
        ARRAY(SELECT r FROM reel_core.active_rules(at) r WHERE action = 'cap');
    pin record;
    pinned integer[] := ARRAY[]::integer[];
    positions integer[] := ARRAY[]::integer[];
    listed_tags text[] := ARRAY[]::text[];
    entry record;
    kept reel_core.placing[] := ARRAY[]::reel_core.placing[];
    spare reel_core.placing[] := kept;
    cut integer;
BEGIN
    FOR pin IN
        SELECT tag, amount::integer AS position FROM reel_core.active_rules(at)
        WHERE action = 'pin' AND with_pins ORDER BY amount, rule_id
    LOOP
        cut := greatest(pin.position, positions[cardinality(positions)] + 1);
        EXIT WHEN cut > n;
        SELECT * INTO entry FROM unnest(entries)
        WHERE pin.tag = ANY (tags) AND place <> ALL (pinned) ORDER BY place LIMIT 1;
        CONTINUE WHEN NOT FOUND;
        pinned := pinned || entry.place;
        positions := positions || cut;
        listed_tags := listed_tags || entry.tags;
    END LOOP;

    FOR entry IN
        SELECT place, tags, bool_or(action = 'bury') IS TRUE AS buried,
            max(amount) FILTER (WHERE action = 'boost') AS factor
        FROM (SELECT *, unnest(tags) AS tag FROM unnest(entries) WHERE place <> ALL (pinned)) e
        LEFT JOIN reel_core.active_rules(at) USING (tag)
        GROUP BY place, tags
        ORDER BY buried, place / coalesce(max(amount) FILTER (WHERE action = 'boost'), 1),
            place DESC
    LOOP
        EXIT WHEN cardinality(kept) + cardinality(pinned) >= n;
        IF entry.buried OR EXISTS (
            SELECT FROM unnest(caps) WHERE tag = ANY (entry.tags)
                AND cardinality(array_positions(listed_tags, tag)) + 1 > amount * n + 1e-9)
        THEN
            spare := spare || (entry.place, false)::reel_core.placing;
        ELSE
            kept := kept || (entry.place, entry.factor IS NOT NULL)::reel_core.placing;
            listed_tags := listed_tags || entry.tags;
        END IF;
    END LOOP;

    kept := kept || spare;
    FOR place IN 1..cardinality(pinned) LOOP
        kept := kept[:positions[place] - 1] || (pinned[place], true)::reel_core.placing
            || kept[positions[place]:];
    END LOOP;
    RETURN kept[:n];
END
$$;
