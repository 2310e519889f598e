REVOKE ALL ON SCHEMA reel, reel_core, reel_pseudonymous FROM PUBLIC;

DO $$
DECLARE
    routine regprocedure;
BEGIN
    -- Routine by routine, since a superuser owns the PL/Python ones and has revoked them already.
    FOR routine IN
        SELECT oid FROM pg_proc
        WHERE pronamespace::regnamespace::text IN ('reel', 'reel_core', 'reel_pseudonymous')
            AND pg_get_userbyid(proowner) = current_user
    LOOP
        EXECUTE format('REVOKE ALL ON ROUTINE %s FROM PUBLIC', routine);
    END LOOP;
END
$$;

CALL reel_core.reapply_duties();
