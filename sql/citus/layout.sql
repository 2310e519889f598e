-- The tables that are sharded by user. All others stay on the coordinator, where serving can probe
-- them with cached plans.
CREATE OR REPLACE FUNCTION reel_core.sharded_tables() RETURNS SETOF regclass
LANGUAGE sql STABLE AS $$
    SELECT format('reel_core.%I', name)::regclass
    FROM unnest(ARRAY['profiles', 'events', 'event_claims', 'pending', 'live_views', 'summaries',
        'places', 'households', 'preferences', 'dismissals', 'impressions', 'top_lists',
        'shard_profiles', 'shard_baskets']) name
$$;

-- Those of our views that read one of them, however indirectly.
CREATE OR REPLACE FUNCTION reel_core.views_over_shards() RETURNS SETOF regclass
LANGUAGE sql STABLE AS $$
    WITH RECURSIVE reached (oid) AS (
        SELECT reel_core.sharded_tables()::oid
        UNION
        SELECT ev_class FROM reached
        JOIN pg_depend ON refclassid = 'pg_class'::regclass AND refobjid = reached.oid
        JOIN pg_rewrite r ON classid = 'pg_rewrite'::regclass AND objid = r.oid
    )
    SELECT oid::regclass FROM reached JOIN pg_class USING (oid)
    WHERE relkind = 'v'
        AND relnamespace::regnamespace::text IN ('reel', 'reel_core', 'reel_pseudonymous')
$$;

CREATE OR REPLACE FUNCTION reel_core.has_shards() RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    catalog constant regclass := to_regclass('pg_catalog.pg_dist_partition');
    found boolean := false;
BEGIN
    IF catalog IS NOT NULL THEN
        EXECUTE format('SELECT EXISTS (SELECT FROM %s WHERE logicalrelid = $1)', catalog)
        INTO found USING 'reel_core.profiles'::regclass;
    END IF;
    RETURN found;
END
$$;
