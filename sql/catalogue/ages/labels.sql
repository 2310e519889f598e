-- An age label is kept as it came, such as "PG-13" or "CSA:5", beside the age that it gave. So a
-- change to reel_core.age_labels can reach what is stored.

-- The same text for "TV-MA", "Rated tv ma" and "TV-MA-LSV". A leading minus stays, as in "-12".
CREATE OR REPLACE FUNCTION reel_core.label_key(label text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT regexp_replace(
        regexp_replace(reel_core.lower_case(normalize(label, NFKC)),
            '[ ._/()'',’]|(?<=.)-', '', 'g'),
        '^rated(?=.)|(?<=^tv(?:y7|pg|14|ma))[dlsvf]+$', '', 'g')
$$;

-- The same for a scheme's several names. Labels without a system have ''.
CREATE OR REPLACE FUNCTION reel_core.system_key(system text) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT coalesce((SELECT s.system FROM reel_core.age_systems s WHERE name = key), key)
    FROM reel_core.label_key(coalesce(system, '')) key
$$;

-- The age in a label that no table need hold: 12, FSK 12, -10, 16/18. A small number among words
-- or under a system may count classes, and one with a minus may stand for "unknown", so none of
-- these is an age.
CREATE OR REPLACE FUNCTION reel_core.age_in_label(label text, has_system boolean) RETURNS integer
LANGUAGE sql IMMUTABLE AS $$
    SELECT max(number)::integer
    FROM (SELECT coalesce(reel_core.to_number(label), digits[1]::numeric) AS number
          FROM regexp_matches(label, '[0-9]{1,9}', 'g') digits) numbers
    HAVING max(number) = 0 OR max(number) BETWEEN 6 AND 21 OR (max(number) < 6
        AND NOT (has_system AND label ~ '^[0-9.]+$')
        AND label ~* '^(?:[+]|M/|ab )?[0-9][.0]* ?(?:[+]|years|ans|años|anni|jahren?)?$')
$$;

-- A label that is not known may warn of anything, so it counts as 18.
CREATE OR REPLACE FUNCTION reel_core.read_label(given text, OUT age integer, OUT is_known boolean)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    its_system constant text := reel_core.system_key(substring(given FROM '^([^:]*):'));
    value constant text := regexp_replace(
        btrim(normalize(substr(given, strpos(given, ':') + 1), NFKC)), '^([0-9]+)[.,]0+$', '\1');
    key constant text := reel_core.label_key(value);
    is_number constant boolean := value ~ '^[0-9]+(?:[.,][0-9]+)?$';
BEGIN
    -- 7.5, 3/5, 80% and stars are scores.
    is_known := value ~ '^[0-9.,]+ ?(?:/ ?(?:4|5|10|100)|%|stars?)$|^[0-9][.,][1-9]$|^[*★☆]+$';
    IF NOT is_known THEN
        SELECT l.min_age INTO age
        FROM (VALUES (1, its_system, key), (2, its_system, '*'),
                (3, its_system, CASE WHEN is_number THEN '#' END), (4, '', key)
            ) AS sought (place, system, label)
        JOIN reel_core.age_labels l USING (system, label) ORDER BY place LIMIT 1;
        is_known := FOUND;
    END IF;
    IF is_known THEN
        RETURN;
    END IF;
    age := reel_core.age_in_label(value, its_system <> '');
    is_known := age IS NOT NULL;
    -- Of several labels in one text the highest counts. Portugal's M/12 is one label.
    IF value ~ '[,;|/]' AND value !~* '^M/[0-9]+$' AND NOT is_number THEN
        SELECT greatest(read_label.age, max(p.age) FILTER (WHERE p.is_known)),
            read_label.is_known OR bool_and(p.is_known)
        INTO age, is_known
        FROM regexp_split_to_table(value, ' *[,;|/] *') piece,
            reel_core.read_label(
                CASE WHEN piece ~ ':' THEN piece ELSE its_system || ':' || piece END) p;
    END IF;
    IF NOT is_known THEN
        age := greatest(age, 18);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.age_of_labels(labels text[]) RETURNS integer
LANGUAGE plpgsql STABLE STRICT AS $$
BEGIN
    RETURN (SELECT max(age) FROM unnest(labels) label, reel_core.read_label(label));
END
$$;

CREATE OR REPLACE FUNCTION reel_core.unknown_among(labels text[]) RETURNS text[]
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT label FROM (SELECT DISTINCT unnest(labels) COLLATE "C" AS label) given,
            reel_core.read_label(label)
        WHERE NOT is_known ORDER BY label);
END
$$;
