CREATE OR REPLACE FUNCTION reel.set_duties(role_name text, duties text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    owner constant oid := (SELECT nspowner FROM pg_namespace WHERE nspname = 'reel_core');
BEGIN
    IF (duties <@ reel_core.duties()) IS NOT TRUE THEN
        PERFORM reel_core.reject(
            format('unknown duty in %s; known: %s', duties,
                array_to_string(reel_core.duties(), ', ')),
            'An empty array takes all away.');
    ELSIF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = role_name AND oid <> owner) THEN
        PERFORM reel_core.reject(
            format('there is no role %s, or it owns pgreel', reel_core.quoted(role_name)),
            'CREATE ROLE makes one.');
    END IF;
    DELETE FROM reel_core.duty_holders h WHERE h.role_name = set_duties.role_name;
    INSERT INTO reel_core.duty_holders SELECT DISTINCT unnest(duties), set_duties.role_name;
    PERFORM reel_core.apply_duties(role_name);
END
$$;
COMMENT ON FUNCTION reel.set_duties IS
    'As pgreel''s owner, give a role exactly these of serving, ingest, privacy, pseudonymous, '
    'analysis and administration. Upgrades keep them.';

CREATE OR REPLACE FUNCTION reel.create_roles(prefix text DEFAULT 'reel_') RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    duty text;
BEGIN
    FOREACH duty IN ARRAY reel_core.duties() LOOP
        IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = prefix || duty) THEN
            EXECUTE format('CREATE ROLE %I NOLOGIN', prefix || duty);
        END IF;
        PERFORM reel.set_duties(prefix || duty, ARRAY[duty]);
        RETURN NEXT prefix || duty;
    END LOOP;
END
$$;
COMMENT ON FUNCTION reel.create_roles IS
    'Create a role without login for each duty, to grant to your own. Returns their names.';

-- Gives a role exactly what its duties need.
CREATE OR REPLACE FUNCTION reel_core.apply_duties(grantee text) RETURNS void
LANGUAGE plpgsql SET client_min_messages = error AS $$
DECLARE
    privilege text;
BEGIN
    FOR privilege IN SELECT reel_core.privileges_of('administration') LOOP
        EXECUTE format('REVOKE %s FROM %I', privilege, grantee);
    END LOOP;
    EXECUTE format('REVOKE ALL ON reel_core.duty_holders FROM %I', grantee);
    FOR privilege IN
        SELECT DISTINCT reel_core.privileges_of(duty) FROM reel_core.duty_holders
        WHERE role_name = grantee
    LOOP
        EXECUTE format('GRANT %s TO %I', privilege, grantee);
    END LOOP;
END
$$;

-- ALTER DEFAULT PRIVILEGES hands out whatever a role creates, viewers' events and the pseudonym key
-- too. This takes that back, from all of pgreel's objects that the current role may.
CREATE OR REPLACE PROCEDURE reel_core.revoke_default_privileges()
LANGUAGE plpgsql AS $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        WITH schemas AS (
            SELECT * FROM pg_namespace WHERE nspname IN ('reel', 'reel_core', 'reel_pseudonymous')
        ), objects (kind, name, owner, schema, acl) AS (
            SELECT 'n', 'SCHEMA ' || oid::regnamespace, nspowner, oid, nspacl FROM schemas
            UNION ALL
            SELECT CASE relkind WHEN 'S' THEN 'S' ELSE 'r' END, 'TABLE ' || oid::regclass, relowner,
                relnamespace, relacl FROM pg_class
            UNION ALL
            SELECT 'f', 'ROUTINE ' || oid::regprocedure, proowner, pronamespace, proacl FROM pg_proc
        )
        SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', name,
            coalesce(nullif(held.grantee, 0)::regrole::text, 'PUBLIC'))
        FROM objects JOIN schemas s ON s.oid = schema
        JOIN pg_default_acl d ON (defaclrole, defaclobjtype::text) = (owner, kind)
            AND defaclnamespace IN (0, schema),
            aclexplode(defaclacl) handed, aclexplode(acl) held
        WHERE held.grantee = handed.grantee AND held.grantee NOT IN (owner, s.nspowner)
            AND pg_has_role(owner, 'USAGE')
    LOOP
        EXECUTE statement;
    END LOOP;
END
$$;

CREATE OR REPLACE PROCEDURE reel_core.reapply_duties()
LANGUAGE plpgsql AS $$
BEGIN
    -- A role that was dropped and made anew must not get its namesake's duties.
    DELETE FROM reel_core.duty_holders
    WHERE role_name NOT IN (
        SELECT pg_get_userbyid(grantee) FROM pg_namespace, aclexplode(nspacl)
        WHERE nspname = 'reel');
    CALL reel_core.revoke_default_privileges();
    PERFORM reel_core.apply_duties(role_name) FROM reel_core.duty_holders GROUP BY role_name;
END
$$;
