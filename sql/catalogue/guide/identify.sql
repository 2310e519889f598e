CREATE OR REPLACE FUNCTION reel_core.guide_id(prefix text, VARIADIC facts text[]) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT prefix || left(encode(sha256(convert_to(
        lower(regexp_replace(normalize(array_to_string(facts, '|', '')), '\s+', '', 'g')), 'UTF8'
    )), 'hex'), 16)
$$;

-- What of a subtitle tells an episode, however a channel spells it. "Episode 3" tells nothing.
CREATE OR REPLACE FUNCTION reel_core.subtitle_key(subtitle text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT nullif(regexp_replace(
        regexp_replace(reel_core.lower_case(normalize(subtitle, NFKD)) COLLATE "C",
            '^the |[(][^)]*[)]|\m(?:e.?pisod[a-z]*|ep|folge|aflevering|cap.{1,2}tulo|part|teil'
            '|season|series|saison|staffel)[. ]*[0-9]+', '', 'g'),
        '[ -/:-@[-`{-~\u0300-\u036f\u2010-\u2027]', '', 'g'), '') COLLATE "default"
$$;

-- Which programme and series an airing is. A title merges airings only together with other
-- evidence, or within one family of channels. Ids are made from that evidence, so they are the same
-- in every load. The exact id has all of it. The broad one is what an airing with less would get:
-- without a show's id, or the subtitle beside its numbers.
CREATE OR REPLACE FUNCTION reel_core.identify(a reel_core.parsed_airing, family text)
RETURNS TABLE (
    identified_by text, exact_programme text, broad_programme text, exact_series text,
    broad_series text
) LANGUAGE sql STABLE AS $$
    SELECT evidence,
        coalesce(a.item_id, reel_core.guide_id('tv:', VARIADIC evidence || exact)),
        CASE WHEN a.item_id IS NULL AND broad <> exact
            THEN reel_core.guide_id('tv:', VARIADIC evidence || broad) END,
        CASE WHEN a.show_id IS NOT NULL AND (series IS NOT NULL OR a.programme_id IS NOT NULL)
            THEN reel_core.guide_id('tv-series:', 'show', a.show_id, '') ELSE series END,
        CASE WHEN a.show_id IS NOT NULL THEN series END
    FROM (
        SELECT lower(btrim(a.subtitle)) NOT IN ('', lower(btrim(a.title))) IS TRUE AS has_subtitle,
            (a.programme_id ^@ 'dd_progid:MV' OR (a.episode IS NULL
                AND lower(a.genres::text) ~ '[{,]"?(movie|film|spielfilm)"?[,}]'
            )) IS TRUE AS is_film) signs,
        LATERAL (SELECT CASE
            WHEN num_nonnulls(a.item_id, a.programme_id) > 0 THEN 'id'
            WHEN num_nulls(a.season, a.episode) = 0 THEN 'number'
            WHEN has_subtitle THEN 'subtitle'
            WHEN a.year IS NOT NULL AND is_film THEN 'film'
            WHEN lower(btrim(a.synopsis)) NOT IN ('', lower(btrim(a.title))) THEN 'synopsis'
            ELSE 'channel' END AS evidence OFFSET 0) best,
        LATERAL (SELECT CASE evidence
                WHEN 'id' THEN ARRAY[a.programme_id]
                WHEN 'number' THEN ARRAY[a.title, a.season::text, a.episode::text, a.part::text]
                WHEN 'subtitle'
                    THEN ARRAY[a.title, a.season::text, a.episode::text, a.part::text, a.subtitle]
                WHEN 'film' THEN ARRAY[a.title, a.year::text]
                WHEN 'synopsis' THEN ARRAY[a.title, a.episode::text, a.synopsis]
                ELSE ARRAY[a.title, a.episode::text, family] END AS facts,
            CASE WHEN NOT is_film AND (has_subtitle OR num_nonnulls(a.season, a.episode) > 0)
                THEN reel_core.guide_id('tv-series:', a.title,
                    CASE WHEN num_nulls(a.season, a.episode) > 0 THEN family END) END AS series
            OFFSET 0) plain,
        LATERAL (SELECT CASE
                -- Grabbers write it with and without a dot, and the parts of an episode share it.
                WHEN a.programme_id ^@ 'dd_progid:' THEN array_remove(ARRAY[
                    regexp_replace(a.programme_id,
                        '(:..[0-9]{8})[.]?([0-9]{4})(?:[.].*)?$', '\1.\2'),
                    nullif(a.part, 1)::text], NULL)
                WHEN evidence = 'id' THEN facts
                ELSE facts || array_remove(ARRAY[a.show_id, CASE WHEN evidence = 'number'
                    AND has_subtitle THEN reel_core.subtitle_key(a.subtitle) END], NULL)
            END AS exact,
            CASE
                WHEN evidence = 'id' AND a.part > 1 AND a.programme_id !~ '/' THEN NULL
                WHEN evidence = 'subtitle' AND a.season IS NULL AND a.show_id IS NULL
                THEN ARRAY[a.title, NULL, NULL, a.part::text, a.subtitle]
                ELSE facts
            END AS broad OFFSET 0) compared
$$;
