-- The few pending profiles go to the workers, or else all the others would come from there. It has
-- no UNION, since Citus refuses joins with one.
CREATE OR REPLACE VIEW reel_core.current_profiles AS
WITH derived AS MATERIALIZED (TABLE reel_core.pending_profiles)
SELECT user_id, coalesce(u.item_keys, p.item_keys) AS item_keys,
    coalesce(u.ratings, p.ratings) AS ratings, coalesce(u.slots, p.slots) AS slots,
    coalesce(u.rated_at, p.rated_at) AS rated_at
FROM reel_core.profiles p
FULL JOIN (SELECT DISTINCT e.user_id FROM reel_core.events e JOIN derived USING (user_id))
    newcomers USING (user_id)
LEFT JOIN derived u USING (user_id);
