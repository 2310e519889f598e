-- Writes the named fields, and brings limits, ratings and content along. Returns, for each item,
-- the old values of the fields that changed. The caller holds the catalogue lock.
CREATE OR REPLACE FUNCTION reel_core.patch_items(patches reel_core.item_patch[])
RETURNS SETOF reel_core.item_patch LANGUAGE plpgsql AS $$
DECLARE
    old_values constant reel_core.item_patch[] :=
        ARRAY(SELECT p FROM reel_core.write_patches(patches) p);
    changed constant integer[] :=
        ARRAY(SELECT item_key FROM unnest(old_values) WHERE fields <> '{}');
BEGIN
    PERFORM reel_core.settle_limits(changed);
    PERFORM reel_core.index_content(changed);
    PERFORM reel_core.announce('items', changed);
    RETURN QUERY SELECT * FROM unnest(old_values);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.write_patches(patches reel_core.item_patch[])
RETURNS SETOF reel_core.item_patch LANGUAGE sql AS $$
    WITH compared AS (
        SELECT was, becomes, (
            SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(to_jsonb(was))
            WHERE value <> after -> key
                OR (key = 'min_age' AND was.age_labels IS DISTINCT FROM becomes.age_labels)
        ) AS replaced
        FROM unnest(patches) patch
        JOIN reel_core.items was USING (item_key),
            -- Labels give the age that they mean now, also where an undo restores them.
            jsonb_populate_record(was, patch.fields || CASE
                WHEN patch.fields -> 'age_labels' <> 'null'
                THEN jsonb_build_object('min_age', reel_core.age_of_labels(
                    reel_core.labels_in(patch.fields)))
                ELSE '{}' END) becomes,
            to_jsonb(becomes) after
    ), changed AS (
        SELECT (becomes).*, (was).title_key AS old_title_key, replaced
        FROM compared WHERE replaced <> '{}'
    ), written AS (
        UPDATE reel_core.items i
        SET guide_only = i.guide_only AND NOT c.catalogued,
            (catalogued, parent_key, kind, title, synopsis, language, genres, actors, directors,
                producers, languages, packages, studio, country, year, runtime_minutes, season,
                episode, catalog, min_age, age_labels, available_from, available_until, attributes,
                removed)
            = (c.catalogued, c.parent_key, c.kind, c.title, c.synopsis, c.language, c.genres,
                c.actors, c.directors, c.producers, c.languages, c.packages, c.studio, c.country,
                c.year, c.runtime_minutes, c.season, c.episode, c.catalog, c.min_age,
                c.age_labels, c.available_from, c.available_until, c.attributes, c.removed)
        FROM changed c WHERE c.item_key = i.item_key
    ), queued AS (
        INSERT INTO reel_core.stale_items (item_key, old_title_key)
        SELECT item_key, old_title_key FROM changed
        WHERE replaced ?| ARRAY['runtime_minutes', 'kind']
        UNION ALL
        -- An item's life in the realtime model starts with its availability.
        SELECT member.item_key, member.title_key
        FROM changed c JOIN reel_core.births USING (item_key)
        JOIN reel_core.items member ON member.title_key = c.item_key
        WHERE c.replaced ? 'available_from'
    )
    SELECT (was).item_key, replaced FROM compared
$$;
