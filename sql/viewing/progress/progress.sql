-- Where a user stands in each of these films or episodes.
CREATE OR REPLACE FUNCTION reel_core.progress(
    viewer text, keys integer[], since timestamptz, until timestamptz
) RETURNS SETOF reel_core.progress LANGUAGE plpgsql STABLE ROWS 10 AS $$
DECLARE
    sitting record;
    p reel_core.progress;
BEGIN
    FOR sitting IN
        SELECT s.*, length, is_episode
        FROM reel_core.sittings_of(viewer, keys, since, until) s, LATERAL (
            SELECT 60 * runtime_minutes AS length, series_key IS NOT NULL AS is_episode
            FROM reel_core.items i WHERE i.item_key = s.item_key OFFSET 0) its
        WHERE s.is_whole OR reel_core.is_worth_resuming(s.seconds, s.position, length)
        ORDER BY s.item_key, s.at, s.is_repeat NULLS FIRST, s.is_whole, s.position NULLS FIRST,
            s.seconds
    LOOP
        IF sitting.item_key <> p.item_key THEN
            RETURN NEXT p;
            p := NULL;
        END IF;
        p := reel_core.after_sitting(p, sitting.item_key, sitting.at, sitting.seconds,
            sitting.position, sitting.is_whole, sitting.is_repeat, sitting.length,
            sitting.is_episode);
    END LOOP;
    IF p.item_key IS NOT NULL THEN
        RETURN NEXT p;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION reel_core.is_worth_resuming(seconds real, place real, length float8)
RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT greatest(seconds, place) >= least(60, length / 2) $$;

-- The user stands at the last reported position, plus the time watched after it. Nine tenths finish
-- an item; of an episode without a position, four fifths, since titles and credits are skipped. So
-- does a whole sitting, and, without a runtime, no position.
CREATE OR REPLACE FUNCTION reel_core.after_sitting(
    INOUT p reel_core.progress, key integer, at timestamptz, seconds real, place real,
    is_whole boolean, is_repeat boolean, length float8, is_episode boolean
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p.item_key IS NULL OR is_repeat IS NOT NULL
        OR (p.finished AND reel_core.starts_again(p, at, seconds, place, length))
    THEN
        p := (key, NULL, 0, NULL, false, NULL, coalesce(is_repeat, p.finished, false));
    END IF;
    p.played_at := at;
    p.position := coalesce(place, p.position + seconds, p.position);
    p.is_placed := p.is_placed OR place IS NOT NULL;
    p.is_whole := is_whole;
    p.finished := is_whole OR coalesce(
        p.position >= length * CASE WHEN is_episode AND NOT p.is_placed THEN 0.8 ELSE 0.9 END,
        NOT p.is_placed);
END
$$;

-- Whether a sitting after the end is another viewing, and not just the rest of the last one.
CREATE OR REPLACE FUNCTION reel_core.starts_again(
    before reel_core.progress, at timestamptz, seconds real, place real, length float8
) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT before.is_whole OR CASE
        WHEN place IS NULL THEN least(before.position, length) + seconds > 1.1 * length
        ELSE place < 0.9 * length OR at >= before.played_at + make_interval(secs => length / 2)
    END IS NOT FALSE
$$;

CREATE OR REPLACE FUNCTION reel_core.was_finished(viewer text, key integer, since timestamptz)
RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM reel_core.progress(viewer, ARRAY[key], since, 'infinity')
        WHERE finished OR is_repeat);
END
$$;
