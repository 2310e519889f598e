-- Many routines have new names or arguments, and sql/ defines them all again. Those that views call
-- have kept theirs. Citus drops its workers' copies too.
DO $$
DECLARE
    propagation constant text := current_setting('citus.enable_ddl_propagation', true);
    routine regprocedure;
BEGIN
    SET LOCAL citus.enable_ddl_propagation = on;
    SET LOCAL citus.multi_shard_modify_mode = sequential;
    FOR routine IN
        SELECT p.oid FROM pg_proc p JOIN pg_language l ON l.oid = prolang
        WHERE pronamespace = 'reel_core'::regnamespace AND lanname IN ('sql', 'plpgsql')
            AND p.oid NOT IN (SELECT refobjid FROM pg_depend WHERE refclassid = 'pg_proc'::regclass)
    LOOP
        EXECUTE format('DROP ROUTINE %s', routine);
    END LOOP;
    ALTER TABLE reel_core.live_views RENAME strand TO show_hash;
    PERFORM set_config('citus.enable_ddl_propagation', propagation, true);
END
$$;

ALTER TABLE reel_core.airings RENAME strand TO show_hash;
ALTER TABLE reel_core.arms RENAME lots TO hash_range;
ALTER TABLE reel_core.item_vectors RENAME folded_in TO added_later;
ALTER TABLE reel_core.new_item_links RENAME TO new_item_neighbours;
ALTER TYPE reel_core.link RENAME TO fitted_model;
ALTER TYPE reel_core.fitted_model RENAME ATTRIBUTE live TO is_serving;
ALTER TYPE reel_core.part RENAME TO component;
ALTER TYPE reel_core.move RENAME TO feedback_delta;
ALTER VIEW IF EXISTS reel_core.unfolded_users RENAME TO pending_users;
ALTER VIEW IF EXISTS reel_core.unfolded_profiles RENAME TO pending_profiles;
INSERT INTO reel_core.rebuilds VALUES ('views of shards');

UPDATE reel_core.steps SET routine = CASE routine
    WHEN 'fill_lists_on_shards' THEN 'citus_fill_lists'
    WHEN 'lsa_link_new_items' THEN 'lsa_find_new_items' ELSE 'write_chart' END
WHERE routine IN ('fill_lists_on_shards', 'lsa_link_new_items', 'popular_build', 'trending_build');

-- Where a task that commits as it goes has got to. All null before its start and after its end.
CREATE TYPE reel_core.task_progress AS (phase text, after_user text, tries integer);
