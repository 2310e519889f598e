-- Whether a play is one of several reports of a sitting, not a sitting of its own.
CREATE OR REPLACE FUNCTION reel_core.is_heartbeat(playback_id text, seconds real, place real)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT playback_id IS NOT NULL OR (seconds IS NULL AND place IS NOT NULL)
$$;

-- What sitting_seconds needs of one report: its time, its position (0 for a bare start), and
-- whether that is all it has.
CREATE OR REPLACE FUNCTION reel_core.report(at timestamptz, place real, seconds real)
RETURNS float8[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY[coalesce(date_part('epoch', at), 0), coalesce(place, 0),
        (seconds IS NULL AND place IS NOT NULL)::integer]
$$;

CREATE OR REPLACE FUNCTION reel_core.is_untimed_report(playback_id text, seconds real, place real)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT (seconds > 0) IS NOT TRUE AND reel_core.is_heartbeat(playback_id, seconds, place)
$$;

-- The time watched: the most `seconds` that were reported, or else how far the position moved.
CREATE OR REPLACE FUNCTION reel_core.sitting_seconds(
    most_seconds real, reports float8[], playback_id text
) RETURNS real LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN most_seconds > 0 OR reports IS NULL THEN most_seconds
        ELSE reel_core.seconds_moved(reports, playback_id IS NOT NULL) END
$$;

-- A step forward counts for no more than the time that it took, and a sitting's only report counts
-- as its position. Without a playback_id, half an hour of silence ends a sitting, and an only
-- report counts from where the one before it stood.
CREATE OR REPLACE FUNCTION reel_core.seconds_moved(reports float8[], is_one_sitting boolean)
RETURNS real LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (
        SELECT CASE WHEN bool_or(has_only_position) THEN sum(CASE
            WHEN since_last <= silence THEN greatest(0, least(step, since_last))
            WHEN until_next <= silence THEN 0
            ELSE least(since_last, CASE WHEN step >= 0 THEN step ELSE place END) END) ELSE 0 END
        FROM (
            SELECT place, has_only_position, place - lag(place) OVER in_order AS step,
                at - lag(at) OVER in_order AS since_last, lead(at) OVER in_order - at AS until_next
            FROM (
                -- Reports that all carry the time of their start are one.
                SELECT reports[n][1] AS at, max(reports[n][2]) AS place,
                    bool_or(reports[n][3] = 1) AS has_only_position
                FROM generate_subscripts(reports, 1) n GROUP BY 1) instants
            WINDOW in_order AS (ORDER BY at)) steps,
            CAST(CASE WHEN is_one_sitting THEN 'Infinity' ELSE '1800' END AS float8) silence);
END
$$;

-- Whether a sitting is more than a zap: a minute, or enough to rate a short item.
CREATE OR REPLACE FUNCTION reel_core.is_real_sitting(seconds real, runtime float8, kind text)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT seconds >= 60 OR reel_core.watch_rating(seconds / 60::float8, runtime, kind) IS NOT NULL
$$;
