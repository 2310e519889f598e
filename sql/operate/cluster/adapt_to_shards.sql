-- Those that queries on shards call. None may take a type of ours, which would have to follow.
CREATE OR REPLACE PROCEDURE reel_core.send_functions_to_workers()
LANGUAGE plpgsql AS $$
DECLARE
    sent text;
BEGIN
    FOREACH sent IN ARRAY '{neutral_rating, centred, is_liked, watch_rating, is_real_sitting,
        slot_names, hash_fraction, is_recommendation, faded_ratings, long_dot, dot, is_heartbeat,
        report, seconds_moved, is_untimed_report, sitting_seconds, basket_weight, packed_at,
        as_real, unpack_list, least_liked}'::text[]
    LOOP
        EXECUTE pg_get_functiondef(('reel_core.' || sent)::regproc);
        EXECUTE format('REVOKE ALL ON FUNCTION reel_core.%I FROM PUBLIC', sent);
    END LOOP;
END
$$;

-- Puts the definitions of the folders named citus in the place of those for one server. `pgreel
-- init` keeps the text of those files in apply_citus_files.
CREATE OR REPLACE PROCEDURE reel_core.adapt_to_shards()
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    propagation constant text := current_setting('citus.enable_ddl_propagation', true);
BEGIN
    SET LOCAL citus.enable_ddl_propagation = off;
    CALL reel_core.apply_citus_files();
    SET LOCAL citus.enable_ddl_propagation = on;
    CALL reel_core.send_functions_to_workers();
    CALL reel_core.reapply_duties();
    PERFORM set_config('citus.enable_ddl_propagation', propagation, true);
END
$$;
