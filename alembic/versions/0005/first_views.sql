ALTER TYPE reel_core.rating ADD ATTRIBUTE begun_at timestamptz;
ALTER TYPE reel_core.fitted_model ADD ATTRIBUTE ages_end_at timestamptz;
ALTER TABLE reel_core.versions ADD ages_end_at timestamptz;
ALTER TABLE reel_core.study_profiles ADD begun_at timestamptz[];
INSERT INTO reel_core.rebuilds VALUES ('ratings') ON CONFLICT DO NOTHING;

DO $$
DECLARE
    propagation constant text := current_setting('citus.enable_ddl_propagation', true);
BEGIN
    SET LOCAL citus.enable_ddl_propagation = on;
    SET LOCAL citus.multi_shard_modify_mode = sequential;
    -- For each rating, its first view; null where that is also its rated_at.
    ALTER TABLE reel_core.profiles ADD begun_at timestamptz[];
    ALTER TABLE reel_core.shard_profiles ADD begun_at timestamptz[];
    PERFORM set_config('citus.enable_ddl_propagation', propagation, true);
END
$$;
