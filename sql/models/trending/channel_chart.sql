-- The time watched on each channel in each slot, over the last two weeks of live viewing.
CREATE OR REPLACE FUNCTION reel_core.write_channel_chart(this_version integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    clock constant reel_core.slot_clock := reel_core.slot_clock();
    newest constant timestamptz :=
        (SELECT max(at) FROM reel_core.live_views JOIN reel_core.profiles USING (user_id)
            WHERE at <= build.as_of AND build.study_id IS NULL);
BEGIN
    WITH spans AS MATERIALIZED (
        SELECT channel_id, min(at) AS at, sum(seconds::float8) AS seconds
        FROM reel_core.live_views JOIN reel_core.profiles USING (user_id)  -- those who consent
        WHERE at BETWEEN newest - interval '14 days' AND newest
        GROUP BY channel_id, width_bucket((at AT TIME ZONE clock.zone)::time, clock.starts)
    )
    INSERT INTO reel_core.channel_charts (version, slot, shares)
    SELECT this_version, slot, jsonb_object_agg(channel_id, round((seconds / most)::numeric, 4))
    FROM (
        SELECT *, max(seconds) OVER (PARTITION BY slot) AS most
        FROM (SELECT reel_core.slot_bit(at, clock) AS slot, channel_id, sum(seconds) AS seconds
              FROM spans GROUP BY 1, 2) watched) compared
    GROUP BY slot;
    RETURN NULL;
END
$$;
