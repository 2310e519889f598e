CREATE OR REPLACE FUNCTION reel_core.guide_id(prefix text, VARIADIC parts text[]) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT prefix || left(encode(sha256(convert_to(
        lower(regexp_replace(array_to_string(parts, '|', ''), '\s+', '', 'g')), 'UTF8'
    )), 'hex'), 16)
$$;

-- Which programme an airing is. A title merges airings only together with other evidence, or within
-- one family of channels. Ids are made from that evidence, so they are the same in every load.
CREATE OR REPLACE FUNCTION reel_core.identify(a reel_core.parsed_airing, family text)
RETURNS TABLE (identified_by text, programme text, series text)
LANGUAGE sql STABLE AS $$
    SELECT evidence,
        coalesce(a.item_id, reel_core.guide_id('tv:', VARIADIC evidence || CASE evidence
            WHEN 'id' THEN ARRAY[a.programme_id]
            WHEN 'number' THEN ARRAY[a.title, a.season::text, a.episode::text, a.part::text]
            WHEN 'subtitle'
                THEN ARRAY[a.title, a.season::text, a.episode::text, a.part::text, a.subtitle]
            WHEN 'film' THEN ARRAY[a.title, a.year::text]
            WHEN 'synopsis' THEN ARRAY[a.title, a.episode::text, a.synopsis]
            ELSE ARRAY[a.title, a.episode::text, family] END)),
        CASE WHEN NOT is_film AND (has_subtitle OR num_nonnulls(a.season, a.episode) > 0)
            THEN reel_core.guide_id('tv-series:', a.title,
                CASE WHEN num_nulls(a.season, a.episode) > 0 THEN family END) END
    FROM (
        SELECT lower(btrim(a.subtitle)) NOT IN ('', lower(btrim(a.title))) IS TRUE AS has_subtitle,
            (lower(a.genres::text) ~ '[{,]"?(movie|film|spielfilm)"?[,}]'
                AND a.episode IS NULL) IS TRUE AS is_film) signs,
        LATERAL (SELECT CASE
            WHEN num_nonnulls(a.item_id, a.programme_id) > 0 THEN 'id'
            WHEN num_nulls(a.season, a.episode) = 0 THEN 'number'
            WHEN has_subtitle THEN 'subtitle'
            WHEN a.year IS NOT NULL AND is_film THEN 'film'
            WHEN lower(btrim(a.synopsis)) NOT IN ('', lower(btrim(a.title))) THEN 'synopsis'
            ELSE 'channel' END AS evidence OFFSET 0) best
$$;
