-- What health reads of the users' tables. Behind functions, it leaves Citus no other part to plan.

CREATE OR REPLACE FUNCTION reel_core.backlog()
RETURNS TABLE (events bigint, items bigint, age interval)
LANGUAGE sql STABLE AS $$ SELECT events, items, age FROM reel.backlog $$;

CREATE OR REPLACE FUNCTION reel_core.recent_top_picks() RETURNS TABLE (sources text[])
LANGUAGE sql STABLE AS $$
    SELECT sources FROM reel_core.impressions
    WHERE at > now() - interval '1 hour' AND row_name IN ('recommendations', 'top_picks')
    LIMIT 100000
$$;
