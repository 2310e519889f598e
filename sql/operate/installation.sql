-- What a client asks before it works with a database.

-- Released clients recognise a newer schema by this, so it must stay as it is.
CREATE OR REPLACE FUNCTION reel_core.schema_revision() RETURNS text
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT version_num::text FROM reel_core.alembic_version
$$;

-- The release that applied sql/, the digest of that, and those of the routines that came before.
CREATE OR REPLACE FUNCTION reel_core.installed_routines()
RETURNS TABLE (package_version text, digest text, replaced_digests text[])
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT package_version, scripts_digest, replaced_digests FROM reel_core.installation
$$;
