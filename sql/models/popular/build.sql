CREATE OR REPLACE FUNCTION reel_core.popular_build(this_version integer, resume_after text)
RETURNS text
LANGUAGE sql AS $$
    SELECT reel_core.write_chart(this_version, NULL);
    SELECT NULL::text;
$$;
