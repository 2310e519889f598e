CREATE OR REPLACE VIEW reel_core.auto_lists AS
SELECT l.user_id, l.item_keys, l.scores, l.because_keys
FROM reel_core.top_lists l
LEFT JOIN reel_core.consents c ON c.user_hash = sha256(convert_to(l.user_id, 'UTF8'))
WHERE l.version = (SELECT serving_version FROM reel_core.models WHERE model = 'auto')
    -- A list may outlast its household's consent until the next tick.
    AND coalesce(c.given, (
        SELECT coalesce(value, default_value) = 'false' FROM reel_core.parameters
        WHERE scope = 'operator' AND name = 'require_opt_in'));

CREATE OR REPLACE VIEW reel.top_lists AS
SELECT l.user_id, e.place AS rank, i.item_id, e.score, because.item_id AS because_item_id
FROM reel_core.time_zone_sent,
    reel_core.auto_lists l CROSS JOIN reel_core.unpack_list(l.item_keys, l.scores) e
JOIN reel_core.items i ON i.item_key = e.key
LEFT JOIN reel_core.items because
    ON because.item_key = reel_core.packed_at(l.because_keys, e.place);

COMMENT ON VIEW reel.top_lists IS
    'The stored lists of auto, before the gate, the time of day and the latest trend';
COMMENT ON COLUMN reel.top_lists.user_id IS 'The household; only those that have consented';
COMMENT ON COLUMN reel.top_lists.rank IS 'The order, from 1';
COMMENT ON COLUMN reel.top_lists.item_id IS 'A title that it had not watched by then';
COMMENT ON COLUMN reel.top_lists.score IS 'Comparable only within one list';
COMMENT ON COLUMN reel.top_lists.because_item_id IS 'The favourite that adds most to it, if any';
