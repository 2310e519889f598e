-- What rules and rows can name an item by, apart from its channel.
CREATE OR REPLACE FUNCTION reel_core.own_tags(item reel_core.items) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    tags text[] := array_remove(ARRAY['item:' || item.item_id, 'catalog:' || item.catalog], NULL);
    genre text;
BEGIN
    FOREACH genre IN ARRAY coalesce(item.genres, '{}') LOOP
        tags := tags || ('genre:' || reel_core.lower_case(genre));
    END LOOP;
    RETURN tags;
END
$$;

-- Those of a title in an on-demand list.
CREATE OR REPLACE FUNCTION reel_core.tags_of(item reel_core.items) RETURNS text[]
LANGUAGE sql IMMUTABLE AS $$ SELECT reel_core.own_tags(item) || ('channel:' || item.catch_up_of) $$;

-- What an index finds a title by: its tags but its own id, its kind, the least age that it may
-- need, and the packages of which it needs one, or the empty one.
CREATE OR REPLACE FUNCTION reel_core.facets_of(
    own_tags text[], kind text, channel text, age integer, package_lists jsonb
) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT array_remove(own_tags[2:] || ARRAY['kind:' || kind, 'channel:' || channel,
            'age:' || coalesce(age, CASE WHEN channel IS NOT NULL THEN 0 END)], NULL)
        || ARRAY(SELECT 'package:' || jsonb_array_elements_text(
            coalesce(package_lists -> 0, '[""]')))
$$;

-- `wanted` is in lower case.
CREATE OR REPLACE FUNCTION reel_core.has_genre(genres text[], wanted text[]) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    genre text;
BEGIN
    FOREACH genre IN ARRAY coalesce(genres, '{}') LOOP
        IF reel_core.lower_case(genre) = ANY (wanted) THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN false;
END
$$;
