-- The serving version of the model that knows items by their content; none before its first build.
CREATE OR REPLACE FUNCTION reel_core.content_models() RETURNS reel_core.fitted_model[]
LANGUAGE sql STABLE AS $$ SELECT reel_core.serving_models('{lsa}') $$;

-- The same, as a request has read it.
CREATE OR REPLACE FUNCTION reel_core.content_model(caller reel_core.caller)
RETURNS reel_core.fitted_model LANGUAGE sql IMMUTABLE AS $$
    SELECT reel_core.serving(caller, 'lsa')
$$;

-- The on-demand items whose terms are not those that this version has.
CREATE OR REPLACE FUNCTION reel_core.content_changes(this_version integer)
RETURNS SETOF reel_core.item_terms LANGUAGE sql STABLE AS $$
    SELECT t.* FROM reel_core.item_terms t
    LEFT JOIN reel_core.content_columns c ON (c.version, c.item_key) = (this_version, t.item_key)
    WHERE this_version IS NOT NULL AND c.changed_at IS DISTINCT FROM t.changed_at
        AND (t.terms <> '{}' OR c.version IS NOT NULL)
        AND NOT EXISTS (SELECT FROM reel_core.items i WHERE i.item_key = t.item_key AND guide_only)
$$;

-- Whether a content model has been given, since its build, one of these titles, or one like them
-- that is new or, unless `only_new`, edited. A list made from them then lacks something.
CREATE OR REPLACE FUNCTION reel_core.has_content_news(
    fitted reel_core.fitted_model, titles integer[], only_new boolean
) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF fitted.learns_from <> 'content' OR NOT fitted.is_serving THEN
        RETURN false;
    END IF;
    RETURN EXISTS (
            SELECT FROM reel_core.item_vectors WHERE version = fitted.version AND added_later)
        AND EXISTS (
            SELECT FROM (
                SELECT unnest(titles) AS key
                UNION ALL
                SELECT new_key FROM unnest(titles) seed, LATERAL (
                    SELECT new_key FROM reel_core.new_item_neighbours
                    WHERE version = fitted.version AND item_key = seed AND (is_new OR NOT only_new)
                    OFFSET 0) near) concerned
            WHERE (SELECT added_later FROM reel_core.item_vectors
                   WHERE version = fitted.version AND item_key = key));
END
$$;

-- Brings these items' changes into the serving version; with null, any item's. Past 5,000 items a
-- build is quicker, so the rest wait for one. The caller holds the catalogue lock.
CREATE OR REPLACE FUNCTION reel_core.project_changes(item_keys integer[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    fitted constant reel_core.fitted_model := (reel_core.content_models())[1];
    added constant bigint := (SELECT count(*) FROM reel_core.item_vectors
        WHERE version = fitted.version AND added_later);
    item reel_core.item_terms;
BEGIN
    FOR item IN
        SELECT * FROM reel_core.content_changes(fitted.version)
        WHERE item_keys IS NULL OR item_key = ANY (item_keys)
        ORDER BY item_key LIMIT greatest(0, 5000 - added)
    LOOP
        PERFORM reel_core.project_item(fitted, item);
    END LOOP;
END
$$;

-- Gives vectors to the titles that the guide has brought since the build, the next to air first.
CREATE OR REPLACE FUNCTION reel_core.project_programmes(unused integer[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    fitted constant reel_core.fitted_model := (reel_core.content_models())[1];
BEGIN
    INSERT INTO reel_core.item_vectors (version, item_key, norm, factors)
    SELECT fitted.version, item_key, coalesce(reel_core.norm(vector), 0), vector::real[]
    FROM (
        SELECT i.title_key AS item_key FROM reel_core.airings a
        JOIN reel_core.items i USING (item_key)
        WHERE fitted.version IS NOT NULL AND i.guide_only AND NOT EXISTS (
            SELECT FROM reel_core.item_vectors v
            WHERE (v.version, v.item_key) = (fitted.version, i.title_key) OFFSET 0)
        GROUP BY i.title_key
        HAVING max(a.ends_at) > (
            SELECT coalesce(newest_event_at, '-infinity') FROM reel_core.version(fitted.version))
        ORDER BY min(a.starts_at), i.title_key LIMIT 5000) missing
    JOIN reel_core.item_terms t USING (item_key),
        reel_core.content_column(
            fitted.version, t.terms, t.counts, (fitted.params ->> 'synopsis_weight')::float8) c,
        reel_core.stored_projection(fitted.version, c.term_keys, c.weights) vector;
END
$$;
