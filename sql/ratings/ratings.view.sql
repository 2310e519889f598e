-- Citus cannot shard a table while a view both reads it and calls one of our routines. So each of
-- these does only one of the two.

CREATE OR REPLACE VIEW reel_core.viewers_of_stale_spans AS
SELECT user_id FROM reel_core.stale_spans s, reel_core.viewers_in(s);

CREATE OR REPLACE VIEW reel_core.unfolded_users AS
SELECT user_id FROM reel_core.pending
UNION
SELECT user_id FROM reel_core.stale_items s, LATERAL (
    SELECT DISTINCT user_id FROM reel_core.history WHERE item_key = s.item_key AND item_key <> 0) h
UNION
SELECT user_id FROM reel_core.viewers_of_stale_spans;

CREATE OR REPLACE VIEW reel_core.unfolded_profiles AS
SELECT * FROM reel_core.unfolded_users, reel_core.current_ratings(user_id);

CREATE OR REPLACE VIEW reel_core.current_profiles AS
SELECT user_id, item_keys, ratings, slots, rated_at FROM reel_core.profiles p
WHERE NOT EXISTS (SELECT FROM reel_core.unfolded_users u WHERE u.user_id = p.user_id)
UNION ALL
TABLE reel_core.unfolded_profiles;

-- The few unfolded profiles go to the workers, or else all the others would come from there. It has
-- no UNION, since Citus refuses joins with one.
CREATE OR REPLACE VIEW reel_core.current_profiles_on_shards AS
WITH unfolded AS MATERIALIZED (TABLE reel_core.unfolded_profiles)
SELECT user_id, coalesce(u.item_keys, p.item_keys) AS item_keys,
    coalesce(u.ratings, p.ratings) AS ratings, coalesce(u.slots, p.slots) AS slots,
    coalesce(u.rated_at, p.rated_at) AS rated_at
FROM reel_core.profiles p
FULL JOIN (SELECT DISTINCT e.user_id FROM reel_core.events e JOIN unfolded USING (user_id))
    newcomers USING (user_id)
LEFT JOIN unfolded u USING (user_id);

CREATE OR REPLACE VIEW reel.ratings AS
SELECT p.user_id, i.item_id, r.rating, r.rated_at,
    reel_core.slot_names(r.slots, (SELECT names FROM reel_core.operator_clock)) AS slots
FROM reel_core.current_profiles p,
    unnest(p.item_keys, p.ratings, p.slots, p.rated_at) AS r (item_key, rating, slots, rated_at)
JOIN reel_core.items i USING (item_key);

COMMENT ON VIEW reel.ratings IS
    'One rating per user and title, from all events so far. Episodes count for their series';
COMMENT ON COLUMN reel.ratings.user_id IS 'The household';
COMMENT ON COLUMN reel.ratings.item_id IS 'The film, clip, programme or whole series';
COMMENT ON COLUMN reel.ratings.rating IS 'Up to 5; 3 or more is positive';
COMMENT ON COLUMN reel.ratings.rated_at IS 'The latest viewing or opinion; null if undated';
COMMENT ON COLUMN reel.ratings.slots IS 'The time slots in which it was watched';
