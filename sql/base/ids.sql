CREATE OR REPLACE FUNCTION reel_core.id_fault(field text, value text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE
        WHEN octet_length(value) > 256 THEN field || ' is longer than 256 bytes'
        WHEN value ~ '[\x01-\x1f]' THEN field || ' holds a control character'
    END
$$;

CREATE OR REPLACE FUNCTION reel_core.check_id(field text, id text) RETURNS text
LANGUAGE plpgsql STABLE AS $$
DECLARE
    fault constant text :=
        CASE WHEN id <> '' THEN reel_core.id_fault(field, id) ELSE field || ' is missing' END;
BEGIN
    IF fault IS NOT NULL THEN
        PERFORM reel_core.reject(fault, 'An id is text of 1 to 256 bytes.');
    END IF;
    RETURN id;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.user_hash(viewer text) RETURNS bytea
LANGUAGE sql STABLE AS $$ SELECT sha256(convert_to(viewer, 'UTF8')) $$;

-- From 0 to 1, the same on every server and in any order of loading.
CREATE OR REPLACE FUNCTION reel_core.hash_fraction(name text) RETURNS float8
LANGUAGE sql STABLE AS $$
    SELECT ('x' || encode(substr(sha256(convert_to(name, 'UTF8')), 1, 6), 'hex'))::bit(48)::bigint
        / 2.0::float8 ^ 48
$$;

CREATE OR REPLACE FUNCTION reel_core.qualified_name(relation regclass) RETURNS text
LANGUAGE sql STABLE AS $$
    SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM pg_class WHERE oid = relation
$$;
