-- One that is stored already changes nothing. The order keeps two writers from a deadlock.
CREATE OR REPLACE FUNCTION reel_core.append_impressions(lists reel_core.impressions[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO reel_core.impressions
    SELECT * FROM unnest(lists) ORDER BY user_id, at, request_id, row_name ON CONFLICT DO NOTHING;
END
$$;

-- Deletes the next batch of old impressions, which lie roughly in order of time. Returns whether
-- there were any.
CREATE OR REPLACE FUNCTION reel_core.trim_impressions(as_of timestamptz) RETURNS boolean
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    horizon constant timestamptz := as_of - reel_core.setting('impression_retention')::interval;
    batch_end constant timestamptz := (
        SELECT max(at) FROM (
            SELECT at FROM reel_core.impressions WHERE at < horizon LIMIT 200000) oldest);
BEGIN
    DELETE FROM reel_core.impressions WHERE at <= batch_end;
    RETURN FOUND;
END
$$;
