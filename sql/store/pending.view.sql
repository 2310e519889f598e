CREATE OR REPLACE VIEW reel_core.viewers_of_stale_spans AS
SELECT user_id FROM reel_core.stale_spans s, reel_core.viewers_in(s);

CREATE OR REPLACE VIEW reel_core.pending_users AS
SELECT user_id FROM reel_core.pending
UNION
SELECT user_id FROM reel_core.stale_items s, LATERAL (
    SELECT DISTINCT user_id FROM reel_core.history WHERE item_key = s.item_key AND item_key <> 0) h
UNION
SELECT user_id FROM reel_core.viewers_of_stale_spans;
