CREATE OR REPLACE FUNCTION reel_core.item_kinds() RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY['movie', 'series', 'season', 'episode', 'programme', 'clip']
$$;

-- The kinds that are rated and listed. An episode or a season counts for its series.
CREATE OR REPLACE FUNCTION reel_core.title_kinds() RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT array_remove(array_remove(reel_core.item_kinds(), 'episode'), 'season')
$$;
