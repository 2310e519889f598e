-- How many ancestors an item may have. It also ends the walk where parents go round in a circle.
CREATE OR REPLACE FUNCTION reel_core.deepest_level() RETURNS integer
LANGUAGE sql IMMUTABLE AS $$ SELECT 5 $$;

-- These items, and all that share a series with them, or did until now. A recursive query would
-- spend longer on setting up its hash table than this does on the work.
CREATE OR REPLACE FUNCTION reel_core.relatives_of(keys integer[]) RETURNS integer[]
LANGUAGE plpgsql STABLE AS $$
DECLARE
    generation integer[];
BEGIN
    keys := keys || ARRAY(SELECT series_key FROM reel_core.items WHERE item_key = ANY (keys));
    generation := keys;
    FOR depth IN 1..reel_core.deepest_level() LOOP
        SELECT array_agg(DISTINCT parent_key) INTO generation FROM reel_core.items
        WHERE item_key = ANY (generation);
        EXIT WHEN generation IS NULL;
        keys := keys || generation;
    END LOOP;
    generation := keys;
    FOR depth IN 1..reel_core.deepest_level() LOOP
        SELECT array_agg(item_key) INTO generation FROM reel_core.items
        WHERE parent_key = ANY (generation);
        EXIT WHEN generation IS NULL;
        keys := keys || generation;
    END LOOP;
    RETURN ARRAY(SELECT DISTINCT key FROM unnest(keys) key WHERE key IS NOT NULL);
END
$$;

-- An item, at depth 0, and its ancestors.
CREATE OR REPLACE FUNCTION reel_core.lineage(key integer)
RETURNS TABLE (depth integer, member reel_core.items) LANGUAGE sql STABLE AS $$
    WITH RECURSIVE upward (depth, member) AS (
        SELECT 0, i FROM reel_core.items i WHERE item_key = key
        UNION ALL
        SELECT depth + 1, (SELECT i FROM reel_core.items i WHERE item_key = (member).parent_key)
        FROM upward WHERE (member).parent_key IS NOT NULL AND depth < reel_core.deepest_level()
    )
    TABLE upward
$$;
