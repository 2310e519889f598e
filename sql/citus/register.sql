-- An upgrade has just put back the definitions for one node.
DO $$
DECLARE
    shield regprocedure;
BEGIN
    FOR shield IN SELECT oid FROM pg_proc WHERE pronamespace = 'reel_pseudonymous'::regnamespace LOOP
        EXECUTE format('DROP FUNCTION %s', shield);
    END LOOP;
    IF reel_core.has_shards() THEN
        CALL reel_core.adapt_to_shards();
    END IF;
END
$$;
