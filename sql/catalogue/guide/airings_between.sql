-- A channel's airings that overlap a time. They do not overlap each other, so two probes find them.
CREATE OR REPLACE FUNCTION reel_core.airings_between(
    channel text, since timestamptz, until timestamptz
) RETURNS SETOF reel_core.airings LANGUAGE sql STABLE AS $$
    SELECT * FROM (SELECT * FROM reel_core.airings WHERE channel_id = channel AND starts_at <= since
                   ORDER BY starts_at DESC LIMIT 1) running
    WHERE ends_at > since
    UNION ALL
    SELECT * FROM reel_core.airings
    WHERE until > since AND channel_id = channel AND starts_at > since AND starts_at < until
$$;

-- Each channel's airings in a window, less those with under a fifth or five minutes left.
CREATE OR REPLACE FUNCTION reel_core.airings_in(since timestamptz, until timestamptz)
RETURNS SETOF reel_core.airings LANGUAGE sql STABLE AS $$
    SELECT a.* FROM reel_core.channels c, LATERAL (
        SELECT * FROM reel_core.airings_between(c.channel_id, since, until)
        WHERE until >= since AND ends_at - since >= least((ends_at - starts_at) / 2,
            greatest((ends_at - starts_at) / 5, interval '5 minutes'))
        UNION ALL
        (SELECT * FROM reel_core.airings
         WHERE until IS NULL AND channel_id = c.channel_id
             AND starts_at > since AND starts_at < since + interval '24 hours'
         ORDER BY starts_at LIMIT 1)) a
$$;
