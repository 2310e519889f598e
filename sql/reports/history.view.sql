CREATE OR REPLACE VIEW reel.daily_history AS
WITH views AS (
    -- A start and its heartbeats are one view.
    SELECT e.user_id, i.title_key,
        (min(e.at) AT TIME ZONE (SELECT zone FROM reel_core.operator_clock))::date AS day
    FROM reel_core.events e JOIN reel_core.items i USING (item_key)
    WHERE e.type NOT IN ('search', 'browse')
    GROUP BY e.user_id, i.title_key, e.item_key,
        coalesce(convert_to(e.playback_id, 'UTF8'), e.digest)
    UNION ALL
    SELECT user_id, title_key,
        (at AT TIME ZONE (SELECT zone FROM reel_core.operator_clock))::date
    FROM reel_core.live_views JOIN reel_core.items USING (item_key)
), pairs AS (
    SELECT user_id, title_key, min(coalesce(day, '-infinity')) AS day
    FROM views JOIN (SELECT user_id, unnest(item_keys) AS title_key FROM reel_core.profiles) rated
        USING (user_id, title_key)
    GROUP BY user_id, title_key
), changes (day, views, viewers, titles, ratings, users, items) AS (
    SELECT day, count(*), count(DISTINCT user_id), count(DISTINCT title_key), 0, 0, 0
    FROM views WHERE day IS NOT NULL GROUP BY day
    UNION ALL SELECT day, 0, 0, 0, count(*), 0, 0 FROM pairs GROUP BY day
    UNION ALL SELECT min(day), 0, 0, 0, 0, 1, 0 FROM pairs GROUP BY user_id
    UNION ALL SELECT min(day), 0, 0, 0, 0, 0, 1 FROM pairs GROUP BY title_key
), running AS (
    SELECT day, sum(views)::bigint AS views, sum(viewers)::bigint AS viewers,
        sum(titles)::bigint AS titles,
        (sum(sum(users)) OVER so_far)::bigint AS active_users,
        (sum(sum(items)) OVER so_far)::bigint AS active_items,
        (sum(sum(ratings)) OVER so_far)::bigint AS ratings
    FROM changes GROUP BY day WINDOW so_far AS (ORDER BY day)
)
SELECT nullif(day, '-infinity') AS day, views, viewers, titles, active_users, active_items, ratings,
    ratings::float8 / nullif(active_users * active_items, 0) AS density,
    ratings::float8 / nullif(active_users, 0) AS mean_profile_length
FROM running;

COMMENT ON VIEW reel.daily_history IS
    'How the data grew, day by day, as of the last load or refresh';
COMMENT ON COLUMN reel.daily_history.day IS
    'In the operator''s zone; null for undated history, which comes first';
COMMENT ON COLUMN reel.daily_history.views IS 'That day''s sittings, purchases and opinions';
COMMENT ON COLUMN reel.daily_history.viewers IS 'Users with one that day';
COMMENT ON COLUMN reel.daily_history.titles IS 'Titles with one that day';
COMMENT ON COLUMN reel.daily_history.active_users IS 'Users with a rating so far';
COMMENT ON COLUMN reel.daily_history.active_items IS 'Titles with a rating so far';
COMMENT ON COLUMN reel.daily_history.ratings IS 'So far, each counted from its first event';
COMMENT ON COLUMN reel.daily_history.density IS 'Ratings over active users times active items';
COMMENT ON COLUMN reel.daily_history.mean_profile_length IS 'Ratings over active users';

CREATE OR REPLACE VIEW reel.profile_lengths AS TABLE reel_core.length_counts;

COMMENT ON VIEW reel.profile_lengths IS
    'How many users have how many ratings, as of the last load or refresh';
COMMENT ON COLUMN reel.profile_lengths.length IS 'Ratings';
COMMENT ON COLUMN reel.profile_lengths.users IS 'Users with that many';

CREATE OR REPLACE VIEW reel.long_tail AS
SELECT row_number() OVER by_ratings AS rank, item_id, title, ratings,
    (sum(ratings) OVER by_ratings / sum(ratings) OVER ())::float8 AS cumulative_share
FROM reel_core.like_counts JOIN reel_core.items USING (item_key)
WINDOW by_ratings AS (ORDER BY ratings DESC, item_id);

COMMENT ON VIEW reel.long_tail IS
    'Titles by their positive ratings, as of the last load or refresh';
COMMENT ON COLUMN reel.long_tail.rank IS 'From 1, the most popular';
COMMENT ON COLUMN reel.long_tail.item_id IS 'The title''s id';
COMMENT ON COLUMN reel.long_tail.title IS 'Its name';
COMMENT ON COLUMN reel.long_tail.ratings IS 'Positive ones';
COMMENT ON COLUMN reel.long_tail.cumulative_share IS 'Of all positive ratings, down to this rank';
