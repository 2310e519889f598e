REVOKE ALL ON SCHEMA reel, reel_core FROM PUBLIC;

-- Routine by routine, since a superuser owns the PL/Python ones and has revoked them already.
DO $$
DECLARE
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT oid FROM pg_proc
        WHERE pronamespace IN ('reel'::regnamespace, 'reel_core'::regnamespace)
            AND pg_get_userbyid(proowner) = current_user
    LOOP
        EXECUTE format('REVOKE ALL ON ROUTINE %s FROM PUBLIC', routine);
    END LOOP;
END
$$;
