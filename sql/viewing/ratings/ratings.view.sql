CREATE OR REPLACE VIEW reel_core.pending_profiles AS
SELECT * FROM reel_core.pending_users, reel_core.current_ratings(user_id);

CREATE OR REPLACE VIEW reel_core.current_profiles AS
SELECT user_id, item_keys, ratings, slots, rated_at FROM reel_core.profiles p
WHERE NOT EXISTS (SELECT FROM reel_core.pending_users u WHERE u.user_id = p.user_id)
UNION ALL
TABLE reel_core.pending_profiles;

CREATE OR REPLACE VIEW reel.ratings AS
SELECT p.user_id, i.item_id, r.rating, r.rated_at,
    reel_core.slot_names(r.slots, (SELECT names FROM reel_core.operator_clock)) AS slots
FROM reel_core.time_zone_sent, reel_core.current_profiles p,
    unnest(p.item_keys, p.ratings, p.slots, p.rated_at) AS r (item_key, rating, slots, rated_at)
JOIN reel_core.items i USING (item_key);

COMMENT ON VIEW reel.ratings IS
    'One rating per user and title, from all events so far. Episodes count for their series';
COMMENT ON COLUMN reel.ratings.user_id IS 'The household';
COMMENT ON COLUMN reel.ratings.item_id IS 'The film, clip, programme or whole series';
COMMENT ON COLUMN reel.ratings.rating IS 'Up to 5; 3 or more is positive';
COMMENT ON COLUMN reel.ratings.rated_at IS 'The latest viewing or opinion; null if undated';
COMMENT ON COLUMN reel.ratings.slots IS 'The time slots in which it was watched';
