-- What the API key with this digest may do. operate/keys.sql adds and revokes them.
CREATE OR REPLACE FUNCTION reel_core.key_scope(digest bytea) RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT scope FROM reel_core.api_keys WHERE sha256 = digest);
END
$$;
