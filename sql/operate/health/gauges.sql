-- What health reads of the users' tables. Behind functions, it is not read while the store is away.

CREATE OR REPLACE FUNCTION reel_core.backlog()
RETURNS TABLE (events bigint, items bigint, age interval)
LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN QUERY TABLE reel.backlog; END $$;

CREATE OR REPLACE FUNCTION reel_core.recent_top_picks() RETURNS TABLE (sources text[])
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT p.sources FROM reel_core.impressions p
    WHERE at > now() - interval '1 hour' AND row_name IN ('recommendations', 'top_picks')
    LIMIT 100000;
END
$$;
