-- Lower case by Unicode's rules where the server has them. lower() alone follows its argument's
-- collation: "C" lowers only ASCII, and a Turkish database turns I into ı.
DO $$
BEGIN
    EXECUTE format(
        $define$
        CREATE OR REPLACE FUNCTION reel_core.lower_case(name text) RETURNS text
        LANGUAGE sql IMMUTABLE AS 'SELECT lower(name COLLATE pg_catalog.%I) COLLATE "default"'
        $define$,
        (SELECT name FROM unnest('{und-x-icu, C.utf8, default}'::text[]) name
         WHERE to_regcollation(quote_ident(name)) IS NOT NULL LIMIT 1));
END
$$;
