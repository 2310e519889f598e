-- The time that a request asks about. For "now" it has no length, and for "next" no end.
CREATE OR REPLACE FUNCTION reel_core.time_window(
    at timestamptz, context jsonb, clock reel_core.slot_clock,
    OUT since timestamptz, OUT until timestamptz
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    name constant text := reel_core.text_in(context, 'window');
    zone constant text := clock.zone;
    evening timestamp;
BEGIN
    since := reel_core.time_in(context, 'from');
    until := reel_core.time_in(context, 'until');
    IF num_nonnulls(since, until) > 0 THEN
        since := coalesce(since, at);
        IF name IS NOT NULL OR (until - since BETWEEN '0' AND '7 days') IS FALSE THEN
            PERFORM reel_core.reject('give either window, or a from and until up to 7 days apart',
                'For example: {"from": "2025-03-01T20:00Z", "until": "2025-03-01T22:00Z"}');
        END IF;
        until := coalesce(until, since);
    ELSIF name IS NULL OR name IN ('now', 'next') THEN
        until := CASE WHEN name IS DISTINCT FROM 'next' THEN at END;
    ELSIF name = 'tonight' THEN
        -- Until five in the morning, it is still the night before.
        evening := date_trunc('day', at AT TIME ZONE zone - interval '5 hours')
            + interval '19 hours';
        since := evening AT TIME ZONE zone;
        until := greatest((evening + interval '5 hours') AT TIME ZONE zone, at + interval '1 hour');
    ELSE
        PERFORM reel_core.check_choice(
            'window', name, '{now, next, tonight}', 'For any other time, give from and until.');
    END IF;
    since := greatest(since, at);
END
$$;
