-- The items whose terms are not those that this version has.
CREATE OR REPLACE FUNCTION reel_core.content_changes(this_version integer)
RETURNS SETOF reel_core.item_terms
LANGUAGE sql STABLE AS $$
    SELECT t.* FROM reel_core.item_terms t
    LEFT JOIN reel_core.content_columns c ON (c.version, c.item_key) = (this_version, t.item_key)
    WHERE this_version IS NOT NULL AND c.changed_at IS DISTINCT FROM t.changed_at
        AND (t.terms <> '{}' OR c.version IS NOT NULL)
$$;

-- Folds these items' changes into the serving version; with null, any item's. Past 5,000 items a
-- build is quicker, so the rest wait for one. The caller holds the catalogue lock.
CREATE OR REPLACE FUNCTION reel_core.fold_in_changes(item_keys integer[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    link constant reel_core.link := (reel_core.serving_links('{lsa}'))[1];
    folded constant bigint :=
        (SELECT count(*) FROM reel_core.item_vectors WHERE version = link.version AND folded_in);
    item reel_core.item_terms;
BEGIN
    FOR item IN
        SELECT * FROM reel_core.content_changes(link.version)
        WHERE item_keys IS NULL OR item_key = ANY (item_keys)
        ORDER BY item_key LIMIT greatest(0, 5000 - folded)
    LOOP
        PERFORM reel_core.fold_in(link, item);
    END LOOP;
END
$$;
