-- The on-demand items whose terms are not those that this version has.
CREATE OR REPLACE FUNCTION reel_core.content_changes(this_version integer)
RETURNS SETOF reel_core.item_terms
LANGUAGE sql STABLE AS $$
    SELECT t.* FROM reel_core.item_terms t
    LEFT JOIN reel_core.content_columns c ON (c.version, c.item_key) = (this_version, t.item_key)
    WHERE this_version IS NOT NULL AND c.changed_at IS DISTINCT FROM t.changed_at
        AND (t.terms <> '{}' OR c.version IS NOT NULL)
        AND NOT EXISTS (SELECT FROM reel_core.items i WHERE i.item_key = t.item_key AND guide_only)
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

-- Gives vectors to the titles that the guide has brought since the build, the next to air first.
CREATE OR REPLACE FUNCTION reel_core.fold_in_programmes() RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    link constant reel_core.link := (reel_core.serving_links('{lsa}'))[1];
BEGIN
    INSERT INTO reel_core.item_vectors (version, item_key, norm, factors)
    SELECT link.version, item_key, coalesce(reel_core.norm(vector), 0), vector::real[]
    FROM (
        SELECT i.title_key AS item_key FROM reel_core.airings a
        JOIN reel_core.items i USING (item_key)
        WHERE link.version IS NOT NULL AND i.guide_only AND NOT EXISTS (
            SELECT FROM reel_core.item_vectors v
            WHERE (v.version, v.item_key) = (link.version, i.title_key))
        GROUP BY i.title_key
        HAVING max(a.ends_at) > (
            SELECT coalesce(newest_event_at, '-infinity') FROM reel_core.version(link.version))
        ORDER BY min(a.starts_at), i.title_key LIMIT 5000) missing
    JOIN reel_core.item_terms t USING (item_key),
        reel_core.content_column(
            link.version, t.terms, t.counts, (link.params ->> 'synopsis_weight')::float8) c,
        reel_core.stored_projection(link.version, c.term_keys, c.weights) vector;
END
$$;
