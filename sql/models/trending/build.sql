CREATE OR REPLACE FUNCTION reel_core.trending_build(this_version integer, resume_after text)
RETURNS text
LANGUAGE sql AS $$
    SELECT reel_core.write_chart(version, (params ->> 'half_life')::interval)
    FROM reel_core.versions WHERE version = this_version;
    SELECT NULL::text;
$$;
