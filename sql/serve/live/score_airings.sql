-- A user's 30 newest ratings, with those of other time slots at a third of their weight.
CREATE OR REPLACE FUNCTION reel_core.slot_profile(
    profile reel_core.profiles, slot smallint, OUT recent reel_core.profiles
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT array_agg(key),
        array_agg((reel_core.neutral_rating() + reel_core.centred(rating) * weight)::real)
    INTO recent.item_keys, recent.ratings
    FROM (
        SELECT key, rating, CASE WHEN slots & slot <> 0 THEN 1 ELSE 1 / 3.0 END AS weight
        FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating,
                unnest(profile.slots) AS slots, unnest(profile.rated_at) AS at) r
        ORDER BY at DESC NULLS LAST, key DESC LIMIT 30) newest;
END
$$;

-- How much a user has watched each show and channel, in airings, over their 200 newest live
-- views. A view halves with each four weeks, and counts a third outside this time slot.
CREATE OR REPLACE FUNCTION reel_core.habits(
    viewer text, pending_views reel_core.live_views[], slot smallint, clock reel_core.slot_clock,
    OUT shows jsonb, OUT channels jsonb
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    WITH views AS MATERIALIZED (
        SELECT show_hash, channel_id, least(1, seconds / length)
            * CASE WHEN reel_core.slot_bit(at, clock) = slot THEN 1 ELSE 1 / 3::float8 END
            * 0.5::float8 ^ least(20, date_part('epoch', max(at) OVER () - at) / 2419200) AS weight
        FROM (SELECT * FROM reel_core.current_live_views(viewer, pending_views)
              WHERE seconds >= least(300, length / 2) ORDER BY at DESC LIMIT 200) newest
    )
    SELECT (SELECT jsonb_object_agg(show_hash, total)
            FROM (SELECT show_hash, sum(weight) AS total FROM views GROUP BY show_hash) s),
        (SELECT jsonb_object_agg(channel_id, total / (2 + (SELECT sum(weight) FROM views)))
         FROM (SELECT channel_id, sum(weight) AS total FROM views GROUP BY channel_id) c)
    INTO shows, channels;
END
$$;

-- Each genre's share of a taste, for titles that lsa does not know.
CREATE OR REPLACE FUNCTION reel_core.genre_shares(profile reel_core.profiles, liked_terms text[])
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT jsonb_object_agg(genre, total / (reel_core.centred(5) + everything))
        FROM (
            SELECT genre, sum(weight) AS total, max(sum(weight)) OVER () AS everything
            FROM (
                SELECT reel_core.lower_case(genre) AS genre, reel_core.centred(rating) AS weight
                FROM (SELECT unnest(profile.item_keys) AS key, unnest(profile.ratings) AS rating) r,
                    unnest((SELECT genres FROM reel_core.items WHERE item_key = key)) genre
                UNION ALL
                SELECT substr(term, 7), 5 FROM unnest(liked_terms) term
                WHERE term LIKE 'genre:%') votes
            GROUP BY genre) totals
        WHERE total > 0);
END
$$;

-- The airings of a window, best first. The score adds up content (to 1), the habit of the show
-- (to 2) and of the channel (to 0.5), and the channel's audience (to 0.1). What has been missed of
-- an airing takes up to half of it away. The source is the largest term.
CREATE OR REPLACE FUNCTION reel_core.score_airings(
    caller reel_core.caller, pending_views reel_core.live_views[],
    since timestamptz, until timestamptz
) RETURNS TABLE (airing reel_core.airings, title_key integer, score real, source text)
LANGUAGE plpgsql STABLE SET enable_mergejoin = off AS $$
DECLARE
    profile constant reel_core.profiles := caller.profile;
    clock constant reel_core.slot_clock := caller.clock;
    this_slot constant smallint := reel_core.slot_bit(since, clock);
    recent constant reel_core.profiles := reel_core.slot_profile(profile, this_slot);
    liked_terms constant text[] := caller.liked_terms;
    genres_liked constant jsonb := reel_core.genre_shares(recent, liked_terms);
    content constant reel_core.fitted_model := reel_core.content_model(caller);
    shrink constant float8 := (content.params ->> 'shrink')::float8;
    habits constant record := reel_core.habits(profile.user_id, pending_views, this_slot, clock);
    shows constant jsonb := habits.shows;
    channels constant jsonb := habits.channels;
    taste float8[];
    taste_norm float8;
BEGIN
    IF content.version IS NOT NULL THEN
        taste := reel_core.with_preferences(
            content, reel_core.profile_vector(content.version, recent), liked_terms);
        taste_norm := reel_core.norm(taste);
    END IF;

    RETURN QUERY
    WITH candidates AS MATERIALIZED (
        SELECT a, a.show_hash, a.channel_id, a.starts_at, a.ends_at,
            (SELECT i.title_key FROM reel_core.items i WHERE i.item_key = a.item_key) AS key
        FROM reel_core.airings_in(since, until) a
    ), titles AS MATERIALIZED (
        SELECT key, by_model IS NOT NULL AS in_model,
            coalesce(by_model, CASE WHEN genres_liked IS NOT NULL THEN (
                SELECT max((genres_liked -> reel_core.lower_case(genre))::float8)
                FROM reel_core.items, unnest(genres) genre WHERE item_key = key
            ) END, 0) AS by_content,
            -- A series that was liked on demand is a habit too.
            CASE WHEN profile.item_keys[width_bucket(key, profile.item_keys)] = key
                AND reel_core.is_liked(profile.ratings[width_bucket(key, profile.item_keys)])
                THEN 0.5::float8 ELSE 0 END AS liked
        FROM (
            SELECT key, CASE WHEN taste_norm > 0 THEN (
                SELECT reel_core.dot(taste, factors) / (taste_norm * norm + shrink)
                FROM reel_core.item_vectors
                WHERE version = content.version AND item_key = key AND norm > 0) END AS by_model
            FROM (SELECT DISTINCT key FROM candidates) distinct_titles OFFSET 0) compared
    ), by_channels AS MATERIALIZED (
        SELECT channel_id, coalesce((channels -> channel_id)::float8, 0) / 2 AS by_channel,
            coalesce(((
                SELECT shares FROM reel_core.channel_charts
                WHERE slot = this_slot AND version = (caller.versions ->> 'trending')::integer
            ) -> channel_id)::float8, 0) / 10 AS by_audience
        FROM reel_core.channels c
    ), terms AS (
        SELECT c.*, in_model, by_channel, by_audience,
            CASE WHEN by_content > 1e-6 THEN by_content ELSE 0 END AS by_content,
            2 - 2 / (1 + greatest(liked, (shows -> show_hash::text)::float8)) AS by_habit,
            greatest(0, date_part('epoch', since - starts_at)
                / date_part('epoch', ends_at - starts_at)) AS missed
        FROM candidates c JOIN titles USING (key) JOIN by_channels USING (channel_id) OFFSET 0
    )
    SELECT a, key, ((by_content + by_habit + by_channel + by_audience) * (1 - missed / 2))::real,
        CASE greatest(by_content, by_habit, by_channel, by_audience)
            WHEN 0 THEN 'guide' WHEN by_habit THEN 'habit'
            WHEN by_content THEN CASE WHEN in_model THEN content.model ELSE 'genre' END
            WHEN by_channel THEN 'channel' ELSE 'trending' END
    FROM terms
    ORDER BY 3 DESC, abs(date_part('epoch', starts_at - since)), channel_id;
END
$$;
