-- The labels "12" and "12+" for each of these ages.
CREATE OR REPLACE FUNCTION reel_core.plain_ages(lowest integer, highest integer) RETURNS jsonb
LANGUAGE sql IMMUTABLE AS $$
    SELECT jsonb_object_agg(age, ARRAY[age::text, age || '+'])
    FROM generate_series(lowest, highest) age
$$;

-- The labels that pgreel knows, by system and age. "*" is every label of a system, and "#" every
-- number. A label with its age in it needs no entry, and one without a system is here only if it
-- has about the same meaning wherever it is used. docs/ages.md names the sources.
CREATE OR REPLACE FUNCTION reel_core.age_schemes()
RETURNS TABLE (system text, other_names text[], labels jsonb) LANGUAGE sql IMMUTABLE AS $$
    VALUES
    ('', '{}'::text[], '{
        "0": ["G", "U", "Uc", "TV-Y", "TV-G", "T", "L", "P", "AL", "TP", "ATP", "APTA", "SU", "Btl",
            "All", "All ages", "All audiences", "General", "General audiences", "Everyone",
            "Universal", "Tout public", "Tous publics", "Tous public", "Tout publics", "Livre",
            "Todos los públicos", "Para todos los públicos", "Todos", "Per tutti",
            "Alle leeftijden", "o.A.", "Ohne Altersbeschränkung", "b.o.", "Barntillåten",
            "Genel İzleyici", "전체", "전체 관람가", "전체 시청가", "모든 연령 시청가",
            "普遍級", "CSA 1", "Catégorie 1"],
        "10": ["PG", "TV-PG", "CSA 2", "Catégorie 2"],
        "12": ["CSA 3", "Catégorie 3"],
        "15": ["M", "MA"],
        "16": ["CSA 4", "Catégorie 4"],
        "17": ["R", "TV-MA"],
        "18": ["X", "XX", "XXX", "AO", "RC", "Adult", "Adults only", "Keine Jugendfreigabe",
            "CSA 5", "Catégorie 5", "限制級"],
        "19": ["청소년 관람불가", "제한상영가"],
        "none": ["NR", "UR", "N/A", "None", "Unknown", "Unrated", "Not rated", "Not yet rated",
            "TV-NR", "Approved", "Passed", "Exempt"]}'::jsonb),
    ('age', '{min age, minimum age, DVB, PEGI}', reel_core.plain_ages(1, 5)),
    -- Some guides give an age under these two names.
    ('advisory', '{advisories, content advisory}',
        reel_core.plain_ages(6, 21) || '{"18": ["18", "18+", "Adults only"], "none": ["*"]}'),
    ('score', '{IMDb, imdb.com, TMDB, themoviedb.org, TVDB, thetvdb.com, TV Guide, Kinopoisk,
        Filmweb, Douban, stars}', reel_core.plain_ages(11, 21) || '{"none": ["#"]}'),
    ('percent', '{Metacritic, Rotten Tomatoes}', '{"none": ["#"]}'),
    ('ACB', '{AU, AUS, Australia, CB, ACMA, Australian Classification Board}',
        '{"0": ["C"], "15": ["AV"], "18": ["R"], "none": ["E", "CTC"]}'),
    ('BBFC', '{GB, UK, British Board of Film Classification, UK Content Provider}',
        '{"none": ["E"]}'),
    ('CBFC', '{IN, India}', '{"12": ["UA"], "18": ["A", "S"]}'),
    ('CHVRS', '{CA, Canada, Canadian Parental Rating, MFC, MFCB, OFRB, BCFCO, SFVCB, AFR, RCQ,
        Maritime Film Classification Board, Manitoba Film Classification Board,
        Ontario Film Review Board, B.C. Film Classification Office, Régie du cinéma,
        Saskatchewan Film and Video Classification Board, Alberta''s Film Classification Board}',
        '{"0": ["C", "E"], "18": ["A", "R"]}'),
    ('CSA', '{FR, FRA, France, CSA FR, CSA France, FR CSA, Arcom, CNC,
        Conseil Supérieur de l''Audiovisuel}', '{
        "0": ["1", "I", "Cat. 1", "Cat. I", "Catégorie I"],
        "10": ["2", "II", "Cat. 2", "Cat. II", "Catégorie II"],
        "12": ["3", "III", "Cat. 3", "Cat. III", "Catégorie III"],
        "16": ["4", "IV", "Cat. 4", "Cat. IV", "Catégorie IV"],
        "18": ["5", "V", "Cat. 5", "Cat. V", "Catégorie V"]}'),
    ('FSK', '{DE, Germany, Freiwillige Selbstkontrolle der Filmwirtschaft}',
        '{"0": ["Infoprogramm", "Lehrprogramm"]}'),
    -- IIA and IIB name no age: they are not for children, and not for young persons.
    ('HK', '{Hong Kong, OFNAA}', '{
        "0": ["1", "I", "Category 1", "Category I"], "12": ["IIA", "2A", "Category IIA"],
        "16": ["2", "II", "IIB", "2B", "Category 2", "Category II", "Category IIB"],
        "18": ["3", "III", "Category 3", "Category III"]}'),
    ('ICAA', '{ES, Spain, Instituto de Cinematografía y de las Artes Visuales}',
        '{"0": ["A", "Ai", "Infantil"]}'),
    ('KAVI', '{FI, Finland, MEKU, VET, Mediakasvatus- ja kuvaohjelmayksikkö}',
        '{"0": ["S"], "3": ["3"]}'),
    ('Kijkwijzer', '{NL, Netherlands, NICAM}', '{"none": ["Geweld", "Angst", "Seks",
        "Discriminatie", "Drugs", "Grof taalgebruik"]}'),
    ('Medierådet', '{DK, Denmark}', '{"0": ["A", "F"]}'),
    ('Medietilsynet', '{NO, Norway, NMA}', '{"0": ["A"]}'),
    ('NMHH', '{HU, Hungary}', '{"0": ["KN"]}'),
    ('OFLC', '{NZ, New Zealand, Office of Film and Literature Classification}',
        '{"16": ["M"], "18": ["R"]}'),
    ('PT', '{Portugal, Portuguese Movie Rating}', '{"18": ["P"]}'),
    ('RTC', '{MX, Mexico, "Dirección General de Radio, Televisión y Cinematografía"}',
        '{"0": ["AA", "A"], "12": ["B"], "18": ["C", "D"]}'),
    ('VCHIP', '{USA Parental Rating, US TV}',
        '{"0": ["Y"], "17": ["MA"], "none": ["D", "L", "S", "V", "FV"]}')
$$;

-- Brings the tables up to these schemes. The operator's own labels stay.
CREATE OR REPLACE FUNCTION reel_core.define_age_labels() RETURNS bigint
LANGUAGE sql AS $$
    SELECT reel_core.lock('catalogue');
    DELETE FROM reel_core.age_systems;
    INSERT INTO reel_core.age_systems
    SELECT reel_core.label_key(name), reel_core.label_key(system)
    FROM reel_core.age_schemes(), unnest(other_names) name;

    DELETE FROM reel_core.age_labels WHERE NOT is_own;
    INSERT INTO reel_core.age_labels
    SELECT reel_core.label_key(system), reel_core.label_key(label),
        nullif(age, 'none')::integer, false
    FROM reel_core.age_schemes(), jsonb_each(labels) AS ages (age, spellings),
        jsonb_array_elements_text(spellings) label
    ON CONFLICT DO NOTHING;
    SELECT reel_core.reread_labels();
$$;
