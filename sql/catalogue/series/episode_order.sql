-- Text that sorts as people count: ep2 before ep10.
CREATE OR REPLACE FUNCTION reel_core.natural_order(id text) RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT regexp_replace(
        regexp_replace(id, '[0-9]+', '000000000000000\&', 'g'), '0*([0-9]{15,})', '\1', 'g')
$$;

-- Sorts a series' episodes. The first three elements are an episode's number: its season, the
-- season's own item where that has no number, and its number within. One without ends its season.
CREATE OR REPLACE FUNCTION reel_core.episode_order(
    season integer, season_id text, episode integer, available_from timestamptz, item_id text
) RETURNS text[] LANGUAGE sql STABLE AS $$
    SELECT ARRAY[
        lpad(coalesce(season, 1)::text, 9, '0'),
        coalesce(CASE WHEN season IS NULL THEN reel_core.natural_order(season_id) END, ''),
        coalesce(lpad(episode::text, 9, '0'), 'last'),
        coalesce(to_char(available_from AT TIME ZONE 'UTC', 'YYYYMMDDHH24MISS'), ''),
        reel_core.natural_order(item_id), item_id]
$$;

CREATE OR REPLACE FUNCTION reel_core.is_special(episode_order text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE AS $$ SELECT episode_order[1] = '000000000' $$;
