CREATE OR REPLACE VIEW reel_core.unfolded_users AS
SELECT user_id FROM reel_core.pending
UNION
SELECT user_id FROM reel_core.stale_items s, reel_core.viewers_of(s.item_key)
UNION
SELECT user_id FROM reel_core.stale_spans s, reel_core.viewers_in(s);

CREATE OR REPLACE VIEW reel.ratings AS
SELECT p.user_id, i.item_id, r.rating, r.rated_at,
    ARRAY(
        SELECT name FROM unnest((SELECT (reel_core.slot_clock()).names)) WITH ORDINALITY s (name, n)
        WHERE r.slots >> (n::integer - 1) & 1 = 1) AS slots
FROM (
    SELECT user_id, item_keys, ratings, slots, rated_at FROM reel_core.profiles p
    WHERE NOT EXISTS (SELECT FROM reel_core.unfolded_users u WHERE u.user_id = p.user_id)
    UNION ALL
    SELECT u.user_id, c.item_keys, c.ratings, c.slots, c.rated_at
    FROM reel_core.unfolded_users u, reel_core.current_profile(u.user_id) c
) p, unnest(p.item_keys, p.ratings, p.slots, p.rated_at) AS r (item_key, rating, slots, rated_at)
JOIN reel_core.items i USING (item_key);

COMMENT ON VIEW reel.ratings IS
    'One rating per user and title, from all events so far. Episodes count for their series';
COMMENT ON COLUMN reel.ratings.user_id IS 'The household';
COMMENT ON COLUMN reel.ratings.item_id IS 'The film, clip, programme or whole series';
COMMENT ON COLUMN reel.ratings.rating IS 'Up to 5; 3 or more is positive';
COMMENT ON COLUMN reel.ratings.rated_at IS 'The latest viewing or opinion; null if undated';
COMMENT ON COLUMN reel.ratings.slots IS 'The time slots in which it was watched';
