-- Those of these titles that have too few viewers for co-viewing to find them.
CREATE OR REPLACE FUNCTION reel_core.hardly_watched(titles integer[]) RETURNS integer[]
LANGUAGE plpgsql STABLE STRICT SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    found_by_viewers integer[];
BEGIN
    SELECT array_agg(key) INTO found_by_viewers
    FROM (
        SELECT key
        FROM (SELECT unnest(item_keys) AS key, unnest(ratings) AS rating FROM reel_core.profiles) r
        WHERE key = ANY (titles) AND reel_core.is_liked(rating)
        GROUP BY key HAVING count(*) >= 10) watched;
    RETURN ARRAY(SELECT unnest(titles) EXCEPT SELECT unnest(found_by_viewers));
END
$$;

-- A step that notes the neighbours of the titles of the last 30 days that are hardly watched.
CREATE OR REPLACE FUNCTION reel_core.lsa_find_new_items(this_version integer, resume_after text)
RETURNS text LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET jit = off AS $$
DECLARE
    build constant reel_core.versions := reel_core.version(this_version);
    settled constant timestamptz := reel_core.catalogue_settled_at();
    new_keys constant integer[] := reel_core.hardly_watched((
        SELECT array_agg(item_key) FROM reel_core.items
        WHERE build.study_id IS NULL AND title_key = item_key AND NOT guide_only
            AND reel_core.arrival(available_from, created_at, settled)
                > build.as_of - interval '30 days'));
BEGIN
    INSERT INTO reel_core.new_item_neighbours (version, item_key, new_key, score)
    SELECT this_version, unnest(s.item_keys), s.item_key, unnest(s.scores)
    FROM reel_core.similar_lists s WHERE s.version = this_version AND s.item_key = ANY (new_keys);
    RETURN NULL;
END
$$;

-- The new items most like a user's latest favourites, best first. Each counts half as much as
-- the one before it.
CREATE OR REPLACE FUNCTION reel_core.new_items_for(this_version integer, profile reel_core.profiles)
RETURNS reel_core.candidates LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        WITH nearest AS (
            SELECT new_key, max(score) AS similarity,
                (SELECT item_id FROM reel_core.items WHERE item_key = new_key) AS new_id
            FROM reel_core.basket(
                    profile.user_id, profile.item_keys, profile.ratings, profile.rated_at, 30) key,
                LATERAL (SELECT new_key, score FROM reel_core.new_item_neighbours
                         WHERE version = this_version AND item_key = key AND is_new OFFSET 0) l
            WHERE new_key NOT IN (SELECT unnest(profile.item_keys))
                AND EXISTS (SELECT FROM reel_core.new_item_neighbours WHERE version = this_version)
            GROUP BY new_key ORDER BY similarity DESC, new_id LIMIT 50
        )
        SELECT (array_agg(new_key), array_agg((similarity / 2::float8 ^ before)::real))
            ::reel_core.candidates
        FROM (SELECT *, row_number() OVER (ORDER BY similarity DESC, new_id) - 1 AS before
              FROM nearest) ranked);
END
$$;
