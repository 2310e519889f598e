-- Only a key's SHA-256 reaches the database, so no log or dump can hold the key.

CREATE OR REPLACE FUNCTION reel_core.add_key(key_name text, key_scope text, digest bytea)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM reel_core.check_id('name', key_name);
    INSERT INTO reel_core.api_keys (name, scope, sha256) VALUES (key_name, key_scope, digest)
    ON CONFLICT (name) DO NOTHING;
    IF NOT FOUND THEN
        PERFORM reel_core.reject(format('a key named %s exists', reel_core.quoted(key_name)),
            'Choose another name, or revoke that key first.');
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.revoke_key(key_name text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM reel_core.api_keys WHERE name = key_name;
    IF NOT FOUND THEN
        PERFORM reel_core.reject(format('no key is named %s', reel_core.quoted(key_name)),
            '`pgreel key list` shows the names.');
    END IF;
END
$$;
