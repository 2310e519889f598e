-- One part for each model of a blend that has something to offer: its precomputed candidates, or
-- the same made on the spot, scaled so that the best of them has the model's weight.
CREATE OR REPLACE FUNCTION reel_core.model_parts(
    chain reel_core.link[], weights jsonb, profile reel_core.profiles
) RETURNS reel_core.part[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    link reel_core.link;
    weight float8;
    list reel_core.candidates;
    parts reel_core.part[] := ARRAY[]::reel_core.part[];
BEGIN
    FOREACH link IN ARRAY chain LOOP
        weight := (weights ->> link.model)::float8;
        CONTINUE WHEN (weight > 0) IS NOT TRUE;
        IF link.scorer = 'chart' THEN
            SELECT array_agg(item_key), array_agg(score) INTO list
            FROM (SELECT item_key, score FROM reel_core.charts
                  WHERE version = link.version ORDER BY rank LIMIT 100) head;
        ELSE
            list := reel_core.current_list(link, profile);
        END IF;
        IF list.scores[1] > 0 THEN
            parts := parts
                || (link.model, weight / list.scores[1], list.item_keys,
                    list.scores)::reel_core.part;
        END IF;
    END LOOP;
    RETURN parts;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.blend(parts reel_core.part[]) RETURNS reel_core.candidates
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT (array_agg(key), array_agg(total::real))::reel_core.candidates
        FROM (
            SELECT key, sum(weight * score) AS total
            FROM (SELECT unnest(item_keys) AS key, unnest(scores) AS score, weight
                FROM unnest(parts)) p
            GROUP BY key) totals
        WHERE total > 1e-30);
END
$$;

-- The part that adds most to an item.
CREATE OR REPLACE FUNCTION reel_core.main_source(parts reel_core.part[], item_key integer)
RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    part reel_core.part;
    share float8;
    largest float8 := 0;
    source text;
BEGIN
    FOREACH part IN ARRAY parts LOOP
        share := part.weight * part.scores[array_position(part.item_keys, item_key)];
        IF share > largest THEN
            largest := share;
            source := part.source;
        END IF;
    END LOOP;
    RETURN source;
END
$$;
