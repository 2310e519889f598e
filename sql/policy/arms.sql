CREATE OR REPLACE FUNCTION reel_core.running_experiment() RETURNS TABLE (experiment text)
LANGUAGE sql STABLE AS $$
    SELECT experiment FROM reel_core.experiments WHERE ended_at IS NULL AND started_at IS NOT NULL
$$;

-- All null for a household outside the running experiment, or when none runs.
CREATE OR REPLACE FUNCTION reel_core.arm_of(viewer text) RETURNS reel_core.arms
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT a FROM reel_core.running_experiment() JOIN reel_core.arms a USING (experiment)
        WHERE hash_range @> reel_core.hash_fraction(experiment || E'\t' || viewer)::numeric);
END
$$;

CREATE OR REPLACE FUNCTION reel.arm(user_id text) RETURNS text
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT (reel_core.arm_of(user_id)).arm
$$;
COMMENT ON FUNCTION reel.arm IS
    'A household''s arm in the running experiment; null if it has none.';

CREATE OR REPLACE FUNCTION reel_core.open_arms() RETURNS SETOF reel_core.arms
LANGUAGE sql STABLE AS $$
    SELECT a.* FROM reel_core.arms a JOIN reel_core.experiments USING (experiment)
    WHERE ended_at IS NULL
$$;
