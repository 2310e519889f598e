-- Workers check the reader's rights, not those of a view's owner. The pseudonymous duty has none on
-- the tables, so its views read them through a function that runs as the owner.
CREATE OR REPLACE PROCEDURE reel_core.shield_pseudonymous_views()
LANGUAGE plpgsql AS $$
DECLARE
    shielded record;
BEGIN
    FOR shielded IN
        SELECT c.oid::regclass AS name, relname, rtrim(pg_get_viewdef(c.oid), ';') AS query,
            (SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', '
                ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid) AS columns,
            (SELECT string_agg(concat(quote_ident(attname),
                    ' COLLATE ' || nullif(attcollation, 0)::regcollation), ', ' ORDER BY attnum)
             FROM pg_attribute WHERE attrelid = c.oid) AS collated
        FROM pg_class c
        WHERE c.oid IN (SELECT reel_core.views_over_shards())
            AND 'SELECT ON ' || c.oid::regclass IN (SELECT reel_core.privileges_of('pseudonymous'))
    LOOP
        EXECUTE format($sql$
            CREATE FUNCTION reel_pseudonymous.%1$I() RETURNS TABLE (%2$s) LANGUAGE plpgsql STABLE
            SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS %3$L;
            REVOKE ALL ON FUNCTION reel_pseudonymous.%1$I() FROM PUBLIC;
            CREATE OR REPLACE VIEW %4$s AS SELECT %5$s FROM reel_pseudonymous.%1$I()$sql$,
            shielded.relname, shielded.columns, reel_core.as_plpgsql(shielded.query), shielded.name,
            shielded.collated);
    END LOOP;
END
$$;

-- A worker would otherwise work out an analyst's at::date in its own time zone.
CREATE OR REPLACE FUNCTION reel_core.send_time_zone() RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL citus.propagate_set_commands = local;
    EXECUTE format('SET LOCAL TimeZone = %L', current_setting('TimeZone'));
END
$$;

-- Citus runs a subquery of a local table on the coordinator, before it asks any worker.
-- reel.preferences has no time, but on its own, to_jsonb of its row would name the columns f1, f2.
CREATE OR REPLACE PROCEDURE reel_core.carry_time_zone_in_views()
LANGUAGE plpgsql AS $$
DECLARE
    name regclass;
BEGIN
    FOREACH name IN ARRAY
        '{reel.events, reel.ratings, reel.impressions, reel.preferences}'::regclass[]
    LOOP
        EXECUTE format(
            'CREATE OR REPLACE VIEW %s AS SELECT v.* FROM (%s) v, reel_core.time_zone_sent',
            name, rtrim(pg_get_viewdef(name), ';'));
    END LOOP;
END
$$;
