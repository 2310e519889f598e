-- Makes the temporary table reel_programmes: the airings that are kept, with their programme's id.
CREATE OR REPLACE FUNCTION reel_core.identify_programmes() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO reel_core.channels (channel_id)
    SELECT DISTINCT channel_id FROM pg_temp.reel_airings ON CONFLICT DO NOTHING;

    CREATE TEMP TABLE reel_programmes AS
    WITH families AS MATERIALIZED (
        SELECT channel_id, reel_core.channel_family(c) AS family FROM reel_core.channels c
    ), ages AS MATERIALIZED (
        SELECT age_labels, reel_core.age_of_labels(age_labels) AS min_age
        FROM (SELECT DISTINCT age_labels FROM pg_temp.reel_given) given
    )
    SELECT place, a.channel_id, a.starts_at, a.ends_at, age_labels, min_age, g.subtitle,
        identified_by, g.show_id IS NOT NULL AS has_show,
        exact_programme COLLATE "C" AS programme, broad_programme COLLATE "C",
        exact_series COLLATE "C" AS series, broad_series COLLATE "C",
        reel_core.guide_id('', coalesce(g.title, g.item_id), family) AS on_channel
    FROM pg_temp.reel_airings a JOIN pg_temp.reel_given g USING (place)
    LEFT JOIN ages USING (age_labels)
    JOIN families f ON f.channel_id = a.channel_id,
        reel_core.identify(g, family)
    WHERE skipped IS NULL;
    ANALYZE pg_temp.reel_programmes;
    PERFORM reel_core.claim_programmes();
    PERFORM reel_core.claim_series();
    PERFORM reel_core.separate_namesakes();
END
$$;

-- Describes each programme and series by its first airing in the load, unless the catalogue does.
-- It lists them in the temporary table reel_described, for note_airings to settle.
CREATE OR REPLACE FUNCTION reel_core.store_programmes() RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    zone constant text := (reel_core.slot_clock()).zone;
    keys integer[];
BEGIN
    INSERT INTO reel_core.items (item_id)
    SELECT DISTINCT id FROM pg_temp.reel_programmes, unnest(ARRAY[programme, series]) id
    WHERE id IS NOT NULL AND NOT EXISTS (SELECT FROM reel_core.items WHERE item_id = id)
    ORDER BY id
    ON CONFLICT DO NOTHING;

    CREATE TEMP TABLE reel_described (item_key integer, old_title_key integer, was_moved boolean);
    WITH firsts AS (
        SELECT DISTINCT ON (id) id, place, id = programme AS is_programme, series, channel_id,
            starts_at, ends_at
        FROM pg_temp.reel_programmes, unnest(ARRAY[programme, series]) id
        WHERE id IS NOT NULL ORDER BY id, starts_at, channel_id
    ), described AS (
        -- What the first load said of its series, channel and time stays, so it does not flap.
        SELECT i.item_key, i.title_key AS old_title_key, i.kind AS old_kind,
            CASE WHEN is_ours THEN 'programme' ELSE i.kind END AS kind,
            coalesce(i.parent_key, CASE WHEN is_programme AND is_ours
                THEN s.item_key END) AS parent_key,
            coalesce(i.channel_id, CASE WHEN is_ours THEN f.channel_id END) AS channel_id,
            coalesce(i.broadcast_hour, date_part('hour', f.starts_at AT TIME ZONE zone)::integer)
                AS hour,
            coalesce(i.runtime_minutes, date_part('epoch', f.ends_at - f.starts_at) / 60)
                AS minutes,
            coalesce(btrim(g.title), i.title) AS title, g.synopsis, g.language, g.country, g.genres,
            g.actors, g.directors, g.producers, g.languages, g.year,
            CASE WHEN is_programme THEN g.season END AS season,
            CASE WHEN is_programme THEN g.episode END AS episode
        FROM firsts f JOIN pg_temp.reel_given g USING (place)
        JOIN reel_core.items i ON i.item_id = f.id AND NOT i.catalogued
        -- An id of the operator's own waits for the catalogue to say what it is.
        CROSS JOIN LATERAL (SELECT g.item_id IS DISTINCT FROM f.id AS is_ours) origin
        LEFT JOIN reel_core.items s ON s.item_id = f.series
    ), written AS (
        UPDATE reel_core.items i
        SET (guide_only, kind, parent_key, channel_id, broadcast_hour, runtime_minutes, title,
                synopsis, language, country, genres, actors, directors, producers, languages, year,
                season, episode)
            = (true, d.kind, d.parent_key, d.channel_id, d.hour, d.minutes, d.title,
                d.synopsis, d.language, d.country, d.genres, d.actors, d.directors, d.producers,
                d.languages, d.year, d.season, d.episode)
        FROM described d
        WHERE i.item_key = d.item_key AND (i.guide_only, i.parent_key, i.title, i.synopsis,
                i.language, i.country, i.genres, i.actors, i.directors, i.producers, i.languages,
                i.year, i.season, i.episode)
            IS DISTINCT FROM (true, d.parent_key, d.title, d.synopsis, d.language, d.country,
                d.genres, d.actors, d.directors, d.producers, d.languages, d.year, d.season,
                d.episode)
        RETURNING i.item_key, d.old_title_key, i.kind <> d.old_kind
    )
    INSERT INTO pg_temp.reel_described TABLE written;

    INSERT INTO reel_core.stale_items (item_key, old_title_key)
    SELECT item_key, old_title_key FROM pg_temp.reel_described
    WHERE item_key IN (SELECT reel_core.watched_among(
        ARRAY(SELECT item_key FROM pg_temp.reel_described WHERE was_moved)));
    FOR keys IN
        SELECT array_agg(item_key) FROM pg_temp.reel_described JOIN reel_core.items USING (item_key)
        WHERE parent_key IS NULL GROUP BY item_key / 2000
    LOOP
        PERFORM reel_core.index_content(keys);
    END LOOP;
END
$$;
