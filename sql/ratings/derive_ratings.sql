-- One user's ratings of the given titles, from the events up to `as_of`. It reads only events and
-- items, which is why their order of arrival cannot matter. A title with only zaps has a null
-- rating.
CREATE OR REPLACE FUNCTION reel_core.derive_ratings(
    viewer text, titles integer[], as_of timestamptz, clock reel_core.slot_clock
) RETURNS SETOF reel_core.rating
LANGUAGE sql STABLE AS $$
    WITH sittings AS (
        -- A start and its heartbeats are one row; any other event is a row of its own.
        SELECT i.title_key, i.item_key, i.kind, i.runtime_minutes,
            min(e.at) AS at, max(e.at) AS last_event_at,
            max(e.seconds) FILTER (WHERE e.type = 'play') AS seconds,
            bool_or(e.type = 'purchase'
                OR (e.type = 'play' AND e.seconds IS NULL AND e.playback_id IS NULL)) AS untimed,
            -- Sorts by time, then by key; the last element is the rating.
            max(ARRAY[
                coalesce(to_char(e.at AT TIME ZONE 'UTC', 'YYYYMMDDHH24MISSUS'), ''),
                coalesce(e.event_id, ''), encode(e.digest, 'hex'),
                CASE e.type WHEN 'like' THEN '5' WHEN 'dislike' THEN '1'
                    ELSE e.rating::float8::numeric::text END
            ]) FILTER (WHERE e.type IN ('rating', 'like', 'dislike')) AS opinion
        -- OFFSET 0 makes each an index probe, even in a plan made while the tables were empty.
        FROM (SELECT title_key, item_key, kind, runtime_minutes FROM reel_core.items
              WHERE title_key = ANY (titles) OFFSET 0) i,
            LATERAL (SELECT * FROM reel_core.events
                     WHERE user_id = viewer AND item_key = i.item_key OFFSET 0) e
        WHERE (e.at IS NULL OR e.at <= as_of)
            AND e.type NOT IN ('live', 'search', 'browse')
        GROUP BY i.title_key, i.item_key, i.kind, i.runtime_minutes,
            CASE WHEN e.type = 'play' THEN e.playback_id END,
            CASE WHEN e.type <> 'play' OR e.playback_id IS NULL THEN e.digest END
    ), viewings AS (
        SELECT title_key, item_key <> title_key AS is_episode,
            (max(opinion))[4]::float8 AS opinion,
            greatest(
                CASE WHEN bool_or(untimed) THEN 4 END,
                reel_core.watch_rating(sum(seconds::float8) / 60, runtime_minutes, kind))
                    AS implied,
            -- A zap dates a rating, and adds its slot, only where nothing else does.
            CASE WHEN bool_or(counts) THEN max(at) FILTER (WHERE counts)
                ELSE max(at) END AS rated_at,
            CASE WHEN bool_or(counts) THEN bit_or(slot) FILTER (WHERE counts) ELSE bit_or(slot) END
                AS slots,
            max(last_event_at) AS last_event_at
        FROM (
            SELECT *, reel_core.slot_bit(at, clock) AS slot,
                untimed OR opinion IS NOT NULL OR seconds >= 60 AS counts
            FROM sittings OFFSET 0) s
        GROUP BY title_key, item_key, kind, runtime_minutes
    )
    SELECT title_key,
        coalesce(
            max(opinion) FILTER (WHERE NOT is_episode),
            greatest(
                max(implied) FILTER (WHERE NOT is_episode),
                reel_core.series_rating(
                    count(*) FILTER (WHERE is_episode AND rating >= 3),
                    max(rating) FILTER (WHERE is_episode))))::real,
        coalesce(bit_or(slots) FILTER (WHERE rating IS NOT NULL), 0::smallint),
        max(rated_at) FILTER (WHERE rating IS NOT NULL),
        max(last_event_at)
    FROM (SELECT *, coalesce(opinion, implied) AS rating FROM viewings) v
    GROUP BY title_key
$$;

-- A stored profile with the ratings that depend on the changed items derived again.
CREATE OR REPLACE FUNCTION reel_core.revise_profile(
    viewer text, stored reel_core.profiles, changed integer[], as_of timestamptz,
    clock reel_core.slot_clock
) RETURNS SETOF reel_core.profiles
LANGUAGE sql STABLE AS $$
    SELECT viewer, NULL::bigint, greatest(stored.last_event_at, max(last_event_at)),
        coalesce(array_agg(item_key) FILTER (WHERE rating IS NOT NULL), '{}'),
        coalesce(array_agg(rating) FILTER (WHERE rating IS NOT NULL), '{}'),
        coalesce(array_agg(slots) FILTER (WHERE rating IS NOT NULL), '{}'),
        coalesce(array_agg(rated_at) FILTER (WHERE rating IS NOT NULL), '{}'),
        coalesce(string_agg(int4send(item_key), '') FILTER (WHERE rating >= 3), '')
    FROM (
        SELECT r.*
        FROM (
            SELECT changed || ARRAY(
                SELECT title_key FROM reel_core.items
                WHERE item_key = ANY (changed) AND title_key <> item_key) AS titles
            OFFSET 0) affected,
        LATERAL (
            SELECT * FROM reel_core.derive_ratings(viewer, titles, as_of, clock)
            UNION ALL
            SELECT *, NULL
            FROM unnest(stored.item_keys, stored.ratings, stored.slots, stored.rated_at) kept (key)
            WHERE key NOT IN (SELECT unnest(titles))) r
        ORDER BY r.item_key) merged
$$;
