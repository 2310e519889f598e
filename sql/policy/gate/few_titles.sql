-- Lists walk their candidates until enough have passed the gate. Where hardly any title can pass,
-- an index names those that may, in gate.among. That only saves looking at the others.

-- Null if more than `most` may pass.
CREATE OR REPLACE FUNCTION reel_core.few_titles(gate reel_core.gate, most integer)
RETURNS integer[] LANGUAGE plpgsql STABLE
SET enable_bitmapscan = on SET enable_indexscan = off AS $$
DECLARE
    by_package text[];
    by_kind text[];
    by_genre text[];
    by_age text[];
    keys integer[];
BEGIN
    SELECT ARRAY(SELECT 'package:' || unnest(array_append(gate.packages, ''))),
        ARRAY(SELECT 'kind:' || unnest(gate.kinds)), ARRAY(SELECT 'genre:' || unnest(gate.genres)),
        ARRAY(SELECT 'age:' || generate_series(0, gate.max_age))
    INTO by_package, by_kind, by_genre, by_age;
    -- The index needs each condition to be there, so an unused one repeats the first.
    keys := ARRAY(
        SELECT item_key FROM reel_core.items
        WHERE title_key = item_key AND NOT guide_only AND facets && by_package
            AND facets && coalesce(nullif(by_kind, '{}'), by_package)
            AND facets && coalesce(nullif(by_genre, '{}'), by_package)
            AND facets && coalesce(nullif(by_age, '{}'), by_package)
            AND facets @> array_remove(gate.required || ARRAY['catalog:' || gate.catalog], NULL)
            AND NOT is_withdrawn AND (catalogued OR NOT gate.catalogued_only)
            AND (offered_from > gate.at OR offered_until <= gate.at) IS NOT TRUE
        LIMIT most + 1);
    RETURN CASE WHEN cardinality(keys) <= most THEN keys END;
END
$$;

-- Looks them up if the gate asks for some sort of title, once a list has come out short.
CREATE OR REPLACE FUNCTION reel_core.sifted(INOUT gate reel_core.gate)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF gate.among IS NULL
        AND num_nonnulls(gate.kinds, gate.genres, gate.catalog, gate.required, gate.max_age) > 0
    THEN
        gate.among := reel_core.few_titles(gate, 1000);
    END IF;
END
$$;
