-- Two shows may share a title. Of the exact ids under one broad id (see identify.sql), the first
-- claims the broad one for good. So it stays one with the airings that tell less, and keeps its id
-- when a guide starts to tell more. The others go by their exact ids. All work on reel_programmes.

CREATE OR REPLACE FUNCTION reel_core.key_of(id text) RETURNS integer
LANGUAGE sql STABLE STRICT AS $$ SELECT item_key FROM reel_core.items WHERE item_id = id $$;

CREATE OR REPLACE FUNCTION reel_core.claim_programmes() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO reel_core.guide_claims
    SELECT programme, broad_programme
    FROM (
        -- One family of channels comes first for all episodes of a title.
        SELECT *, min(starts_at) OVER (PARTITION BY on_channel) AS show_starts_at
        FROM pg_temp.reel_programmes WHERE broad_programme IS NOT NULL) p,
        reel_core.key_of(broad_programme) key
    WHERE reel_core.key_of(programme) IS NULL
        AND (SELECT true FROM reel_core.guide_claims WHERE item_id = broad_programme) IS NULL
        AND CASE WHEN identified_by <> 'number' OR has_show THEN key IS NOT NULL ELSE (
            SELECT bool_or(reel_core.subtitle_key(a.subtitle) = reel_core.subtitle_key(p.subtitle))
            FROM reel_core.airings a WHERE a.item_key = key) IS NOT FALSE END
    ORDER BY show_starts_at, on_channel COLLATE "C", starts_at, channel_id
    ON CONFLICT DO NOTHING;

    UPDATE pg_temp.reel_programmes
    SET programme = (SELECT item_id FROM reel_core.guide_claims WHERE exact_id = programme)
    WHERE (SELECT true FROM reel_core.guide_claims WHERE exact_id = programme);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.series_of(programme text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT (SELECT item_id FROM reel_core.items WHERE item_key = i.parent_key)
    FROM reel_core.items i WHERE item_id = programme
$$;

-- A series goes to the show whose episodes it has.
CREATE OR REPLACE FUNCTION reel_core.claim_series() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO reel_core.guide_claims
    SELECT series, broad_series FROM pg_temp.reel_programmes
    WHERE reel_core.key_of(broad_series) IS NOT NULL
        AND reel_core.key_of(series) IS NULL
        AND (SELECT true FROM reel_core.guide_claims WHERE exact_id = series) IS NULL
    ORDER BY reel_core.series_of(programme) IS DISTINCT FROM broad_series, starts_at, channel_id
    ON CONFLICT DO NOTHING;

    UPDATE pg_temp.reel_programmes
    SET series = (SELECT item_id FROM reel_core.guide_claims WHERE exact_id = series)
    WHERE has_show AND (SELECT true FROM reel_core.guide_claims WHERE exact_id = series);
END
$$;

-- Where a channel's episode has the numbers of another channel's, but not its subtitle, the channel
-- has another show of that title. From then on, that is a series of its own.
CREATE OR REPLACE FUNCTION reel_core.separate_namesakes() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH numbered AS MATERIALIZED (
        SELECT programme, broad_programme, series, channel_id,
            'tv-series:' || on_channel COLLATE "C" AS own_series
        FROM pg_temp.reel_programmes WHERE identified_by = 'number' AND NOT has_show
    ), rivals AS (
        SELECT broad_programme, own_series FROM numbered
        WHERE programme <> broad_programme
            AND coalesce(reel_core.series_of(broad_programme), series) = series
            AND (SELECT true FROM reel_core.airings a
                 WHERE a.item_key = reel_core.key_of(broad_programme)
                     AND a.channel_id = numbered.channel_id LIMIT 1) IS NULL
        EXCEPT
        SELECT programme, own_series FROM numbered
    ), namesakes AS (
        SELECT own_series FROM rivals
        UNION
        SELECT own_series FROM (SELECT DISTINCT own_series FROM numbered) shows
        WHERE (SELECT true FROM reel_core.items
               WHERE parent_key = reel_core.key_of(own_series)
                   AND num_nulls(season, episode) = 0 LIMIT 1)
    )
    UPDATE pg_temp.reel_programmes SET series = own_series FROM namesakes
    WHERE own_series = 'tv-series:' || on_channel AND identified_by = 'number' AND NOT has_show;
END
$$;
