-- What each of these items gets from itself and its ancestors. One whose ancestors never end is
-- kept out of every list, since its limits cannot be known.
CREATE OR REPLACE FUNCTION reel_core.inherited_limits(keys integer[])
RETURNS TABLE (
    key integer, root_key integer, catalogue_age integer, highest_age integer, package_lists jsonb,
    is_closed boolean, opens_at timestamptz, closes_at timestamptz, tags text[], channel text,
    season_number integer, season_id text
) LANGUAGE sql STABLE AS $$
    SELECT key, summed.* FROM unnest(keys) key, LATERAL (
        SELECT coalesce(max(item_key) FILTER (WHERE depth > 0 AND parent_key IS NULL),
                max(item_key) FILTER (WHERE depth = 1)),
            max(min_age), max(greatest(min_age, guide_age)),
            jsonb_agg(packages) FILTER (WHERE packages IS NOT NULL),
            count(withdrawn_at) > 0 OR bool_or(removed) OR bool_and(parent_key IS NOT NULL),
            -- A programme is on demand only in a catch-up window: its own, or its series'.
            CASE WHEN bool_or(kind = 'programme' AND parent_key IS NULL AND NOT has_window)
                OR (bool_or(kind = 'programme' AND catalogued) AND NOT bool_or(has_window))
                THEN 'infinity' ELSE max(available_from) END,
            min(available_until),
            nullif(ARRAY(SELECT jsonb_array_elements_text(jsonb_path_query_array(
                jsonb_agg(own_tags) FILTER (WHERE depth > 0), '$[*][*]'))), '{}'),
            (array_agg(aired) FILTER (WHERE aired IS NOT NULL))[1],
            (array_agg(season) FILTER (WHERE season IS NOT NULL))[1],
            max(item_id) FILTER (WHERE depth = 1 AND parent_key IS NOT NULL)
        FROM (
            SELECT depth, (member).*, CASE WHEN depth > 0 THEN reel_core.own_tags(member) END
                    AS own_tags,
                num_nonnulls((member).available_from, (member).available_until) > 0 AS has_window,
                coalesce((member).channel_id,
                    CASE (member).kind WHEN 'programme' THEN (member).aired_on END) AS aired
            FROM reel_core.lineage(key)) members) summed
$$;

-- The one writer of the items' effective limits, and of their places in their series. Whatever
-- changes an item calls it, under the catalogue lock.
CREATE OR REPLACE FUNCTION reel_core.settle_limits(changed integer[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off
SET enable_hashjoin = off SET enable_mergejoin = off AS $$
DECLARE
    family constant integer[] := reel_core.relatives_of(changed);
    settled_at constant timestamptz := reel_core.catalogue_settled_at();
    moved reel_core.stale_items[];
    moved_programmes integer[];
BEGIN
    WITH members AS (
        SELECT l.*, i.*, coalesce(root_key, key) AS series,
            parent_key IS NOT NULL AND kind NOT IN ('clip', 'series', 'season')
                AND NOT looks_like_a_season AND NOT EXISTS (
                    SELECT FROM reel_core.items WHERE parent_key = key AND kind <> 'clip'
                ) AS is_episode
        FROM reel_core.inherited_limits(family) l, LATERAL (
            SELECT kind, parent_key, title_key AS old_title_key, min_age, guide_age, unrated_on,
                item_id, episode, available_from, created_at, guide_only,
                CASE WHEN NOT guide_only THEN reel_core.own_tags(items) END AS own_tags,
                kind = 'movie' AND season IS NOT NULL AND coalesce(episode, runtime_minutes) IS NULL
                    AS looks_like_a_season
            FROM reel_core.items WHERE item_key = key OFFSET 0) i
    ), aged AS (
        SELECT *, greatest(highest_age, CASE
                -- An episode without an age takes the highest among the others.
                WHEN is_episode AND coalesce(min_age, guide_age) IS NULL
                THEN max(highest_age) FILTER (WHERE is_episode) OVER same_series
                -- The guide rates a series through its episodes.
                WHEN root_key IS NULL THEN max(guide_age) FILTER (WHERE is_episode) OVER same_series
            END) AS age,
            root_key IS NULL AND bool_or(is_episode) OVER same_series AS is_series,
            max(reel_core.arrival(nullif(opens_at, 'infinity'), created_at, settled_at))
                FILTER (WHERE is_episode) OVER same_series AS last_arrival
        FROM members WINDOW same_series AS (PARTITION BY series)
    ), wanted AS MATERIALIZED (
        SELECT key, old_title_key, root_key, age, package_lists, is_closed, opens_at, closes_at,
            tags, channel, is_series, CASE WHEN is_series THEN last_arrival END AS last_arrival,
            -- Catch-up that the catalogue does not rate has the age that it had on air.
            CASE WHEN channel IS NOT NULL AND catalogue_age IS NULL
                THEN coalesce(unrated_on, CASE WHEN age IS NULL THEN ARRAY[channel] END)
            END AS channels,
            CASE WHEN is_episode THEN reel_core.episode_order(
                season_number, season_id, episode, available_from, item_id) END AS place,
            CASE WHEN NOT guide_only AND (root_key IS NULL OR kind = 'clip') THEN
                reel_core.facets_of(own_tags, kind, channel, age, package_lists) END AS new_facets
        FROM aged
    ), written AS (
        UPDATE reel_core.items i
        SET (series_key, needed_age, needed_packages, is_withdrawn, offered_from, offered_until,
                inherited_tags, catch_up_of, age_channels, episode_order, has_episodes,
                newest_episode_at, facets)
            = (root_key, age, package_lists, is_closed, opens_at, closes_at, tags, channel,
                channels, place, is_series, last_arrival, new_facets)
        FROM wanted
        WHERE i.item_key = key AND (series_key, needed_age, needed_packages, is_withdrawn,
                offered_from, offered_until, inherited_tags, catch_up_of, age_channels,
                episode_order, has_episodes, newest_episode_at, facets)
            IS DISTINCT FROM (root_key, age, package_lists, is_closed, opens_at, closes_at, tags,
                channel, channels, place, is_series, last_arrival, new_facets)
        RETURNING key, old_title_key, i.title_key, i.guide_only
    )
    SELECT array_agg((key, old_title_key, now())::reel_core.stale_items),
        array_agg(key) FILTER (WHERE guide_only)
    INTO moved, moved_programmes FROM written WHERE title_key <> old_title_key;

    -- Their viewing now counts for another title. Most of what a guide brings has none.
    IF moved IS NOT NULL THEN
        INSERT INTO reel_core.stale_items SELECT * FROM unnest(moved) WHERE item_key NOT IN (
            SELECT unnest(moved_programmes)
            EXCEPT SELECT reel_core.watched_among(moved_programmes));
    END IF;
END
$$;

-- The same for any number of items, some series at a time, so that memory does not grow with them.
CREATE OR REPLACE FUNCTION reel_core.settle_many(changed integer[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    PERFORM reel_core.settle_limits(array_agg(item_key))
    FROM unnest(changed) item_key JOIN reel_core.items USING (item_key)
    GROUP BY coalesce(series_key, parent_key, item_key) / 1000;
END
$$;
