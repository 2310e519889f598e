-- The operator's zone and time slots, in the order of the day.
CREATE OR REPLACE FUNCTION reel_core.clock_settings()
RETURNS TABLE (zone text, starts time[], names text[]) LANGUAGE sql STABLE AS $$
    SELECT coalesce((SELECT * FROM reel_core.setting_of('timezone')), 'UTC'),
        array_agg(value::time), array_agg(key)
    FROM (SELECT * FROM jsonb_each_text((SELECT setting::jsonb FROM reel_core.setting_of('slots')))
          ORDER BY value) slots
$$;

CREATE OR REPLACE FUNCTION reel_core.slot_clock() RETURNS reel_core.slot_clock
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT c::reel_core.slot_clock FROM reel_core.clock_settings() c);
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

CREATE OR REPLACE FUNCTION reel_core.has_several_slots(slots smallint[], clock reel_core.slot_clock)
RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    FOR place IN 0..cardinality(clock.starts) - 1 LOOP
        IF (slots <@ ARRAY[0, 1 << place]::smallint[]) IS NOT FALSE THEN
            RETURN false;
        END IF;
    END LOOP;
    RETURN true;
END
$$;
