-- The rating that says neither like nor dislike. Models centre ratings on it.
CREATE OR REPLACE FUNCTION reel_core.neutral_rating() RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$ SELECT 2.5::float8 $$;
