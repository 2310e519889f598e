-- The operator's zone and time slots, in the order of the day.
CREATE OR REPLACE FUNCTION reel_core.slot_clock() RETURNS reel_core.slot_clock
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT (
            coalesce(reel_core.setting('timezone'), 'UTC'),
            array_agg(value::time ORDER BY value), array_agg(key ORDER BY value)
        )::reel_core.slot_clock
        FROM jsonb_each_text(reel_core.setting('slots')::jsonb));
END
$$;

-- The bit of an instant's slot. Before the day's first start, the last slot still runs.
CREATE OR REPLACE FUNCTION reel_core.slot_bit(at timestamptz, clock reel_core.slot_clock)
RETURNS smallint LANGUAGE sql IMMUTABLE AS $$
    SELECT 1::smallint << (
        (width_bucket((at AT TIME ZONE clock.zone)::time, clock.starts)
            + cardinality(clock.starts) - 1) % cardinality(clock.starts))
$$;

CREATE OR REPLACE FUNCTION reel_core.slot_names(bits smallint, names text[]) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(
        SELECT name FROM unnest(names) WITH ORDINALITY s (name, n)
        WHERE bits >> (n::integer - 1) & 1 = 1)
$$;
