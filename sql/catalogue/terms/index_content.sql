-- The text search configuration for a language's code or English name; "simple" does not stem.
CREATE OR REPLACE FUNCTION reel_core.search_config(language text) RETURNS regconfig
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    code constant text := lower(substring(language FROM '^[A-Za-z]+'));
    names constant jsonb := '{
        "ar": "arabic", "ara": "arabic", "ca": "catalan", "cat": "catalan", "da": "danish",
        "dan": "danish", "de": "german", "deu": "german", "ger": "german", "el": "greek",
        "ell": "greek", "gre": "greek", "en": "english", "eng": "english", "es": "spanish",
        "spa": "spanish", "eu": "basque", "fi": "finnish", "fin": "finnish", "fr": "french",
        "fra": "french", "fre": "french", "ga": "irish", "hi": "hindi", "hin": "hindi",
        "hu": "hungarian", "hun": "hungarian", "hy": "armenian", "id": "indonesian",
        "it": "italian", "ita": "italian", "lt": "lithuanian", "nb": "norwegian", "nn": "norwegian",
        "no": "norwegian", "nor": "norwegian", "ne": "nepali", "nl": "dutch", "nld": "dutch",
        "dut": "dutch", "pt": "portuguese", "por": "portuguese", "ro": "romanian",
        "ron": "romanian", "rum": "romanian", "ru": "russian", "rus": "russian", "sr": "serbian",
        "sv": "swedish", "swe": "swedish", "ta": "tamil", "tr": "turkish", "tur": "turkish"
    }'::jsonb;
BEGIN
    RETURN coalesce(
        (SELECT oid::regconfig FROM pg_ts_config
         WHERE cfgname = coalesce(names ->> code, code)::name
             AND cfgnamespace = 'pg_catalog'::regnamespace),
        'pg_catalog.simple'::regconfig);
END
$$;

-- A text's stems without stop words, and how often each occurs. Text search cannot split scripts
-- without spaces (Thai, Lao, Myanmar, Khmer, kana, Han), so those give each pair of characters.
CREATE OR REPLACE FUNCTION reel_core.words(given text, config regconfig)
RETURNS TABLE (word text, occurrences integer)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    unspaced constant text := '[\u0E00-\u0EFF\u1000-\u109F\u1780-\u17FF'
        '\u3040-\u30FA\u30FC-\u30FF\u3400-\u9FFF\uF900-\uFAFF]+';
    plain constant text := translate(normalize(given, NFKC), '’', '''');
BEGIN
    RETURN QUERY
    SELECT lexeme, cardinality(positions)
    FROM unnest(to_tsvector(config, regexp_replace(plain, unspaced, ' ', 'g')))
    WHERE length(lexeme) <= 100
    UNION ALL
    SELECT substr(run[1], place, 2), count(*)::integer
    FROM regexp_matches(plain, unspaced, 'g') run,
        generate_series(1, greatest(1, length(run[1]) - 1)) place
    GROUP BY 1;
END
$$;

-- A name is kept whole, in lower case, and tagged with its field.
CREATE OR REPLACE FUNCTION reel_core.name_term(field text, name text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT field || ':' || left(reel_core.lower_case(btrim(normalize(name, NFKC))), 200)
$$;

CREATE OR REPLACE FUNCTION reel_core.terms_of(item reel_core.items, config regconfig)
RETURNS TABLE (term text, occurrences integer) LANGUAGE sql STABLE AS $$
    SELECT reel_core.name_term(field, name), 1
    FROM (VALUES
        ('genre', item.genres), ('actor', item.actors), ('director', item.directors),
        ('producer', item.producers), ('language', item.languages), ('studio', ARRAY[item.studio]),
        ('country', string_to_array(item.country, '|')), ('year', ARRAY[item.year::text]),
        ('channel', ARRAY[item.channel_id]), ('hour', ARRAY[(item.broadcast_hour / 3 * 3)::text]),
        ('runtime', ARRAY[('{0, 10, 35, 70, 100, 130}'::text[])[
            width_bucket(item.runtime_minutes, '{0, 10, 35, 70, 100, 130}'::float8[])]])
    ) AS named (field, names), unnest(names) name
    WHERE name IS NOT NULL
    UNION SELECT 'title:' || word, 1 FROM reel_core.words(item.title, config)
    UNION SELECT 'synopsis:' || word, occurrences FROM reel_core.words(item.synopsis, config)
$$;

-- Brings these items' terms up to date. An episode has none, since its series stands for it.
CREATE OR REPLACE FUNCTION reel_core.index_content(item_keys integer[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    usual constant text := reel_core.setting('language');
BEGIN
    PERFORM reel_core.lock('catalogue');
    INSERT INTO reel_core.item_terms AS known (item_key, terms, counts)
    SELECT i.item_key, found.*
    FROM reel_core.items i, reel_core.search_config(coalesce(i.language, usual)) config, LATERAL (
        SELECT coalesce(array_agg(term ORDER BY term COLLATE "C"), '{}'),
            coalesce(array_agg(occurrences ORDER BY term COLLATE "C"), '{}')
        FROM reel_core.terms_of(i, config)
        WHERE i.title_key = i.item_key AND i.kind <> 'episode') found
    WHERE i.item_key = ANY (item_keys)
    ON CONFLICT (item_key) DO UPDATE
    SET terms = excluded.terms, counts = excluded.counts, changed_at = excluded.changed_at
    WHERE (known.terms, known.counts) <> (excluded.terms, excluded.counts);
END
$$;

-- Some items with each term: `per_term` for one term, and fewer each for many.
CREATE OR REPLACE FUNCTION reel_core.items_with_terms(wanted text[], per_term integer)
RETURNS integer[] LANGUAGE plpgsql STABLE SET enable_bitmapscan = on AS $$
BEGIN
    RETURN ARRAY(
        SELECT DISTINCT item_key
        FROM unnest(wanted) term, LATERAL (
            SELECT item_key FROM reel_core.item_terms WHERE terms @> ARRAY[term COLLATE "C"]
            LIMIT greatest(10, per_term * 2 / (1 + cardinality(wanted)))) having_it);
END
$$;

CREATE OR REPLACE FUNCTION reel_core.has_content() RETURNS boolean
LANGUAGE sql STABLE AS $$ SELECT EXISTS (SELECT FROM reel_core.item_terms WHERE terms <> '{}') $$;
