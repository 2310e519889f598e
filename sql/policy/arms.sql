-- All null for a household outside the running experiment, or when none runs.
CREATE OR REPLACE FUNCTION reel_core.arm_of(viewer text) RETURNS reel_core.arms
LANGUAGE plpgsql STABLE AS $$
DECLARE
    running constant text := (
        SELECT experiment FROM reel_core.experiments
        WHERE ended_at IS NULL AND started_at IS NOT NULL);
    hashed numeric;
BEGIN
    IF running IS NULL OR viewer IS NULL THEN
        RETURN NULL;
    END IF;
    hashed := reel_core.hash_fraction(running || E'\t' || viewer)::numeric;
    RETURN (SELECT a FROM reel_core.arms a WHERE experiment = running AND hash_range @> hashed);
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
