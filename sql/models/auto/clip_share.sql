-- How much of a list should come from realtime: the share of its kinds among those asked for, else
-- among the user's ten newest ratings that have not expired, else among the ten trending titles.
CREATE OR REPLACE FUNCTION reel_core.clip_share(profile reel_core.profiles, gate reel_core.gate)
RETURNS float8 LANGUAGE plpgsql STABLE AS $$
DECLARE
    covered constant text[] := gate.fading_kinds;
    sample integer[];
BEGIN
    IF gate.kinds <@ covered OR NOT gate.kinds && covered THEN
        RETURN (gate.kinds <@ covered)::integer;
    END IF;
    sample := ARRAY(
        SELECT key
        FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.rated_at) AS at
              ORDER BY at DESC NULLS LAST) newest_first
        WHERE at > gate.fresh_since
            OR (SELECT kind FROM reel_core.items WHERE item_key = key) <> ALL (covered)
        ORDER BY at DESC NULLS LAST FETCH FIRST 10 ROWS WITH TIES);
    IF sample = '{}' THEN
        sample := ARRAY(
            SELECT item_key FROM reel_core.charts
            WHERE version = (SELECT serving_version FROM reel_core.models WHERE model = 'trending')
                AND rank <= 10);
    END IF;
    RETURN (
        SELECT coalesce(avg((
            (SELECT kind FROM reel_core.items WHERE item_key = key) = ANY (covered))::integer), 1)
        FROM unnest(sample) key);
END
$$;
